//! A folder of PTX, with a fingerprint that says what it was made from.
//!
//! The fingerprint has a line for each source and each PTX file: its MD5, and its name. It shows an edit,
//! and is no signature.

use crate::files::naming;
use crate::nvvm::scripts::write_with_folders;
use crate::sources::Sources;
use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

/// The PTX of each of the builds, if it was made from these very sources. If not, what has changed.
pub fn load(folder: &Path, sources: &Sources) -> Result<Vec<String>, String> {
    let read = |name: &str| {
        let path = folder.join(name);
        fs::read_to_string(&path).map_err(|_| format!("{} is missing", path.display()))
    };
    let stored = read("fingerprint")?;
    let ptx: Vec<String> = sources
        .builds
        .iter()
        .map(|build| read(&format!("{}.ptx", build.name)))
        .collect::<Result<_, _>>()?;
    let current = fingerprint(sources, &ptx);
    let [stored, current] = [&stored, &current].map(|text| BTreeSet::from_iter(text.lines()));
    match current.difference(&stored).chain(stored.difference(&current)).next() {
        None => Ok(ptx),
        Some(line) => {
            let name = line.split_once("  ").map_or("ptx/fingerprint", |(_, name)| name);
            Err(format!(
                "{} has changed since {} was made",
                sources.describe(name),
                folder.display()
            ))
        }
    }
}

/// Writes the PTX of each of the builds, and then its fingerprint.
pub fn save(folder: &Path, sources: &Sources, ptx: &[String]) -> io::Result<()> {
    let names = sources.builds.iter().map(|build| format!("{}.ptx", build.name));
    let fingerprint = fingerprint(sources, ptx);
    names.zip(ptx).chain([("fingerprint".into(), &fingerprint)]).try_for_each(|(name, text)| {
        let path = folder.join(name);
        write_with_folders(&path, text.as_bytes()).map_err(naming(&path))
    })
}

fn fingerprint(sources: &Sources, ptx: &[String]) -> String {
    let made =
        sources.builds.iter().zip(ptx).map(|(build, text)| {
            format!("{}  ptx/{}.ptx\n", hash(text.as_bytes(), true), build.name)
        });
    let made_from = sources
        .files
        .iter()
        .map(|(name, bytes)| format!("{}  {name}\n", hash(bytes, sources.is_text(name))));
    made_from.chain(made).collect()
}

/// A checkout may change the line ends of text.
fn hash(bytes: &[u8], is_text: bool) -> String {
    let mut hasher = md5::Context::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\r\n").filter(|_| is_text) {
            Some(text) => hasher.consume([text, b"\n"].concat()),
            None => hasher.consume(line),
        }
    }
    format!("{:x}", hasher.compute())
}
