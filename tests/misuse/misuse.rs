//! Misuse that the types rule out, pinned with the compiler's own words. `OVERWRITE=1` pins new ones.
//!
//! The cases are compiled against the tests' own build. trybuild would spend half a minute on another.

use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// The flags with which rustc finds our libraries.
fn library_flags() -> BTreeSet<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--lib", "--profile=test", "--message-format=json"]).current_dir("../..");
    let built = cargo.output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let mut flags = BTreeSet::new();
    for message in serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>() {
        let message = message.unwrap();
        for file in message["filenames"].as_array().into_iter().flatten() {
            let (name, file) =
                (message["target"]["name"].as_str().unwrap(), file.as_str().unwrap());
            flags.insert(format!("-Ldependency={}", Path::new(file).parent().unwrap().display()));
            if ["vecadd", "vecadd_device", "vecadd_kernels"].contains(&name)
                && file.ends_with(".rmeta")
            {
                flags.insert(format!("--extern={name}={file}"));
            }
        }
    }
    flags
}

/// Leaves out the parts that quote other files, and makes the margin as wide as without them.
fn about_the_case(errors: &str) -> String {
    let mut parts: Vec<String> = Vec::new();
    for line in errors.lines() {
        if line.starts_with(char::is_alphabetic) {
            parts.push(String::new());
        }
        let line = match line.split_once('|') {
            Some((number, code)) if number.trim().chars().all(|it| it.is_ascii_digit()) => {
                format!("{:>2} |{code}\n", number.trim())
            }
            _ if line.starts_with(' ') => format!("   {}\n", line.trim_start()),
            _ => format!("{line}\n"),
        };
        parts.last_mut().unwrap().push_str(&line);
    }
    parts.retain(|part| part.contains("--> cases/"));
    parts.concat()
}

#[test]
fn misuse_does_not_compile() {
    let (flags, out) = (library_flags(), tempfile::tempdir().unwrap());
    let files = fs::read_dir("cases").unwrap().map(|entry| entry.unwrap().path());
    let cases = Vec::from_iter(files.filter(|path| path.extension() == Some("rs".as_ref())));
    assert!(!cases.is_empty());
    for case in cases {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args(["--edition=2024", "--emit=metadata", "-Adead_code", "--diagnostic-width=140"]);
        let compiled =
            rustc.arg("--out-dir").arg(out.path()).args(&flags).arg(&case).output().unwrap();
        let said =
            about_the_case(&String::from_utf8_lossy(&compiled.stderr).replace("cases\\", "cases/"));
        assert!(!compiled.status.success(), "{case:?} compiles");
        let pinned = case.with_extension("stderr");
        if env::var_os("OVERWRITE").is_some() {
            fs::write(&pinned, &said).unwrap();
        }
        assert!(
            said.lines().eq(fs::read_to_string(pinned).unwrap().lines()),
            "{case:?} now gives\n{said}"
        );
    }
}
