//! A block's shared arrays, with a record of who has used each element, to find races.

use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

/// What CUDA allows a block's static shared arrays, on every GPU.
const MOST_BYTES: usize = 48 << 10;

/// A thread, and how many barriers its block had passed.
#[derive(Clone, Copy)]
struct Visit {
    thread: [u32; 3],
    barriers: u64,
}

#[derive(Clone, Default)]
struct Element {
    word: u64,
    writer: Option<Visit>,
    /// The first since the last barrier. Each thread runs from one barrier to the next without a
    /// break, so if the running thread is the first, it is the only one.
    reader: Option<Visit>,
}

pub struct SharedMemory {
    block_size: [u32; 3],
    /// Each array, after the address that stands for its `shared!`.
    arrays: Vec<(usize, Vec<Element>)>,
    bytes: usize,
    barriers: u64,
}

impl SharedMemory {
    pub fn new(block_size: [u32; 3]) -> Self {
        Self { block_size, arrays: Vec::new(), bytes: 0, barriers: 0 }
    }

    /// A block starts with none of what the one before it wrote.
    pub fn start_block(&mut self) {
        self.arrays.iter_mut().for_each(|(_, elements)| elements.fill(Element::default()));
    }

    pub fn pass_barrier(&mut self) {
        self.barriers += 1;
    }

    /// The number of the array that is declared at `site`.
    pub fn declare(&mut self, site: usize, len: usize, size: usize) -> Result<usize, String> {
        if let Some(number) = self.arrays.iter().position(|(known, _)| *known == site) {
            return Ok(number);
        }
        self.bytes = self.bytes.saturating_add(len.saturating_mul(size));
        if self.bytes > MOST_BYTES {
            let bytes = self.bytes;
            return Err(format!(
                "needs {bytes} bytes of shared memory, and CUDA allows {MOST_BYTES}"
            ));
        }
        self.arrays.push((site, vec![Element::default(); len]));
        Ok(self.arrays.len() - 1)
    }

    pub fn read(&mut self, thread: [u32; 3], array: usize, index: usize) -> Result<u64, String> {
        let (now, Element { word, writer, reader }) =
            (Visit { thread, barriers: self.barriers }, self.arrays[array].1[index].clone());
        if writer.is_none() {
            return Err(format!(
                "read element {index} of a shared array before any thread wrote it"
            ));
        }
        self.require_no_race(now, "read", index, writer, "wrote")?;
        if reader.map(|first| first.barriers) != Some(now.barriers) {
            self.arrays[array].1[index].reader = Some(now);
        }
        Ok(word)
    }

    pub fn write(
        &mut self,
        thread: [u32; 3],
        array: usize,
        index: usize,
        word: u64,
    ) -> Result<(), String> {
        let (now, Element { writer, reader, .. }) =
            (Visit { thread, barriers: self.barriers }, self.arrays[array].1[index].clone());
        self.require_no_race(now, "wrote", index, writer, "wrote")?;
        self.require_no_race(now, "wrote", index, reader, "read")?;
        self.arrays[array].1[index] = Element { word, writer: Some(now), reader };
        Ok(())
    }

    fn require_no_race(
        &self,
        now: Visit,
        verb: &str,
        index: usize,
        before: Option<Visit>,
        earlier_verb: &str,
    ) -> Result<(), String> {
        match before.filter(|before| before.barriers == now.barriers && before.thread != now.thread) {
            None => Ok(()),
            Some(rival) => Err(format!(
                "{verb} element {index} of a shared array, which thread {} {earlier_verb} with no barrier between them",
                name_place(rival.thread, self.block_size)
            )),
        }
    }
}

/// `5` in one dimension, `(5, 2)` in two, and `(5, 2, 1)` in three.
pub fn name_place([x, y, z]: [u32; 3], size: [u32; 3]) -> String {
    match size {
        [_, 1, 1] => x.to_string(),
        [_, _, 1] => format!("({x}, {y})"),
        _ => format!("({x}, {y}, {z})"),
    }
}
