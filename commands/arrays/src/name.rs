//! Keeps names that come from outside from being taken for anything but text.

use serde::{Deserialize, Serialize};
use std::ffi::OsStr;
use std::fmt::{self, Display, Formatter};
use std::ops::Deref;

/// A GPU's, a host's or a file's name. It is saved as it is, and displayed [`escaped`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Name(String);

impl Name {
    pub fn of(name: impl AsRef<OsStr>) -> Self {
        Self(name.as_ref().to_string_lossy().into())
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(&escaped(self))
    }
}

/// As one line, with nothing that a terminal or a CI runner would act on.
pub fn escaped(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        match character {
            // Those past the controls end a line or change its direction.
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' => line.extend(character.escape_default()),
            _ => line.push(character),
        }
    }
    // GitHub takes a line that starts with `::` for a command, and it and Azure take these anywhere.
    let line = line.replace("##[", r"##\[").replace("##vso[", r"##vso\[");
    if line.trim_start().starts_with("::") { line.replacen("::", r"\::", 1) } else { line }
}

/// For a whole text, whose line breaks are our own.
pub fn escaped_lines(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(escaped)).join("\n")
}
