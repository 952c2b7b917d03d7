//! One launch of a declared kernel, with its types checked and then erased.

use crate::base::fault;
use crate::driver::Words;
use crate::error::Result;
use std::mem::MaybeUninit;
use vecadd_device::cpu::Entry;
use vecadd_device::{Arguments, Declaration, Geometry, MOST_ARGUMENTS};

/// Each argument starts on a word, so each may need one more.
type Room = [MaybeUninit<u64>; Entry::MOST_BYTES / 8 + MOST_ARGUMENTS];

/// A kernel, its arguments and its grid.
#[derive(Clone, Copy)]
pub struct BoundLaunch {
    pub entry: &'static Entry,
    pub geometry: Geometry,
    /// The corner of the grid that can have work. On the CPU, all of a huge grid would take years.
    busy_blocks: [u32; 3],
    arguments: Room,
    word_count: usize,
    first_words: [u8; MOST_ARGUMENTS],
}

impl BoundLaunch {
    /// Its entry has no code for the host.
    #[inline(always)]
    pub fn new<K: Declaration<T>, T>(geometry: Geometry, arguments: K::Arguments) -> Self {
        Self::of_shape::<K, T>(const { &Entry::for_gpu::<K, T>() }, geometry, arguments)
    }

    /// A launch of `entry`, which takes the same arguments as `K`.
    #[inline(always)]
    pub fn of_shape<K: Declaration<T>, T>(
        entry: &'static Entry,
        geometry: Geometry,
        arguments: K::Arguments,
    ) -> Self {
        let mut bound = Self {
            entry,
            geometry,
            busy_blocks: geometry.grid,
            arguments: [MaybeUninit::uninit(); _],
            word_count: 0,
            first_words: [0; _],
        };
        let (mut place, mut free) = (0, 0);
        arguments.for_each(&mut |argument| {
            let room = &mut bound.arguments[free..][..argument.size.div_ceil(8)];
            room[room.len() - 1].write(0);
            // SAFETY: `Arguments` guarantees that the value has `size` bytes, and so has the room.
            unsafe { room.as_mut_ptr().cast::<u8>().copy_from(argument.value, argument.size) };
            bound.first_words[place] = free as u8;
            (place, free) = (place + 1, free + room.len());
        });
        bound.word_count = free;
        bound
    }

    /// Notes that only threads whose `index` is below `threads` have work.
    pub fn with_threads(self, threads: usize) -> Self {
        let ([x, y, z], [width, height, _]) = (wide(self.geometry.block), wide(self.geometry.grid));
        let blocks = threads.div_ceil(x * y * z);
        self.with_busy([blocks, blocks.div_ceil(width), blocks.div_ceil(width * height)])
    }

    /// Notes that only threads whose `row` and `column` are within these have work.
    pub fn with_area(self, rows: usize, columns: usize) -> Self {
        let ([x, y, z], [_, height, _]) = (wide(self.geometry.block), wide(self.geometry.grid));
        self.with_busy([columns.div_ceil(x), rows.div_ceil(y), rows.div_ceil(y * height * z)])
    }

    fn with_busy(mut self, blocks: [usize; 3]) -> Self {
        let grid = wide(self.geometry.grid);
        self.busy_blocks = [0, 1, 2].map(|axis| blocks[axis].min(grid[axis]) as u32);
        self
    }

    #[inline]
    pub fn words(&self) -> Words<'_> {
        // SAFETY: `new` has written these words, with zeros for all padding.
        let all = unsafe { self.arguments[..self.word_count].assume_init_ref() };
        Words { all, starts: &self.first_words[..self.entry.argument_count] }
    }

    /// Runs the kernel's own code on the CPU, one thread after another.
    ///
    /// # Safety
    /// The arguments are in host memory, and meet the kernel's conditions.
    pub unsafe fn run_on_cpu(&self) -> Result<()> {
        // SAFETY: `new` took this entry's arguments, and the caller guarantees its conditions.
        self.words()
            .with_list(|list| unsafe {
                self.entry.run_on_cpu(self.geometry, self.busy_blocks, list.as_ptr().cast())
            })
            .map_err(|failure| fault::of_launch(self.entry.name, failure))
    }
}

fn wide(sizes: [u32; 3]) -> [usize; 3] {
    sizes.map(|size| size as usize)
}
