//! The crate's own files, and the variables that they read.

use super::invocation::Invocation;
use super::record::{name_within, Origin};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

pub struct Sources {
    pub paths: Vec<PathBuf>,
    pub variables: BTreeSet<String>,
}

/// Takes the Rust files beside and below the crate's root, and any other of its files that a string in those names.
pub(super) fn add(origin: &mut Origin, Invocation { folder, root, .. }: &Invocation) -> Sources {
    let generated = env::var_os("OUT_DIR").and_then(|out| fs::canonicalize(out).ok());
    let name_of = |path: &Path| match generated.as_ref().and_then(|out| name_within(out, path)) {
        Some(name) => Some(format!("the generated file {name}")),
        None => name_within(folder, path),
    };
    let (mut pending, mut variables) = (Vec::new(), BTreeSet::new());
    add_rust_files(root.parent().unwrap_or(folder), &mut pending);
    // Each with whether it is source, and not data.
    let mut found = BTreeMap::from_iter(pending.iter().map(|path| (path.clone(), true)));
    while let Some(path) = pending.pop() {
        let text = fs::read_to_string(&path).unwrap_or_default();
        let takes_data = text.contains("include_bytes") || text.contains("include_str");
        let bases = Vec::from_iter(
            [path.parent(), Some(folder), generated.as_deref()].into_iter().flatten(),
        );
        for string in strings(&text).filter(|_| text.contains("include") || text.contains("path")) {
            let named = bases
                .iter()
                .flat_map(|base| base.join(string.trim_start_matches('/')).canonicalize());
            for named in named.filter(|named| named.is_file() && name_of(named).is_some()) {
                if !found.contains_key(&named) && is_rust(&named) {
                    pending.push(named.clone());
                }
                *found.entry(named.clone()).or_insert(true) &= is_rust(&named) && !takes_data;
            }
        }
        variables.extend(variables_in(&text).map(String::from));
    }
    found.retain(|path, is_source| match (name_of(path), fs::read(path)) {
        (Some(name), Ok(bytes)) => {
            origin.add_file(name, &bytes, *is_source);
            true
        }
        _ => false,
    });
    for name in &variables {
        origin.add_variable(name, env::var(name).ok().as_deref());
    }
    Sources { paths: found.into_keys().collect(), variables }
}

pub fn is_rust(path: &Path) -> bool {
    path.extension() == Some("rs".as_ref())
}

/// Editors keep their locks and backups in hidden files.
fn add_rust_files(folder: &Path, paths: &mut Vec<PathBuf>) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
        let path = entry.path();
        if is_rust(&path) {
            paths.push(path);
        } else if !["Cargo.toml", "CACHEDIR.TAG"].iter().any(|mark| path.join(mark).exists()) {
            add_rust_files(&path, paths);
        }
    }
}

/// Every string, and some other text. One too many does no harm.
fn strings(text: &str) -> impl Iterator<Item = &str> {
    text.split('"').filter(|piece| !piece.is_empty() && !piece.contains('\n'))
}

/// Where an `env!` is given its name by a macro, that may be any string in the file.
fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    let calls = text
        .split("env!")
        .skip(1)
        .filter_map(|rest| rest.trim_start().strip_prefix(['(', '[', '{']));
    let names = calls.flat_map(|call| match call.trim_start().strip_prefix('"') {
        Some(name) => strings(name).take(1),
        None => strings(text).take(usize::MAX),
    });
    names.filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}
