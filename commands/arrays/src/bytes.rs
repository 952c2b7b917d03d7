//! Host memory for elements of any type.

use anyhow::Result;
use std::ops::{Deref, DerefMut, Range};
use vecadd_host::base::zeroed_vec;
use vecadd_host::element::Dtype;

/// Bytes that are aligned for any element.
#[derive(Default)]
pub struct Bytes {
    words: Vec<u64>,
    len: usize,
}

impl Bytes {
    pub fn zeros(len: usize) -> Result<Self> {
        Ok(Self { words: zeroed_vec(len.div_ceil(size_of::<u64>()))?, len })
    }

    pub fn resize(&mut self, len: usize) {
        self.words.resize(len.div_ceil(size_of::<u64>()), 0);
        self.len = len;
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

impl DerefMut for Bytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len]
    }
}

/// The bytes that these elements take.
pub fn bytes_of(dtype: Dtype, elements: &Range<usize>) -> Range<usize> {
    elements.start * dtype.size()..elements.end * dtype.size()
}
