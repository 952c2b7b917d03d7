//! Fills in a template's names, and writes its files.

use super::source::Source;
use anyhow::{Context, Result};
use serde::Serialize;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use vecadd_arrays::{Name, bad_input};

/// Names that cargo or the project's dependencies already use.
const TAKEN_NAMES: [&str; 7] =
    ["build", "deps", "examples", "incremental", "kernels", "test", "cust"];

#[derive(Debug, Serialize)]
pub struct Created {
    pub folder: Name,
    /// The package's.
    pub name: String,
    pub source: Source,
    pub files: Vec<String>,
}

/// Writes the template into `folder`, which must be empty or new. `find_source` is called only if it is.
///
/// A file whose name ends in `.in` loses that ending. In it, `@NAME@` stands for the package's name, and
/// `@SOURCE:FOLDER@` for the way to a crate of vecadd. Files of one name are joined.
pub fn create(
    folder: &Path,
    template: &[(&str, &str)],
    find_source: impl FnOnce() -> Result<Source>,
) -> Result<Created> {
    let existed = require_empty(folder)?;
    let source = find_source()?;
    fs::create_dir_all(folder).map_err(|error| bad_input!("{folder:?} cannot be made: {error}"))?;
    let name = package_name(&folder.canonicalize()?);
    let mut files: Vec<(String, String)> = Vec::new();
    for &(path, text) in template {
        let (path, text) = match path.strip_suffix(".in") {
            Some(path) => (path, fill_in(text, &name, &source)),
            None => (path, text.into()),
        };
        match files.iter_mut().find(|(known, _)| known == path) {
            Some((_, before)) => before.push_str(&text),
            None => files.push((path.into(), text)),
        }
    }
    for (count, (path, text)) in files.iter().enumerate() {
        write_new(&folder.join(path), text)
            .inspect_err(|_| remove(folder, &files[..count], existed))
            .with_context(|| format!("writing {:?}", folder.join(path)))?;
    }
    let files = files.into_iter().map(|(path, _)| path).collect();
    Ok(Created { folder: Name::of(folder), name, source, files })
}

/// Whether it exists.
fn require_empty(folder: &Path) -> Result<bool> {
    match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(None) => Ok(true),
        Ok(Some(_)) => {
            Err(bad_input!("{folder:?} is not empty\n  name a new folder, or an empty one"))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(bad_input!("{folder:?} cannot hold a project: {error}")),
    }
}

/// The folder's name, as near as cargo allows.
fn package_name(folder: &Path) -> String {
    let last = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = last
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    let is_taken = TAKEN_NAMES.contains(&&*name) || name.starts_with("vecadd");
    match name.chars().next() {
        None => "my-project".into(),
        Some(first) if is_taken || !first.is_ascii_alphabetic() => format!("my-{name}"),
        Some(_) => name,
    }
}

/// In one pass, so that a source with `@NAME@` in its path stays as it is.
fn fill_in(template: &str, name: &str, source: &Source) -> String {
    let parts = template.split('@').map(|part| match part.strip_prefix("SOURCE:") {
        Some(folder) => source.dependency(folder),
        None if part == "NAME" => name.into(),
        None => part.into(),
    });
    parts.collect()
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(path)?
        .write_all(text.as_bytes())
        .inspect_err(|_| _ = fs::remove_file(path))
}

/// Takes back a project that could not be finished, so that the command can be run again.
fn remove(folder: &Path, written: &[(String, String)], keeps_folder: bool) {
    for (path, _) in written {
        let _ = fs::remove_file(folder.join(path));
    }
    remove_empty_folders_in(folder);
    if !keeps_folder {
        let _ = fs::remove_dir(folder);
    }
}

fn remove_empty_folders_in(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for inner in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
        remove_empty_folders_in(&inner.path());
        let _ = fs::remove_dir(inner.path());
    }
}
