//! Reads, adds, verifies and writes, a block at a time.

use super::array::Array;
use super::array_type::ArrayType;
use super::ordered;
use super::render::Rendering;
use crate::bytes::Bytes;
use crate::verification::{Mismatches, verify};
use crate::{Task, add};
use anyhow::Result;
use std::ops::ControlFlow;
use vecadd_host::Backend;
use vecadd_host::base::thread_count;

/// Small enough to stay in a core's cache between the read, the add and the write.
const BLOCK_BYTES: usize = 256 << 10;
/// Large enough that a launch costs little beside it.
const GPU_BLOCK_BYTES: usize = 1 << 20;
/// One thread writes, and more than these only wait for it.
const MOST_WORKERS: usize = 8;
const MISMATCHES_SHOWN: usize = 8;

/// Takes each piece of the output, and breaks when it wants no more.
pub type Writer<'a> = &'a mut dyn FnMut(&[u8]) -> Result<ControlFlow<()>>;

pub struct Blocks<'a> {
    pub inputs: &'a [Array; 2],
    pub backend: &'a Backend,
    pub array_type: ArrayType,
    /// `None` for binary output.
    pub rendering: Option<Rendering>,
    pub verify: bool,
}

#[derive(Default)]
struct Block {
    /// Holds `a`, until `b` is added to it.
    sum: Bytes,
    b: Bytes,
    /// A copy, for verifying.
    a: Bytes,
    scratch: Vec<u8>,
    text: String,
    mismatches: Mismatches,
}

impl Blocks<'_> {
    /// Nothing is written from the first wrong block on. `None` if the output's reader left early.
    pub fn run(&self, write: Writer, task: &dyn Task) -> Result<Option<Mismatches>> {
        let (len, size) = (self.inputs[0].layout.shape.len(), self.array_type.size());
        let widest =
            self.inputs.iter().map(|input| input.layout.array_type.size()).fold(size, usize::max);
        let is_on_gpu = matches!(self.backend, Backend::Gpu(_));
        let step = if is_on_gpu { GPU_BLOCK_BYTES } else { BLOCK_BYTES } / widest;
        let (mut found, mut done) = (Mismatches::default(), 0);
        let flow = ordered::for_each(
            len.div_ceil(step),
            thread_count().min(MOST_WORKERS),
            |number, block| self.add(number * step, step.min(len - number * step), block),
            |block| {
                done += (block.sum.len() / size) as u64;
                task.reach(done);
                found.count += block.mismatches.count;
                found.first.append(&mut block.mismatches.first);
                found.first.truncate(MISMATCHES_SHOWN);
                match self.rendering {
                    _ if found.count > 0 => Ok(ControlFlow::Continue(())),
                    Some(_) => write(block.text.as_bytes()),
                    None => write(&block.sum),
                }
            },
        )?;
        Ok(flow.is_continue().then_some(found))
    }

    fn add(&self, first: usize, len: usize, block: &mut Block) -> Result<()> {
        let Block { sum, b, a, scratch, text, mismatches } = block;
        let (dtype, parts) = (self.array_type.part, self.array_type.parts());
        for (input, values) in self.inputs.iter().zip([&mut *sum, &mut *b]) {
            values.resize(len * self.array_type.size());
            input.read(first, self.array_type, values, scratch)?;
        }
        if self.verify {
            a.resize(sum.len());
            a.copy_from_slice(sum);
        }
        add::on_slices(self.backend, dtype, None, b, sum)?;
        if self.verify {
            *mismatches = verify(dtype, a, b, sum);
            mismatches.first.iter_mut().for_each(|wrong| wrong.index = first + wrong.index / parts);
        }
        if let Some(rendering) = self.rendering {
            text.clear();
            rendering.write(text, first, self.array_type, sum)?;
        }
        Ok(())
    }
}
