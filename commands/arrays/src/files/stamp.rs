//! Notices an input that is written to while it is read. Its sums would mix old and new contents.

use crate::bad_input;
use anyhow::Result;
use std::fs::File;
use std::time::SystemTime;
use vecadd_platform::FileKind;
use vecadd_platform::file::kind_of;

/// A file's length and time of writing. A pipe has neither.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp(Option<(u64, Option<SystemTime>)>);

impl Stamp {
    /// For a file that no one else can reach.
    pub const UNWATCHED: Self = Self(None);

    pub fn of(file: &File) -> Self {
        let about = file
            .metadata()
            .ok()
            .filter(|_| kind_of(file).is_ok_and(|kind| kind == FileKind::Regular));
        Self(about.map(|about| (about.len(), about.modified().ok())))
    }

    pub fn size(self) -> Option<u64> {
        self.0.map(|(size, _)| size)
    }

    pub fn require_unchanged(self, file: &File, name: &str) -> Result<()> {
        if self == Self::UNWATCHED || self == Self::of(file) {
            return Ok(());
        }
        Err(bad_input!(
            "{name} was changed while it was being read\n  wait until it has been written, and add again"
        ))
    }
}
