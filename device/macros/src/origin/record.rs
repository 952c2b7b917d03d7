//! The hashes and the flags that have been found, and their text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Default)]
pub struct Origin {
    pub hashes: BTreeMap<String, String>,
    pub flags: BTreeMap<String, BTreeSet<String>>,
    /// All the source, in which to see whether a `cfg` matters.
    pub source: String,
}

impl Origin {
    pub fn add_file(&mut self, name: String, bytes: &[u8], is_source: bool) {
        let hash = if is_source {
            // A checkout may change line ends, and they mean the same to the compilers.
            let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
            self.source += &text;
            md5::compute(text)
        } else {
            md5::compute(bytes)
        };
        self.hashes.insert(name, format!("{hash:x}"));
    }

    pub fn add_variable(&mut self, name: &str, value: Option<&str>) {
        // These two only lead to files, which are compared themselves.
        if !["OUT_DIR", "CARGO_MANIFEST_DIR"].contains(&name) {
            let hash = value.map_or("unset".into(), |value| format!("{:x}", md5::compute(value)));
            self.hashes.insert(format!("the variable {name}"), hash);
        }
    }

    pub fn text(&self) -> String {
        let field = |text: &String| format!("\t{}", text.escape_default());
        let hashes =
            self.hashes.iter().map(|(name, hash)| format!("hash{}\t{hash}\n", field(name)));
        let flags = self.flags.iter().map(|(owner, flags)| {
            format!("flags{}{}\n", field(owner), String::from_iter(flags.iter().map(field)))
        });
        hashes.chain(flags).collect()
    }
}

/// With `/` on every system.
pub fn name_within(folder: &Path, path: &Path) -> Option<String> {
    let parts = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy());
    Some(Vec::from_iter(parts).join("/"))
}
