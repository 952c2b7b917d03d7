//! Tests that need a real GPU. They are ignored where there is none, unless
//! `VECADD_REQUIRE_GPU=1` is set, and then they fail.

#[macro_use]
#[path = "../common/other_code.rs"]
mod other_code;
#[path = "../common/backends.rs"]
mod backends;
#[path = "../common/guest.rs"]
mod guest;
#[path = "../common/guide.rs"]
mod guide;
#[path = "../common/loops.rs"]
mod loops;
#[path = "../common/own_kernels.rs"]
mod own_kernels;
#[path = "../common/reductions.rs"]
mod reductions;
#[path = "../common/stream.rs"]
mod stream;
#[macro_use]
#[path = "../common/scenarios.rs"]
mod scenarios;
#[path = "../common/command.rs"]
mod command;
mod commands;
mod cudarc_interop;
mod gate;
mod green_context;
mod large;
mod overlap;
mod panics;

use libtest_mimic::{Arguments, Trial};
use vecadd::{ErrorKind, Gpu};

const PORTABLE_PTX: &str = include_str!("../../ptx/add.ptx");

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn open_default() -> Gpu {
    vecadd::open_gpu(0).unwrap()
}

/// The build that older cards run.
fn open_portable() -> Gpu {
    // SAFETY: these are our own kernels.
    unsafe { vecadd::open_gpu_with_ptx(0, PORTABLE_PTX) }.unwrap()
}

fn main() {
    let mut trials = Vec::new();
    macro_rules! with_both_builds {
        ($module:ident: $($scenario:ident)*) => {$(
            for (build, open) in [("default", open_default as fn() -> Gpu), ("portable", open_portable)] {
                let name = format!("library::{build}::{}", stringify!($scenario));
                trials.push(trial(name, move || $module::$scenario(&open())));
            }
        )*};
    }
    for_each_scenario!(with_both_builds);
    for (group, tests) in [
        ("large", large::TESTS),
        ("commands", commands::TESTS),
        ("panics", panics::TESTS),
        ("gate", gate::TESTS),
        ("cudarc", cudarc_interop::TESTS),
        ("green_context", green_context::TESTS),
    ] {
        trials.extend(tests.iter().map(|&(name, test)| trial(format!("{group}::{name}"), test)));
    }

    let absence = vecadd::gpu_count().err().filter(vecadd::Error::is_gpu_absent);
    let is_required = std::env::var_os("VECADD_REQUIRE_GPU").is_some_and(|value| value == "1");
    let is_ignored = absence.is_some() && !is_required;
    let mut trials: Vec<_> =
        trials.into_iter().map(|trial| trial.with_ignored_flag(is_ignored)).collect();

    let overlaps =
        vecadd_host::driver::gpu_info(0).is_ok_and(|gpu| gpu.compute_capability >= (9, 0));
    trials.extend(
        overlap::TESTS.iter().map(|&(name, test)| {
            trial(format!("overlap::{name}"), test).with_ignored_flag(!overlaps)
        }),
    );

    // The one test of the opposite machine, which the fake driver cannot be.
    let has_driver = absence.is_none_or(|error| error.kind() != ErrorKind::NoDriver);
    trials.push(
        trial("with_no_driver_at_all".into(), commands::with_no_driver_at_all)
            .with_ignored_flag(has_driver),
    );

    // Some of them fill the GPU's memory.
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(&arguments, trials).exit();
}

/// A list of tests with their names.
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[(&str, fn())] = &[$((stringify!($test), $test)),*];
    };
}
use tests;
