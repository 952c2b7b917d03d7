//! An input array, read a block at a time as whatever type the sum has.

use super::array_type::ArrayType;
use super::cast::cast;
use super::shape::Shape;
use super::stamp::Stamp;
use crate::host_memory;
use anyhow::{Context, Result};
use std::fs::File;
use vecadd_host::base::zeroed_vec;
use vecadd_host::with_dtype;
use vecadd_platform::file::read_exact_at;

/// How an array's elements are stored.
#[derive(Clone, Debug)]
pub struct Layout {
    pub array_type: ArrayType,
    pub shape: Shape,
    pub is_big_endian: bool,
    pub is_fortran: bool,
}

impl Layout {
    /// Little-endian, in C order.
    pub fn plain(array_type: ArrayType, shape: Shape) -> Self {
        Self { array_type, shape, is_big_endian: false, is_fortran: false }
    }

    pub fn bytes(&self) -> usize {
        self.shape.len() * self.array_type.size()
    }
}

pub enum Storage {
    File {
        file: File,
        start: u64,
        stamp: Stamp,
    },
    /// Stored in Fortran order, and read in C order.
    Transposed(Vec<u8>),
    Text(Box<super::text::Table>),
}

pub struct Array {
    pub name: String,
    pub layout: Layout,
    pub storage: Storage,
}

impl Array {
    pub fn text(&self) -> Option<&super::text::Table> {
        if let Storage::Text(table) = &self.storage { Some(table) } else { None }
    }

    /// Makes it read in C order, which takes the whole of a Fortran array into memory.
    pub fn put_in_c_order(&mut self) -> Result<()> {
        if self.layout.is_fortran {
            let what = format!("{}, which must be turned from Fortran to C order,", self.name);
            host_memory::require(self.layout.bytes() as u128, &what)?;
            let mut whole = zeroed_vec(self.layout.bytes())?;
            self.read_stored(0, &mut whole)?;
            (self.storage, self.layout.is_fortran) = (Storage::Transposed(whole), false);
        }
        Ok(())
    }

    /// Fills `out` with the elements from `first` on, cast as NumPy casts.
    pub fn read(
        &self,
        first: usize,
        wanted: ArrayType,
        out: &mut [u8],
        scratch: &mut Vec<u8>,
    ) -> Result<()> {
        let Layout { array_type, is_big_endian, .. } = self.layout;
        if array_type == wanted && !is_big_endian {
            return self.read_stored(first, out);
        }
        let (len, size) = (out.len() / wanted.size(), wanted.part.size());
        scratch.resize(len * array_type.size(), 0);
        self.read_stored(first, scratch)?;
        if is_big_endian {
            with_dtype!(array_type.part, S => reverse_each::<{ size_of::<S>() }>(scratch));
        }
        cast(array_type.part, scratch, wanted.part, out);
        if let Some(table) = self.text().filter(|_| !wanted.is_integer()) {
            // The sign is the last byte's top bit.
            table.negative_zeros(first, len).for_each(|index| out[(index + 1) * size - 1] = 0x80);
        }
        // A real number gets an imaginary part of zero.
        if array_type.parts() < wanted.parts() {
            for start in (0..len).rev().map(|index| index * size) {
                out.copy_within(start..start + size, 2 * start);
                out[2 * start + size..][..size].fill(0);
            }
        }
        Ok(())
    }

    fn read_stored(&self, first: usize, out: &mut [u8]) -> Result<()> {
        let size = self.layout.array_type.size();
        match &self.storage {
            Storage::File { file, start, stamp } => {
                let read = read_exact_at(file, out, start + (first * size) as u64);
                stamp.require_unchanged(file, &self.name)?;
                read.with_context(|| format!("reading {}", self.name))?;
            }
            Storage::Text(table) => {
                out.copy_from_slice(&bytemuck::cast_slice(&table.bits)[first * size..][..out.len()])
            }
            Storage::Transposed(stored) => {
                let places = self.layout.shape.fortran_places(first);
                match size {
                    1 => gather::<1>(stored, places, out),
                    2 => gather::<2>(stored, places, out),
                    4 => gather::<4>(stored, places, out),
                    8 => gather::<8>(stored, places, out),
                    _ => gather::<16>(stored, places, out),
                }
            }
        }
        Ok(())
    }
}

fn gather<const SIZE: usize>(stored: &[u8], places: impl Iterator<Item = usize>, out: &mut [u8]) {
    let elements = stored.as_chunks::<SIZE>().0;
    out.as_chunks_mut::<SIZE>().0.iter_mut().zip(places).for_each(|(out, at)| *out = elements[at]);
}

fn reverse_each<const SIZE: usize>(bytes: &mut [u8]) {
    bytes.as_chunks_mut::<SIZE>().0.iter_mut().for_each(|element| element.reverse());
}
