//! The crates that this one uses, as they were built for it. Only a crate that rustc compiles for the GPU has any.
//!
//! Cargo tells a crate nothing of them, so this reads what cargo and rustc have left in their folder.

use super::invocation::Invocation;
use super::record::{name_within, Origin};
use super::sources::is_rust;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

/// They are meant to differ between the two builds.
const SUPPLIED: [&str; 4] = ["vecadd_device", "core", "alloc", "compiler_builtins"];
/// Of the hash that ends the name of each of a crate's files.
const DIGITS: usize = 16;

pub(super) fn add(origin: &mut Origin, invocation: &Invocation) {
    let manifest = fs::read_to_string(invocation.folder.join("Cargo.toml")).unwrap_or_default();
    if !manifest.contains("rustc") {
        return;
    }
    let externs = invocation.values_of("--extern").filter_map(|named| named.split_once('='));
    let direct = Vec::from_iter(externs.filter_map(|(_, path)| Built::at(Path::new(path))));
    // A crate's metadata has the hashes of all the crates below it.
    let mut hashes = HashSet::new();
    for built in &direct {
        let metadata = fs::read(built.file("lib", "rmeta")).unwrap_or_default();
        let pieces = metadata.split(|&byte| byte == b'-').filter_map(|rest| rest.get(..DIGITS));
        hashes.extend(pieces.chain([built.hash.as_bytes()]).map(Vec::from));
    }
    let all = direct.first().into_iter().flat_map(|built| paths_in(&built.folder));
    for built in all
        .filter(|path| path.extension() == Some("rmeta".as_ref()))
        .filter_map(|path| Built::at(&path))
    {
        if hashes.contains(built.hash.as_bytes()) {
            let (package, features) =
                built.features().unwrap_or_else(|| (built.name.clone(), vec!["(unknown)".into()]));
            built.add_inputs(origin, &package);
            let flags = features.iter().map(|feature| format!("{package}/{feature}"));
            origin.flags.entry(package.clone()).or_default().extend(flags);
        }
    }
}

fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// A library, whose files are such as `libdice-0123456789abcdef.rmeta`.
struct Built {
    folder: PathBuf,
    name: String,
    hash: String,
}

impl Built {
    fn at(path: &Path) -> Option<Self> {
        let (name, hash) = path.file_stem()?.to_str()?.strip_prefix("lib")?.rsplit_once('-')?;
        let built = Self { folder: path.parent()?.into(), name: name.into(), hash: hash.into() };
        (!SUPPLIED.contains(&name) && built.file("lib", "rmeta").exists()).then_some(built)
    }

    fn file(&self, start: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{start}{}-{}.{extension}", self.name, self.hash))
    }

    /// With its package's name. Cargo writes them when the library is finished, and starts its users before that.
    fn features(&self) -> Option<(String, Vec<String>)> {
        let ending = format!("-{}", self.hash);
        let (package, folder) =
            paths_in(&self.folder.with_file_name(".fingerprint")).find_map(|path| {
                Some((path.file_name()?.to_str()?.strip_suffix(&ending)?.into(), path))
            })?;
        let read = || {
            let json = fs::read_to_string(folder.join(format!("lib-{}.json", self.name))).ok()?;
            let (list, _) = json.split_once("\"features\":\"[")?.1.split_once(']')?;
            Some(list.split("\\\"").skip(1).step_by(2).map(String::from).collect())
        };
        let ten_minutes = (0..6000).map(|turn| thread::sleep(Duration::from_millis(turn.min(100))));
        Some((package, ten_minutes.into_iter().find_map(|()| read())?))
    }

    /// From rustc's list of the files and the variables that it read.
    fn add_inputs(&self, origin: &mut Origin, package: &str) {
        let list = fs::read_to_string(self.file("", "d")).unwrap_or_default();
        let mut generated = None;
        for variable in list.lines().filter_map(|line| line.strip_prefix("# env-dep:")) {
            let (name, value) = variable
                .split_once('=')
                .map_or((variable, None), |(name, value)| (name, Some(value)));
            if name == "OUT_DIR" {
                generated = value.map(|out| out.replace("\\\\", "\\"));
            } else if !name.starts_with("CARGO_") {
                origin.add_variable(&format!("{name} of the crate {package}"), value);
            }
        }
        let files = list
            .lines()
            .filter_map(|line| line.strip_suffix(':').filter(|_| !line.starts_with('#')));
        let files = Vec::from_iter(files.map(|file| file.replace("\\ ", " ")));
        let root = Path::new(files.first().map_or("", String::as_str));
        // One from a registry or from git cannot change.
        if root.ancestors().any(|folder| folder.join(".cargo-ok").exists()) {
            return;
        }
        let home = root.ancestors().find(|folder| folder.join("Cargo.toml").exists());
        let metadata = fs::read(self.file("lib", "rmeta")).unwrap_or_default();
        let has = |wanted: &[u8]| metadata.windows(wanted.len()).any(|bytes| bytes == wanted);
        for file in &files {
            let (path, folders) = (Path::new(file), [generated.as_ref().map(Path::new), home]);
            let inside = folders.into_iter().find_map(|folder| name_within(folder?, path));
            let name = format!("{} of the crate {package}", inside.as_ref().unwrap_or(file));
            let bytes = fs::read(path).unwrap_or_default();
            // Except for MSVC, rustc keeps the MD5 of each source. It shows an older file that cargo has missed.
            if !cfg!(target_env = "msvc") && has(file.as_bytes()) && !has(&md5::compute(&bytes).0) {
                origin.hashes.insert(name, "changed since it was compiled".into());
            } else {
                origin.add_file(name, &bytes, is_rust(path));
            }
        }
    }
}
