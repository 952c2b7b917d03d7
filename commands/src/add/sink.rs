//! Where the sums go.

use crate::shared::OutputFile;
use anyhow::{Context, Result};
use std::io::{self, ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::Path;
use tempfile::SpooledTempFile;
use vecadd_arrays::files::{Format, is_standard};
use vecadd_arrays::{Name, bad_input};
use vecadd_platform::file::is_standard_output;

const JSON_IN_MEMORY: usize = 64 << 20;

pub enum Sink {
    File(OutputFile),
    StandardOutput,
    /// Held back, so that a failure midway still prints one whole document.
    Json(SpooledTempFile),
}

impl Sink {
    /// The sink, and its format unless that is JSON.
    pub fn open(path: Option<&Path>, json: bool) -> Result<(Self, Option<Format>)> {
        let Some(path) = path.filter(|path| !is_standard(path) && !is_standard_output(path)) else {
            return Ok(match json {
                true => (Self::Json(tempfile::spooled_tempfile(JSON_IN_MEMORY)), None),
                false => {
                    (Self::StandardOutput, path.and_then(Format::of).or(Some(Format::PLAIN_TEXT)))
                }
            });
        };
        let file = OutputFile::create(path)?;
        let format = Format::of(path).or(file.is_stream().then_some(Format::PLAIN_TEXT));
        let format = format.ok_or_else(|| {
            let (name, extensions) = (Name::of(path), Format::EXTENSIONS);
            bad_input!("cannot tell what format {name} should have\n  end its name in {extensions}")
        })?;
        Ok((Self::File(file), Some(format)))
    }

    /// Whether the sums may be going to standard output, which must then hold nothing else.
    pub fn is_stream(&self) -> bool {
        !matches!(self, Self::File(file) if !file.is_stream())
    }

    /// Breaks when the reader has gone.
    pub fn write(&mut self, bytes: &[u8]) -> Result<ControlFlow<()>> {
        let written = match self {
            Self::File(output) => output.file.write_all(bytes),
            Self::StandardOutput => {
                io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
            }
            Self::Json(spool) => spool.write_all(bytes),
        };
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
            written => written.map(ControlFlow::Continue).with_context(|| match self {
                Self::File(output) => output.writing(),
                Self::StandardOutput => "writing to standard output".into(),
                Self::Json(_) => "holding the sums in the temporary folder".into(),
            }),
        }
    }
}
