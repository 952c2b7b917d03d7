//! Runs the kernel toolchain, and words what it says for the user's own files.

use crate::assemble::errors_in;
use crate::mend::mend;
use crate::normalise::normalise;
use crate::scripts::{Scripts, require_supported_system, write_with_folders};
use crate::sources::{Build, Sources};
use std::path::Path;
use std::process::Command;
use std::{fmt, fs, io, thread};

/// How the script `compile` says that there is no toolchain.
const NO_TOOLCHAIN: i32 = 3;

/// Why there is no PTX.
#[derive(Debug)]
pub enum Failure {
    /// What is missing, and how to get it.
    NoToolchain(String),
    /// What the compiler said.
    Rejected(String),
    /// A file could not be read or written.
    Io(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoToolchain(state) => f.write_str(state),
            Self::Rejected(errors) => {
                write!(f, "the kernels do not compile for the GPU\n\n{errors}")
            }
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Failure {}

/// The PTX of each of the builds. rustc keeps its work in a folder under `out`.
pub fn compile(sources: &Sources, out: &Path) -> Result<Vec<String>, Failure> {
    match &sources.for_rustc {
        Some(package) => {
            crate::rustc::compile(sources, package, &std::path::absolute(out.join("gpu"))?)
        }
        None => compile_side_by_side(sources),
    }
}

fn compile_side_by_side(sources: &Sources) -> Result<Vec<String>, Failure> {
    require_supported_system().map_err(|why| Failure::NoToolchain(why.into()))?;
    let (scripts, copy) = (Scripts::unpack()?, tempfile::tempdir()?);
    for (name, bytes) in &sources.files {
        if let Some((package @ ("kernels" | "device"), inside)) = name.split_once("/src/") {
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

/// Lines that would not help: cargo's closing ones, and the advice to turn on a feature, which the CPU's
/// build would refuse.
const NOISE: [&str; 6] = [
    "error: could not compile",
    "error: Build failed",
    "error: aborting",
    "For more information",
    "= help: add `#![feature(",
    "= note: see issue #",
];

const TOO_NEW: &str = "The GPU's compiler is Rust 1.63, with no `std`. Unless the error says otherwise, this code uses \
                       something that Rust 1.63 lacks.";

/// Keeps the errors alone, and adds what they most likely mean, which is `usual_cause` if they have a place.
pub fn explain(said: &str, usual_cause: &str) -> String {
    let mut is_in_warning = false;
    let is_kept = |line: &&str| {
        is_in_warning = line.starts_with("warning")
            || (is_in_warning && !line.is_empty() && !line.starts_with("error"));
        !is_in_warning && !NOISE.iter().any(|noise| line.trim_start().starts_with(noise))
    };
    let kept = said
        .lines()
        .take_while(|line| !["stack backtrace:", "Caused by:"].contains(line))
        .filter(is_kept)
        .collect::<Vec<_>>()
        .join("\n");
    let kept = if kept.trim().is_empty() { said } else { &kept };
    let meaning = if kept.contains("` is already defined") {
        "Kernels are found by their names, so each in a crate needs a name of its own, even in another module."
    } else if kept.contains("libnvvm returned an error") {
        "NVIDIA's libNVVM cannot compile something, and does not say where. The one known cause is a loop that \
         sums its counter in 128 bits, for an array that is then compared."
    } else if kept.contains("-->") {
        usual_cause
    } else {
        ""
    };
    format!("{}\n\n{meaning}", kept.trim()).trim_end().into()
}

/// Points errors at the user's files, in place of their copies.
fn in_users_files(errors: &str, original: &Path) -> String {
    let source = format!("{}/src/", original.display());
    errors
        .replace("--> src/", &format!("--> {source}"))
        .replace("::: src/", &format!("::: {source}"))
}
