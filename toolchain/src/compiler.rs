//! Runs the kernel toolchain, or hands the crate to rustc.

use crate::assemble::errors_in;
use crate::failure::{Failure, explain};
use crate::mend::mend;
use crate::normalise::normalise;
use crate::scripts::{Scripts, require_supported_system, write_with_folders};
use crate::sources::{Build, Sources};
use std::path::Path;
use std::process::Command;
use std::{fs, io, thread};

/// How the script `compile` says that there is no toolchain.
const NO_TOOLCHAIN: i32 = 3;
const TOO_NEW: &str = "The GPU's compiler is Rust 1.63, with no `std`. Unless the error says otherwise, this code uses \
                       something that Rust 1.63 lacks.";

/// The PTX of each of the builds. rustc keeps its work in a folder under `out`.
pub fn compile(sources: &Sources, out: &Path) -> Result<Vec<String>, Failure> {
    match &sources.for_rustc {
        Some(package) => {
            let targets = sources.builds.iter().map(|build| &*build.target);
            crate::rustc::compile(
                package,
                targets,
                &sources.files,
                &std::path::absolute(out.join("gpu"))?,
            )
        }
        None => compile_side_by_side(sources),
    }
}

fn compile_side_by_side(sources: &Sources) -> Result<Vec<String>, Failure> {
    require_supported_system().map_err(|why| Failure::NoToolchain(why.into()))?;
    let (scripts, copy) = (Scripts::unpack()?, tempfile::tempdir()?);
    for (name, bytes) in &sources.files {
        if let Some((package @ ("kernels" | "device" | "macros"), inside)) =
            name.split_once("/src/")
        {
            write_with_folders(&copy.path().join(package).join(inside), bytes)?;
        }
    }
    let compile =
        |build| compile_one(&scripts, &std::path::absolute(copy.path())?, &sources.folder, build);
    thread::scope(|scope| {
        let jobs = sources
            .builds
            .iter()
            .map(|build| thread::Builder::new().spawn_scoped(scope, move || compile(build)));
        let jobs = jobs.collect::<io::Result<Vec<_>>>()?;
        jobs.into_iter()
            .map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

fn compile_one(
    scripts: &Scripts,
    copy: &Path,
    original: &Path,
    build: &Build,
) -> Result<String, Failure> {
    let raw = copy.join(&build.name).with_extension("ptx");
    let output = (scripts
        .command("compile")
        .arg(copy)
        .args([&build.target, &build.features])
        .arg(&raw)
        .output())
    .map_err(|error| Failure::NoToolchain(format!("the kernel toolchain needs bash: {error}")))?;
    let said = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0) => {}
        Some(NO_TOOLCHAIN) => {
            return Err(Failure::NoToolchain(format!(
                "{}\nset it up, once, with: vecadd toolchain setup\n\
                 or, with no vecadd command of this version: bash {}/setup",
                said.trim(),
                env!("CARGO_MANIFEST_DIR")
            )));
        }
        _ => return Err(Failure::Rejected(in_users_files(&explain(&said, TOO_NEW), original))),
    }
    let ptx = mend(&normalise(&fs::read_to_string(&raw)?));
    let mut ptxas = Command::new(String::from_utf8_lossy(&output.stdout).trim_end());
    ptxas.args(build.is_linked_later.then_some("--compile-only"));
    match errors_in(&ptx, &raw, ptxas, &build.target)? {
        Some(errors) => Err(Failure::Rejected(in_users_files(&errors, original))),
        None => Ok(ptx),
    }
}

/// Points errors at the user's files, in place of their copies.
fn in_users_files(errors: &str, original: &Path) -> String {
    let source = format!("{}/src/", original.display());
    errors
        .replace("--> src/", &format!("--> {source}"))
        .replace("::: src/", &format!("::: {source}"))
}
