//! Reads a JSON document that vecadd printed, and that a shell may have saved in its own encoding.

use super::SCHEMA;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const LARGEST_FILE: u64 = 64 << 20;

/// A byte-order mark is heeded, since Windows PowerShell saves a program's output as UTF-16.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        return Err(io::Error::other("it is over the limit of 64 MiB"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub fn require_schema(schema: Option<u64>) -> Result<(), String> {
    match schema {
        Some(schema) if schema == u64::from(SCHEMA) => Ok(()),
        Some(schema) => Err(format!("its schema is {schema}, and this version reads {SCHEMA}")),
        None => Err("it has no schema".into()),
    }
}
