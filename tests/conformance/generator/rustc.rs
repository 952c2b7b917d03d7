//! The suite as rustc's own back end needs it.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};
use vecadd_build::internal::{Package, Sources};

/// Writes the cases out as a user's crate.
pub fn crate_of(cases: &Sources, folder: &Path) -> Result<Sources, Box<dyn Error>> {
    fs::create_dir_all(folder.join("src"))?;
    for (name, bytes) in &cases.files {
        if let Some(inside) = name.strip_prefix("kernels/src/") {
            fs::write(folder.join("src").join(inside), bytes)?;
        }
    }
    let (name, device) = (env::var("CARGO_PKG_NAME")?, std::path::absolute("../../device")?);
    let manifest = format!(
        "package = {{ name = {name:?}, edition = '2021' }}\nfeatures.rustc = []\n\
         dependencies.vecadd-device.path = {device:?}\n[workspace]"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    Command::new(env::var("CARGO")?).arg("generate-lockfile").current_dir(folder).status()?;
    Ok(Sources::read_for_rustc(Package { name, folder: folder.into(), features: "rustc".into() })?)
}

/// It refuses to cast a float to 128 bits, and `%` of a constant infinity. `scripts/test-rustc-project`
/// sees that it does.
pub fn may_refuse(case: &str) -> bool {
    let has = |any: &[&str]| any.iter().any(|text| case.contains(text));
    let infinities =
        ["(0x7f800000)", "(0xff800000)", "(0x7ff0000000000000)", "(0xfff0000000000000)"];
    has(&["f32", "f64"]) && has(&["as i128", "as u128"])
        || has(&["%", "_euclid"]) && has(&infinities)
}
