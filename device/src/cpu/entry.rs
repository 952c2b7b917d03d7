//! Declarations with their types erased, so that the host can list kernels and run them by name.

use super::schedule::{run_threads, Fault};
use crate::arguments::{Argument, Arguments};
use crate::declaration::{is_listed, Declaration, EntryName};
use crate::geometry::Geometry;

/// A list of pointers to arguments, as `cuLaunchKernel` takes it.
type List = *const *const u8;

/// One kernel, for one element type.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The name in the PTX.
    pub name: EntryName,
    /// See [`EntryName::key`].
    pub key: u64,
    /// Whether the declaration lists this element type. If not, no PTX has this entry.
    pub is_listed: bool,
    /// See [`Declaration::MAY_OVERLAP`].
    pub may_overlap: bool,
    /// How many arguments it takes.
    pub argument_count: usize,
    /// See [`Arguments::SIZES`].
    pub argument_sizes: u128,
    describe: unsafe fn(List, &mut dyn FnMut(Argument)),
    run: unsafe fn(Geometry, [u32; 3], List) -> Result<(), Fault>,
}

impl Entry {
    /// The entry of the kernel `K`, for elements of `T`.
    pub const fn of<K: Declaration<T>, T>() -> Self {
        Self {
            name: K::NAME,
            key: K::NAME.key(),
            is_listed: is_listed::<K, T>(),
            may_overlap: K::MAY_OVERLAP,
            argument_count: K::Arguments::COUNT,
            argument_sizes: K::Arguments::SIZES,
            describe: describe::<K::Arguments>,
            run: run::<K, T>,
        }
    }

    /// Shows each argument in `list` to `visit`.
    ///
    /// # Safety
    /// `list` points to this entry's arguments.
    pub unsafe fn describe(&self, list: List, visit: &mut dyn FnMut(Argument)) {
        // SAFETY: the function was made for this entry's arguments, which the caller has given.
        unsafe { (self.describe)(list, visit) }
    }

    /// Runs the first `blocks` along each axis of a launch on the CPU, one thread after another.
    ///
    /// # Safety
    /// `list` points to this entry's arguments. They are in host memory, and meet the kernel's
    /// conditions.
    pub unsafe fn run_on_cpu(
        &self,
        geometry: Geometry,
        blocks: [u32; 3],
        list: List,
    ) -> Result<(), Fault> {
        // SAFETY: the function was made for this entry, whose conditions the caller meets.
        unsafe { (self.run)(geometry, blocks, list) }
    }
}

unsafe fn read<A: Arguments>(mut list: List) -> A {
    // SAFETY: the list has a pointer to each argument of an `A`, and `read` takes no more.
    unsafe {
        A::read(&mut || {
            list = list.add(1);
            *list.sub(1)
        })
    }
}

unsafe fn describe<A: Arguments>(list: List, visit: &mut dyn FnMut(Argument)) {
    // SAFETY: `Entry::describe` is given the arguments of an `A`.
    unsafe { read::<A>(list) }.for_each(&mut |argument| visit(argument));
}

unsafe fn run<K: Declaration<T>, T>(
    geometry: Geometry,
    blocks: [u32; 3],
    list: List,
) -> Result<(), Fault> {
    // SAFETY: `Entry::run_on_cpu` is given arguments that meet `K`'s conditions.
    unsafe {
        let arguments = read(list);
        run_threads(geometry, blocks, |thread| K::run(thread, arguments))
    }
}
