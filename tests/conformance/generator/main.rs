//! The build script. Given `CONFORMANCE_SEED`, it generates that seed's cases and compiles all cases
//! to PTX. With no seed there is no PTX, and no toolchain is needed.

mod expressions;
#[path = "../numbers.rs"]
mod numbers;
mod rustc;

use expressions::Generator;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};
use vecadd_build::internal::{compile, Sources};

const RANDOM_CASES: usize = 3000;
const CASES_IN_A_KERNEL: usize = 100;

fn main() {
    if let Err(error) = write_suite() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn write_suite() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=CONFORMANCE_SEED");
    println!("cargo::rerun-if-changed=kernels/src");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let seed = env::var("CONFORMANCE_SEED").ok().map(|seed| seed.parse::<u64>()).transpose()?;
    let generated = module_of(&seed.map(cases_of).unwrap_or_default())?;
    let mut builds = String::new();
    if seed.is_some() {
        let mut sources = Sources::read(Path::new("kernels"))?;
        sources.files.insert("kernels/src/generated.rs".into(), generated.clone().into());
        if cfg!(feature = "rustc") {
            sources = rustc::crate_of(&sources, &out.join("kernels"))?;
        }
        fs::write(out.join("generated.rs"), &generated)?;
        for (build, ptx) in sources.builds.iter().zip(compile(&sources, &out)?) {
            fs::write(out.join(&build.name).with_extension("ptx"), ptx)?;
            write!(builds, "({0:?}, include_str!(\"{0}.ptx\")),", build.name)?;
        }
    }
    fs::write(out.join("generated.rs"), generated)?;
    Ok(fs::write(out.join("builds.rs"), format!("({}, &[{builds}])", seed.unwrap_or(0)))?)
}

fn cases_of(seed: u64) -> Vec<String> {
    let mut generator = Generator::new(seed);
    let mut cases = generator.each_operation();
    cases.extend(generator.each_cast());
    cases.extend((0..RANDOM_CASES).map(|_| generator.random_case()));
    cases.retain(
        |case| !if cfg!(feature = "rustc") { rustc::may_refuse(case) } else { may_refuse(case) },
    );
    cases
}

/// libNVVM cannot compile a 128-bit sum of a loop's counter in an array that is compared.
fn may_refuse(case: &str) -> bool {
    let sums = ["sum.wrapping_add(i as i128)", "sum.wrapping_add(i as u128)"];
    case.contains("] == [") && sums.iter().any(|sum| case.contains(sum))
}

fn module_of(cases: &[String]) -> Result<String, std::fmt::Error> {
    let (mut module, mut groups) = (String::new(), String::new());
    for (group, cases) in cases.chunks(CASES_IN_A_KERNEL).enumerate() {
        writeln!(module, "cases! {{ generated_{group} |v, _thread|")?;
        for (number, case) in (group * CASES_IN_A_KERNEL..).zip(cases) {
            writeln!(module, "    case_{number}_: {case};")?;
        }
        writeln!(module, "}}")?;
        write!(groups, "generated_{group}::GROUP,")?;
    }
    Ok(format!(
        "use crate::{{bits::one_nan, opaque}};\nuse vecadd_device::prelude::*;\n{module}\
         #[cfg(not(target_os = \"cuda\"))]\npub const GROUPS: &[crate::Group] = &[{groups}];\n"
    ))
}
