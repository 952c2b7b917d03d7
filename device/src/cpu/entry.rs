//! Declarations with their types erased, so that the host can list kernels and run them by name.

use super::block::Tickets;
use super::schedule::{run_threads, Fault};
use crate::arguments::{Argument, Arguments};
use crate::declaration::{is_listed, Declaration, EntryName};
use crate::geometry::Geometry;
use crate::layout::Layouts;
use core::mem::size_of;
use core::sync::atomic::{AtomicUsize, Ordering};

/// A list of pointers to arguments, as `cuLaunchKernel` takes it.
type List = *const *const u8;

/// What any of the macros makes of a name.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel or a function that vecadd-device has declared"
)]
pub trait Declared {
    /// The entries that it puts in the PTX.
    const ALL: &'static [Entry];
}

/// One kernel, for one element type.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The name in the PTX.
    pub name: EntryName,
    /// See [`EntryName::key`].
    pub key: u64,
    /// Whether the declaration lists this element type. If not, no PTX has this entry.
    pub is_listed: bool,
    /// Whether it may start before the previous launch has ended.
    pub may_overlap: bool,
    /// How many arguments it takes.
    pub argument_count: usize,
    /// See [`Arguments::SIZES`].
    pub argument_sizes: u128,
    /// See [`Arguments::LAYOUTS`].
    pub layouts: &'static Layouts,
    /// Of those, and of what the declaration is made from.
    pub digest: u64,
    describe: unsafe fn(List, &mut dyn FnMut(Argument)),
    run: unsafe fn(Geometry, [u32; 3], List) -> Result<(), Fault>,
}

impl Entry {
    /// Of all its arguments: the user's, and what vecadd adds for a function.
    pub const MOST_BYTES: usize = 512 + 64;

    /// The entry of the kernel `K`, for elements of `T`.
    pub const fn of<K: Declaration<T>, T>() -> Self {
        Self { run: run::<K, T>, ..Self::for_gpu::<K, T>() }
    }

    /// As [`of`](Self::of), where [`run_on_cpu`](Self::run_on_cpu) only fails. That saves compiling the kernel for the host.
    pub const fn for_gpu<K: Declaration<T>, T>() -> Self {
        assert!(
            size_of::<K::Arguments>() <= if K::IS_GENERAL { 512 } else { Self::MOST_BYTES },
            "a kernel's parameters may take 512 bytes in all"
        );
        Self {
            name: K::NAME,
            key: K::NAME.key(),
            is_listed: is_listed::<K, T>(),
            may_overlap: !K::IS_GENERAL,
            argument_count: K::Arguments::COUNT,
            argument_sizes: K::Arguments::SIZES,
            layouts: &K::Arguments::LAYOUTS,
            digest: K::Arguments::LAYOUTS.digest(K::NAME.origin.0),
            describe: describe::<K::Arguments>,
            run: |_, _, _| Err(Fault::InKernel("it was compiled only for a GPU".into())),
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
    static ISSUED: AtomicUsize = AtomicUsize::new(0);
    let mut tickets = Tickets::default();
    // SAFETY: `Entry::run_on_cpu` is given arguments that meet `K`'s conditions, and a general kernel redeems a
    // ticket for the address that it replaces.
    unsafe {
        let mut arguments: K::Arguments = read(list);
        if K::IS_GENERAL {
            tickets.first = ISSUED.fetch_add(K::Arguments::COUNT, Ordering::Relaxed);
            arguments = arguments.map_arrays(&mut |array| {
                tickets.addresses.push(array.start);
                (tickets.first + tickets.addresses.len() - 1, array.len)
            });
        }
        run_threads(geometry, blocks, tickets, |thread| K::run(thread, arguments))
    }
}
