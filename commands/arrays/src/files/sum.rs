//! Two opened inputs, and the output that their sum makes.

use super::array::{Array, Layout};
use super::array_type::ArrayType;
use super::blocks::{Blocks, Writer};
use super::format::Format;
use super::input::{self, ReadOptions};
use super::render::Rendering;
use super::shape::Shape;
use super::{npy, plan, text};
use crate::verification::Mismatches;
use crate::{Progress, bad_input};
use anyhow::Result;
use std::path::Path;
use vecadd_host::Backend;
use vecadd_host::element::Dtype;

pub struct FileSum {
    inputs: [Array; 2],
    layout: Layout,
    /// `None` for the inside of a JSON array.
    format: Option<Format>,
}

impl FileSum {
    /// Opens the inputs, ready to be read side by side. `notices` is filled on an error too.
    pub fn prepare(
        paths: [&Path; 2],
        options: &ReadOptions,
        dtype: Option<ArrayType>,
        format: Option<Format>,
        notices: &mut Vec<String>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut inputs = input::open_both(paths, options, notices, progress)?;
        let shape = plan::shape(&inputs)?;
        if let [Some(a), Some(b)] =
            inputs.each_ref().map(|input| Some((&input.name[..], input.text()?)))
        {
            text::require_aligned([a, b], notices)?;
        }
        let is_fortran =
            format == Some(Format::Npy) && inputs.iter().all(|input| input.layout.is_fortran);
        if !is_fortran {
            inputs.iter_mut().try_for_each(Array::put_in_c_order)?;
        }
        let array_type = plan::array_type(&inputs, dtype)?;
        match format {
            Some(Format::Npy) if array_type.part == Dtype::Bf16 => {
                return Err(bad_input!(
                    ".npy has no bf16\n  give --dtype f32, or write a .bin file"
                ));
            }
            Some(Format::Text(_)) if shape.0.len() > 2 => {
                notices.push(format!("text has two dimensions, so {shape} is written as its rows"));
            }
            _ => {}
        }
        Ok(Self {
            inputs,
            layout: Layout { is_fortran, ..Layout::plain(array_type, shape) },
            format,
        })
    }

    pub fn shape(&self) -> &Shape {
        &self.layout.shape
    }

    pub fn array_type(&self) -> ArrayType {
        self.layout.array_type
    }

    /// The size of the whole output, if it is binary.
    pub fn output_bytes(&self) -> Option<usize> {
        self.rendering().is_none().then(|| self.header().len().saturating_add(self.layout.bytes()))
    }

    /// Adds, and gives the output to `write` piece by piece. Nothing is written from the first wrong
    /// block on. `None` if `write` broke off.
    pub fn write(
        &self,
        backend: &Backend,
        verify: bool,
        write: Writer,
        progress: &dyn Progress,
    ) -> Result<Option<Mismatches>> {
        if write(&self.header())?.is_break() {
            return Ok(None);
        }
        let (inputs, array_type, rendering) = (&self.inputs, self.array_type(), self.rendering());
        Blocks { inputs, backend, array_type, rendering, verify }
            .run(write, &*progress.begin(self.shape().len() as u64))
    }

    fn header(&self) -> Vec<u8> {
        match self.format {
            Some(Format::Npy) => {
                npy::header(self.array_type(), self.shape(), self.layout.is_fortran)
            }
            _ => Vec::new(),
        }
    }

    /// `None` for binary output.
    fn rendering(&self) -> Option<Rendering> {
        let separator = match self.format {
            None => return Some(Rendering::Json),
            Some(Format::Npy | Format::Raw) => return None,
            Some(Format::Text(separator)) => separator,
        };
        let columns = match self.shape().0[..] {
            [_, .., columns] => columns,
            // A vector is a column, unless it came as two rows.
            _ => (self.inputs.iter())
                .map(|input| input.text().map_or(1, |text| text.columns))
                .fold(usize::MAX, usize::min)
                .max(1),
        };
        Some(Rendering::Table { columns, separator })
    }
}
