//! Puts the PTX in `OUT_DIR`: the committed files if they were made from these sources, and
//! otherwise a fresh build through cuda_builder. Stale PTX is never used.

use sha2::{Digest, Sha256};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    match provide_ptx() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn provide_ptx() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    println!("cargo::rerun-if-changed=ptx");
    // A packaged crate has no kernels/ beside it, and takes the committed PTX as it is.
    if Path::new("kernels").is_dir() {
        for folder in ["device", "kernels", "toolchain"] {
            println!("cargo::rerun-if-changed={folder}");
        }
        if let Some(changed) = first_change() {
            return recompile(&changed, &out);
        }
    }
    for entry in fs::read_dir("ptx")? {
        let entry = entry?;
        // Not `fs::copy`, which would pass on a read-only mode and fail the next build.
        fs::write(out.join(entry.file_name()), fs::read(entry.path())?)?;
    }
    Ok(())
}

/// A file that differs from `ptx/fingerprint`, which is in the format of `sha256sum`.
///
/// A new source file needs no search: it takes effect only through a change to a listed one.
fn first_change() -> Option<String> {
    const FINGERPRINT: &str = "ptx/fingerprint";
    let fingerprint = fs::read_to_string(FINGERPRINT).unwrap_or_default();
    if !fingerprint.contains("kernels/src/lib.rs") {
        return Some(FINGERPRINT.into());
    }
    for line in fingerprint.lines() {
        let (hash, path) = line.split_once("  ").unwrap_or(("", FINGERPRINT));
        if !fs::read(path).is_ok_and(|bytes| format!("{:x}", Sha256::digest(bytes)) == hash) {
            return Some(path.into());
        }
    }
    None
}

fn recompile(changed: &str, out: &Path) -> Result<()> {
    println!("cargo::rerun-if-env-changed=VECADD_TOOLCHAIN_DIR");
    let status = Command::new("toolchain/compile").arg(out).status();
    if !status.is_ok_and(|status| status.success()) {
        return Err(format!(
            "{changed} has changed since ptx/ was made, and the kernels could not be recompiled\n  \
             fix any error above; the kernel toolchain is set up, once, by toolchain/setup"
        )
        .into());
    }
    println!(
        "cargo::warning=recompiled the kernels, as {changed} has changed; run toolchain/regenerate before you commit"
    );
    Ok(())
}
