//! Runs the kernel toolchain, or hands the crate to rustc.

use crate::failure::{Failure, explain};
use crate::nvvm::scripts::{Scripts, require_supported_system, write_with_folders};
use crate::ptx::assemble::errors_in;
use crate::ptx::hoisting::hoist_loads;
use crate::ptx::normalise::normalise;
use crate::ptx::pruning::prune;
use crate::ptx::workarounds::work_round;
use crate::sources::{Build, Sources};
use crate::{progress, ptx::records, rustc};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, absolute};
use std::process::{Command, Stdio};
use std::thread;

/// How the script `compile` says that there is no toolchain.
const NO_TOOLCHAIN: i32 = 3;
const TOO_NEW: &str = "The GPU's compiler is Rust 1.63, with no `std`. Unless the error says otherwise, this code uses \
                       something that Rust 1.63 lacks.";

/// The PTX of each of the builds. rustc keeps its work in a folder under `out`.
pub fn compile(sources: &Sources, out: &Path) -> Result<Vec<String>, Failure> {
    let made = progress::while_compiling(|| match &sources.for_rustc {
        Some(package) => {
            let (targets, work) =
                (sources.builds.iter().map(|build| &*build.target), absolute(out.join("gpu"))?);
            rustc::compile(package, targets, &sources.settings.cfgs, &sources.files, &work)
        }
        None => compile_side_by_side(sources),
    })?;
    Ok(made.iter().map(|ptx| records::write_out(ptx, sources.cpu_features.as_deref())).collect())
}

/// The toolchain compiles one crate at a time for each target.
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
    write_with_folders(
        &copy.path().join("kernels/.settings"),
        sources.settings.as_script().as_bytes(),
    )?;
    let copy_at = absolute(copy.path())?;
    let compile_for = |target: &String| {
        let builds = sources.builds.iter().enumerate().filter(|(_, build)| build.target == *target);
        let compiled = builds.map(|(place, build)| {
            Ok((place, compile_one(&scripts, &copy_at, &sources.folder, build)?))
        });
        compiled.collect::<Result<Vec<_>, Failure>>()
    };
    thread::scope(|scope| {
        let targets = BTreeSet::from_iter(sources.builds.iter().map(|build| &build.target));
        let jobs = targets
            .into_iter()
            .map(|target| thread::Builder::new().spawn_scoped(scope, || compile_for(target)));
        let mut all = BTreeMap::new();
        for job in jobs.collect::<io::Result<Vec<_>>>()? {
            all.extend(job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(all.into_values().collect())
    })
}

fn compile_one(
    scripts: &Scripts,
    copy: &Path,
    original: &Path,
    build: &Build,
) -> Result<String, Failure> {
    let [raw, log] = ["ptx", "log"].map(|ending| copy.join(&build.name).with_extension(ending));
    let mut command = scripts.command("compile");
    command.arg(copy).args([&build.target, &build.features]).arg(&raw);
    let mut script =
        (command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(&log)?).spawn())
            .map_err(|error| {
            Failure::NoToolchain(format!("the kernel toolchain needs bash: {error}"))
        })?;
    let lines = script.stdout.take().into_iter().flat_map(|output| BufReader::new(output).lines());
    let ptxas = lines.map_while(Result::ok).inspect(|line| {
        if line.starts_with("waiting") {
            progress::say(line);
        }
    });
    let (ptxas, status) = (ptxas.last().unwrap_or_default(), script.wait()?);
    let said = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    match status.code() {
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
    let ptx = work_round(&hoist_loads(&prune(&normalise(&fs::read_to_string(&raw)?))));
    let mut ptxas = Command::new(ptxas);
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
