//! Gives a crate to both compilers.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io, thread};
use vecadd_build::internal::{compile, Failure, Package, Sources};

/// Writes each compiler's PTX for each target beside the crate, and returns Rust's list of their titles and texts.
///
/// The crate in `folder` needs only its `src`.
pub fn compile_with_both(folder: &Path) -> Result<String, Failure> {
    let (name, device) = (env!("CARGO_PKG_NAME"), std::path::absolute("../../device")?);
    let manifest = format!(
        "package = {{ name = {name:?}, edition = '2021' }}\nfeatures.rustc = []\n\
         dependencies.vecadd-device.path = {device:?}\n[workspace]"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    Command::new(env::var_os("CARGO").unwrap_or_default())
        .args(["generate-lockfile", "--quiet"])
        .current_dir(folder)
        .status()?;
    let package = Package { name: name.into(), folder: folder.into(), features: "rustc".into() };
    let both = [
        ("nvvm", Sources::read(folder)?),
        ("rustc", Sources::read_for_rustc(package, Vec::new())?),
    ];
    let out = folder.parent().ok_or(io::Error::other("the crate is in no folder"))?;
    let listed = |(compiler, sources): (&str, Sources)| {
        // The CPU's build is of another crate.
        let (sources, mut list) = (Sources { cpu_features: None, ..sources }, String::new());
        for (build, ptx) in sources.builds.iter().zip(compile(&sources, out)?) {
            let file = format!("{}-{compiler}-{}.ptx", folder.display(), build.name);
            fs::write(&file, ptx)?;
            list += &format!("(\"{compiler}, {}\", include_str!({file:?})),", build.name);
        }
        Ok(list)
    };
    thread::scope(|scope| {
        let jobs = both.map(|one| scope.spawn(move || listed(one)));
        jobs.into_iter().map(|job| job.join().expect("a panic has been printed")).collect()
    })
}
