//! File formats, as extensions name them.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Npy,
    Raw,
    /// With what goes between columns when it is written.
    Text(char),
}

impl Format {
    pub const EXTENSIONS: &str = ".npy, .csv, .tsv, .txt, .bin or .raw";
    pub const PLAIN_TEXT: Self = Self::Text(' ');

    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "npy" => Some(Self::Npy),
            "bin" | "raw" => Some(Self::Raw),
            "csv" => Some(Self::Text(',')),
            "tsv" => Some(Self::Text('\t')),
            "txt" => Some(Self::PLAIN_TEXT),
            _ => None,
        }
    }
}

/// Whether the path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}
