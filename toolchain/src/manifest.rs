//! Reads a kernel crate's `Cargo.toml`.
//!
//! The GPU's build has a manifest of its own. So this one must ask for nothing that would make the CPU's
//! build differ from it.

use crate::sources::naming;
use std::path::Path;
use std::{fs, io};
use toml::{Table, Value};

/// The package's name.
pub fn check(folder: &Path) -> io::Result<String> {
    let path = folder.join("Cargo.toml");
    let checked = |text: String| name_if_plain(&text).map_err(io::Error::other);
    fs::read_to_string(&path).and_then(checked).map_err(naming(&path))
}

/// Checks that the package being built takes the kernels from the folder that was compiled, and not from a copy.
pub fn require_same_folder(package: &str, folder: &Path) -> io::Result<()> {
    let manifest = fs::read_to_string("Cargo.toml")?.parse::<Table>().map_err(io::Error::other)?;
    let is_it = |(name, dependency): &(&String, &Value)| {
        dependency.get("package").and_then(Value::as_str).unwrap_or(name) == package
    };
    let dependency = manifest
        .get("dependencies")
        .and_then(Value::as_table)
        .and_then(|all| all.iter().find(is_it));
    match dependency.and_then(|(_, dependency)| dependency.get("path")?.as_str()) {
        Some(other) if Path::new(other).canonicalize()? != folder.canonicalize()? => {
            Err(io::Error::other(format!(
                "build.rs compiles {}, but Cargo.toml takes {package} from {other}",
                folder.display()
            )))
        }
        _ => Ok(()),
    }
}

fn name_if_plain(text: &str) -> Result<String, String> {
    let manifest = Value::Table(text.parse::<Table>().map_err(|error| error.to_string())?);
    let text_at = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
    let keys_of = |table: &str| {
        manifest.get(table).and_then(Value::as_table).into_iter().flat_map(Table::keys)
    };
    if text_at("package", "edition") != Some("2021") {
        return Err(
            "a crate of kernels must say edition = \"2021\", the newest that Rust 1.63 knows"
                .into(),
        );
    }
    if let Some(other) = keys_of("dependencies").find(|name| *name != "vecadd-device") {
        return Err(format!(
            "a crate of kernels can depend only on vecadd-device, and not on {other}"
        ));
    }
    if let Some(feature) = keys_of("features").next() {
        return Err(format!("a crate of kernels can have no features, and this has {feature}"));
    }
    if text_at("lib", "path").is_some_and(|path| path != "src/lib.rs") {
        return Err("a crate of kernels must start at src/lib.rs".into());
    }
    text_at("package", "name").map(String::from).ok_or("it names no package".into())
}

#[cfg(test)]
mod tests {
    use super::name_if_plain;

    const PLAIN: &str = "[package]\nname = 'my-kernels'\nedition = '2021'\n[dependencies]\nvecadd-device.workspace = true\n";

    #[test]
    fn what_the_gpus_build_would_ignore_is_refused() {
        assert_eq!(
            name_if_plain(&format!("{PLAIN}[dev-dependencies]\nrand = '1'")).unwrap(),
            "my-kernels"
        );
        for (manifest, culprit) in [
            (PLAIN.replace("2021", "2024"), "edition"),
            (format!("{PLAIN}libm = '0.2'"), "libm"),
            (format!("{PLAIN}[features]\nfast = []"), "fast"),
            (format!("{PLAIN}[lib]\npath = 'other.rs'"), "src/lib.rs"),
            ("[package".into(), "line 1"),
        ] {
            let refusal = name_if_plain(&manifest).unwrap_err();
            assert!(refusal.contains(culprit), "{refusal}");
        }
    }
}
