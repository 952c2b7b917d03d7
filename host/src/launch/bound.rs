//! One launch of a declared kernel, with its types checked and then erased.

use crate::base::{DevicePointer, Result, fault};
use std::ffi::c_void;
use vecadd_device::cpu::Entry;
use vecadd_device::elementwise::Plan;
use vecadd_device::{Arguments, Declaration, Extent, Geometry};

const MOST_ARGUMENTS: usize = 16;

/// Room for any argument, aligned for it. A plan is the largest.
type Slot = [u64; size_of::<Plan>() / size_of::<u64>()];

/// A kernel, its arguments and its grid.
#[derive(Clone, Copy)]
pub struct BoundLaunch {
    pub entry: &'static Entry,
    pub geometry: Geometry,
    /// The corner of the grid that can have work. On the CPU, all of a huge grid would take years.
    busy_blocks: [u32; 3],
    arguments: [Slot; MOST_ARGUMENTS],
}

impl BoundLaunch {
    #[inline(always)]
    pub fn new<K: Declaration<T>, T>(geometry: Geometry, arguments: K::Arguments) -> Self {
        const { assert!(K::Arguments::COUNT <= MOST_ARGUMENTS, "a kernel has too many arguments") };
        let mut slots = [Slot::default(); MOST_ARGUMENTS];
        let mut free = slots.iter_mut();
        arguments.for_each(&mut |argument| {
            let slot = free.next().map_or(&mut [][..], |slot| bytemuck::bytes_of_mut(slot));
            // SAFETY: `Arguments` guarantees that the value has `size` bytes, and so has the slice.
            unsafe { slot[..argument.size].as_mut_ptr().copy_from(argument.value, argument.size) };
        });
        Self {
            entry: const { &Entry::of::<K, T>() },
            geometry,
            busy_blocks: geometry.grid,
            arguments: slots,
        }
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

    /// Each array among the arguments, with its place among them.
    pub fn arrays(&self) -> Vec<(usize, Extent)> {
        let mut extents = Vec::new();
        // SAFETY: `new` took this entry's arguments.
        self.with_list(|list| unsafe {
            self.entry
                .describe(list.as_ptr().cast(), &mut |argument| extents.push(argument.extent));
        });
        extents
            .into_iter()
            .enumerate()
            .filter_map(|(place, extent)| Some((place, extent?)))
            .collect()
    }

    /// Points the array at this place to other memory. An array's first word is its address.
    pub fn move_array(&mut self, place: usize, to: DevicePointer) {
        self.arguments[place][0] = to.0;
    }

    /// Lends the arguments as the driver takes them: a list of pointers.
    pub fn with_list<R>(&self, launch: impl FnOnce(&[*mut c_void]) -> R) -> R {
        let mut list = [std::ptr::null_mut(); MOST_ARGUMENTS];
        for (pointer, slot) in list.iter_mut().zip(&self.arguments[..self.entry.argument_count]) {
            *pointer = slot.as_ptr().cast_mut().cast();
        }
        launch(&list[..self.entry.argument_count])
    }

    /// Runs the kernel's own code on the CPU, one thread after another.
    ///
    /// # Safety
    /// The arguments are in host memory, and meet the kernel's conditions.
    pub unsafe fn run_on_cpu(&self) -> Result<()> {
        // SAFETY: `new` took this entry's arguments, and the caller guarantees its conditions.
        self.with_list(|list| unsafe {
            self.entry.run_on_cpu(self.geometry, self.busy_blocks, list.as_ptr().cast())
        })
        .map_err(|failure| fault::of_launch(self.entry.name, failure))
    }
}

fn wide(sizes: [u32; 3]) -> [usize; 3] {
    sizes.map(|size| size as usize)
}
