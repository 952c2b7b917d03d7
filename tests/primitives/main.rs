//! The suite of primitives, on the CPU. `tests/two-compilers/program.rs` runs it on a GPU.

mod kernels;
mod suite;

use std::process::Command;
use vecadd::{Backend, Cpu};

#[test]
fn the_cpu_passes_the_suite() {
    suite::CHECKS.into_iter().for_each(|check| check(&Backend::Cpu(Cpu::new())).unwrap());
}

#[test]
fn a_kernel_prints_its_values_and_its_text_as_it_is() {
    if std::env::var_os("VECADD_TEST_GREET").is_some() {
        return suite::greet_once(&Backend::Cpu(Cpu::new())).unwrap();
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let printed = child
        .args(["--nocapture", "a_kernel_prints"])
        .env("VECADD_TEST_GREET", "1")
        .output()
        .unwrap()
        .stdout;
    assert!(String::from_utf8(printed).unwrap().contains(suite::GREETING));
}

#[test]
fn generic_code_can_call_a_generic_function() {
    fn reversed<T: vecadd_device::Math>(pair: [T; 2], factor: T) -> Vec<T> {
        vecadd::KernelOps::transform(&Cpu::new(), kernels::gather, (&[1, 0], &pair, factor))
            .unwrap()
    }
    assert_eq!(reversed([1f32, 2.0], 3.0), [6.0, 3.0]);
}
