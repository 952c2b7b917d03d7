//! Reads, adds, verifies and writes, a block at a time.

use super::array::Array;
use super::ordered;
use super::render::Rendering;
use crate::data::{WrongElement, wrong_elements};
use crate::progress::Task;
use crate::value::Value;
use anyhow::Result;
use std::ops::ControlFlow;
use vecadd_host::internal::thread_count;
use vecadd_host::{Adder, Backend};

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
    /// Two for a complex sum.
    pub parts: usize,
    /// `None` for binary output.
    pub rendering: Option<Rendering>,
    pub verify: bool,
}

#[derive(Default)]
pub struct Mismatches {
    pub count: usize,
    pub first: Vec<WrongElement>,
}

#[derive(Default)]
struct Block<T> {
    /// Holds `a`, until `b` is added to it.
    sum: Vec<T>,
    b: Vec<T>,
    scratch: Vec<u8>,
    text: String,
    mismatches: Mismatches,
}

impl Blocks<'_> {
    /// Nothing is written from the first wrong block on. `None` if the output's reader left early.
    pub fn run<T: Value>(&self, write: Writer, task: &dyn Task) -> Result<Option<Mismatches>> {
        let len = self.inputs[0].layout.shape.len();
        let sizes = self.inputs.iter().map(|input| input.layout.array_type.size());
        let widest = sizes.fold(self.parts * size_of::<T>(), usize::max);
        let is_on_gpu = matches!(self.backend, Backend::Gpu(_));
        let step = if is_on_gpu { GPU_BLOCK_BYTES } else { BLOCK_BYTES } / widest;
        let (mut found, mut done) = (Mismatches::default(), 0);
        let flow = ordered::for_each(
            len.div_ceil(step),
            thread_count().min(MOST_WORKERS),
            |number, block| self.add::<T>(number * step, step.min(len - number * step), block),
            |block| {
                done += (block.sum.len() / self.parts) as u64;
                task.reach(done);
                found.count += block.mismatches.count;
                found.first.append(&mut block.mismatches.first);
                found.first.truncate(MISMATCHES_SHOWN);
                match self.rendering {
                    _ if found.count > 0 => Ok(ControlFlow::Continue(())),
                    Some(_) => write(block.text.as_bytes()),
                    None => write(bytemuck::cast_slice(&block.sum)),
                }
            },
        )?;
        Ok(flow.is_continue().then_some(found))
    }

    fn add<T: Value>(&self, first: usize, len: usize, block: &mut Block<T>) -> Result<()> {
        let Block { sum, b, scratch, text, mismatches } = block;
        for (input, values) in self.inputs.iter().zip([&mut *sum, &mut *b]) {
            values.resize(len * self.parts, T::default());
            input.read(first, values, self.parts, scratch)?;
        }
        let a = self.verify.then(|| sum.clone());
        self.backend.add_in_place(sum, b)?;
        if let Some(a) = a {
            let verification = vecadd_host::verify(&a, b, sum)?;
            *mismatches =
                Mismatches { count: verification.mismatches, first: wrong_elements(&verification) };
            mismatches
                .first
                .iter_mut()
                .for_each(|wrong| wrong.index = first + wrong.index / self.parts);
        }
        if let Some(rendering) = self.rendering {
            text.clear();
            rendering.write(text, first, sum, self.parts)?;
        }
        Ok(())
    }
}
