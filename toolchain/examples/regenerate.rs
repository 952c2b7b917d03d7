//! The work of toolchain/regenerate, which runs it in the root of the checkout.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use vecadd_build::internal::{Sources, compile, load, save};

fn regenerate(only_checks: bool) -> Result<(), Box<dyn Error>> {
    for (sources, folder) in [
        (Sources::read_listed(Path::new("kernels"))?, "ptx"),
        (Sources::read(Path::new("starter/kernels"))?, "starter/ptx"),
    ] {
        let (fresh, kernels) = (compile(&sources, Path::new("target"))?, sources.folder.display());
        if !only_checks {
            save(Path::new(folder), &sources, &fresh)?;
            println!("wrote {folder}/");
        } else if load(Path::new(folder), &sources)? == fresh {
            println!("{folder}/ is what {kernels}/ compiles to");
        } else {
            return Err(format!("{folder}/ is not what {kernels}/ compiles to").into());
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    match regenerate(std::env::args().any(|argument| argument == "--check")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
