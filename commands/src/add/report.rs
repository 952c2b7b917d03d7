//! What `add` did.

use crate::cli::output::{Report, print, to_json};
use anyhow::{Context, Result};
use serde::Serialize;
use std::fmt;
use std::io::{BufRead, BufReader, Read, Seek};
use vecadd_arrays::files::Shape;
use vecadd_arrays::units::grouped;
use vecadd_arrays::verification::WrongElement;
use vecadd_arrays::{Exit, Name};

#[derive(Serialize)]
pub struct AddReport {
    pub backend: &'static str,
    #[serde(skip)]
    pub device: String,
    pub dtype: String,
    pub shape: Shape,
    pub length: usize,
    pub output: Option<Name>,
    pub notices: Vec<String>,
    /// `None` without `--verify`.
    pub verified: Option<bool>,
    pub mismatches: Option<usize>,
    pub first_mismatches: Vec<WrongElement>,
}

impl Report for AddReport {
    const COMMAND: &str = "add";

    fn exit(&self) -> Exit {
        Exit::verdict(self.verified != Some(false))
    }

    fn write_text(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, dtype, shape, .. } = self;
        writeln!(f, "added {} {dtype}, shape {shape}, on {device}", grouped(self.length as u128))?;
        match self.mismatches {
            None => {}
            Some(0) => writeln!(f, "verified: every sum equals the CPU reference, bit for bit")?,
            Some(wrong) => {
                let wrong = grouped(wrong as u128);
                writeln!(
                    f,
                    "WRONG: {wrong} sums differ from the CPU reference, so the output was given up"
                )?;
                self.first_mismatches.iter().try_for_each(|wrong| writeln!(f, "  {wrong}"))?;
            }
        }
        self.output.iter().try_for_each(|path| writeln!(f, "wrote {path}"))
    }
}

impl AddReport {
    /// Prints the JSON document with a last field, `values`, which may be too large for memory.
    pub fn print_with_values(&self, mut values: impl Read + Seek) -> Result<()> {
        const READING: &str = "reading the sums back from the temporary folder";
        values.rewind().context(READING)?;
        print(to_json(self)?.trim_end().trim_end_matches('}').trim_end())?;
        print(",\n  \"values\": [")?;
        let mut values = BufReader::with_capacity(1 << 20, values);
        while let piece @ [_, ..] = values.fill_buf().context(READING)? {
            let len = piece.len();
            print(&String::from_utf8_lossy(piece))?;
            values.consume(len);
        }
        print("]\n}\n")
    }
}
