//! Reads a kernel crate's `Cargo.toml`.
//!
//! The toolchain's build has a manifest of its own. So unless this one chooses rustc's back end, it must
//! ask for nothing that would make the CPU's build differ from that.

use crate::files::naming;
use std::path::Path;
use std::{fs, io};
use toml::{Table, Value};

/// How to choose the other compiler.
pub const CHOICE: &str = "put this line under [package] in the kernels' Cargo.toml: metadata.vecadd.compiler = \"rustc\"";

#[derive(Debug, PartialEq)]
pub struct Manifest {
    pub package: String,
    pub chooses_rustc: bool,
    /// Of dependencies, such as `rand_core/os_rng`: the user says that they change no result.
    pub cpu_features: Vec<String>,
}

pub fn read(folder: &Path) -> io::Result<Manifest> {
    let path = folder.join("Cargo.toml");
    let parsed = |text: String| parse(&text).map_err(io::Error::other);
    fs::read_to_string(&path).and_then(parsed).map_err(naming(&path))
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

fn parse(text: &str) -> Result<Manifest, String> {
    let manifest = Value::Table(text.parse::<Table>().map_err(|error| error.to_string())?);
    let at = |keys: &[&str]| keys.iter().try_fold(&manifest, |table, key| table.get(key));
    let package = at(&["package", "name"]).and_then(Value::as_str).ok_or("it names no package")?;
    let chooses_rustc = match at(&["package", "metadata", "vecadd", "compiler"]).map(Value::as_str)
    {
        None | Some(Some("nvvm")) => false,
        Some(Some("rustc")) => true,
        Some(_) => return Err("metadata.vecadd.compiler must be \"nvvm\" or \"rustc\"".into()),
    };
    let listed =
        at(&["package", "metadata", "vecadd", "cpu-features"]).cloned().map(Value::try_into);
    let cpu_features = listed
        .transpose()
        .map_err(|_| "metadata.vecadd.cpu-features must be a list such as [\"rand_core/os_rng\"]")?
        .unwrap_or_default();
    match beyond_the_toolchain(&manifest) {
        Some(limit) if !chooses_rustc => Err(format!("{limit}\nTo lift that limit, {CHOICE}")),
        _ => Ok(Manifest { package: package.into(), chooses_rustc, cpu_features }),
    }
}

fn beyond_the_toolchain(manifest: &Value) -> Option<String> {
    let text_at = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
    let keys_of = |table: &str| {
        manifest.get(table).and_then(Value::as_table).into_iter().flat_map(Table::keys)
    };
    Some(if text_at("package", "edition") != Some("2021") {
        "a crate of kernels must say edition = \"2021\", the newest that Rust 1.63 knows".into()
    } else if let Some(other) = keys_of("dependencies").find(|name| *name != "vecadd-device") {
        format!("a crate of kernels can depend only on vecadd-device, and not on {other}")
    } else if let Some(feature) = keys_of("features").next() {
        format!("a crate of kernels can have no features, and this has {feature}")
    } else {
        text_at("lib", "path").filter(|&path| path != "src/lib.rs")?;
        "a crate of kernels must start at src/lib.rs".into()
    })
}

#[cfg(test)]
mod tests {
    use super::{CHOICE, Manifest, parse};

    const PLAIN: &str = "[package]\nname = 'my-kernels'\nedition = '2021'\n[dependencies]\nvecadd-device.workspace = true\n";

    #[test]
    fn what_the_toolchain_would_ignore_is_refused_with_the_line_that_allows_it() {
        assert_eq!(
            parse(&format!("{PLAIN}[dev-dependencies]\nrand = '1'")),
            Ok(Manifest {
                package: "my-kernels".into(),
                chooses_rustc: false,
                cpu_features: Vec::new()
            })
        );
        let line = CHOICE.split_once(": ").unwrap().1;
        for (manifest, culprit) in [
            (PLAIN.replace("2021", "2024"), "edition"),
            (format!("{PLAIN}libm = '0.2'"), "libm"),
            (format!("{PLAIN}[features]\nfast = []"), "fast"),
            (format!("{PLAIN}[lib]\npath = 'other.rs'"), "src/lib.rs"),
        ] {
            let refusal = parse(&manifest).unwrap_err();
            assert!(refusal.contains(culprit) && refusal.contains(line), "{refusal}");
            let chosen = manifest.replace("[package]", &format!("[package]\n{line}"));
            assert!(parse(&chosen).unwrap().chooses_rustc);
        }
    }

    #[test]
    fn a_broken_manifest_or_an_unknown_compiler_is_named() {
        assert!(parse("[package").unwrap_err().contains("line 1"));
        let manifest = format!("{PLAIN}[package.metadata.vecadd]\ncpu-features = 'dice/wide'");
        assert!(parse(&manifest).unwrap_err().contains("must be a list"));
        for compiler in ["'gcc'", "true"] {
            let manifest = format!("{PLAIN}[package.metadata.vecadd]\ncompiler = {compiler}");
            assert!(parse(&manifest).unwrap_err().contains("\"nvvm\" or \"rustc\""));
        }
    }
}
