//! The cases of the conformance suite. Each is an expression of safe Rust, which must have the same
//! value on a GPU as on the CPU for every row of [`Operands`].
#![no_std]
#![warn(unsafe_op_in_unsafe_fn)]

extern crate alloc;

/// Declares a kernel that evaluates one of these cases. Each is a function that is never inlined, so
/// that its code does not depend on its neighbours.
macro_rules! cases {
    ($kernel:ident |$v:ident, $thread:ident| $($name:ident: $body:expr;)*) => {
        vecadd_device::kernel! {
            /// `rows` is an aligned array of `Operands`. There is a thread for each, in blocks of `BLOCK`.
            pub unsafe fn $kernel(
                thread: vecadd_device::Thread,
                number: usize,
                rows: vecadd_device::Input<u8>,
                out: vecadd_device::Output<u64>,
            ) {
                // SAFETY: the launch has a row for this thread.
                let row = unsafe { &*rows.start().cast::<crate::Operands>().add(thread.index()) };
                let mut numbers = 0..;
                let result = $(if numbers.next() == Some(number) {
                    #[inline(never)]
                    fn $name($v: &crate::Operands, $thread: vecadd_device::Thread) -> u64 {
                        crate::bits::Bits::bits($body)
                    }
                    $name(row, thread)
                } else)* {
                    unreachable!()
                };
                // SAFETY: no other thread has this index.
                unsafe { out.set(thread.index(), result) }
            }
        }

        #[cfg(not(target_os = "cuda"))]
        impl $kernel {
            pub const GROUP: crate::Group = crate::Group {
                cases: &[$((stringify!($name), stringify!($body))),*],
                // SAFETY: whoever calls this guarantees the rows.
                launch: |place, number, results| unsafe {
                    crate::group::launch($kernel, place, number, results)
                },
            };
        }
    };
}

mod aggregates;
mod bits;
mod calls;
mod copies;
#[allow(warnings, clippy::all)]
mod generated {
    #[cfg(target_os = "cuda")]
    include!("generated.rs");
    #[cfg(not(target_os = "cuda"))]
    include!(concat!(env!("OUT_DIR"), "/generated.rs"));
}
#[cfg(not(feature = "rustc"))]
mod gpu_only;
#[cfg(not(target_os = "cuda"))]
mod group;
mod heap;
mod library;
mod miscompilations;
mod planted;
mod shared_arrays;
mod statics;

#[cfg(not(target_os = "cuda"))]
pub use group::{Group, Place};

/// Threads in a block.
pub const BLOCK: usize = 64;

/// One thread's inputs: four values of each type, and the thread's number. It has no padding.
#[repr(C)]
pub struct Operands {
    pub u128: [u128; 4],
    pub i128: [i128; 4],
    pub u64: [u64; 4],
    pub i64: [i64; 4],
    pub f64: [f64; 4],
    pub u32: [u32; 4],
    pub i32: [i32; 4],
    pub f32: [f32; 4],
    pub u16: [u16; 4],
    pub i16: [i16; 4],
    pub u8: [u8; 4],
    pub i8: [i8; 4],
    pub row: usize,
}

impl Operands {
    /// One of two small numbers, which between them take every pair of values up to `most`.
    fn up_to(&self, which: usize, most: usize) -> usize {
        (self.row >> (7 * which)) % 128 % (most + 1)
    }

    fn bytes(&self) -> [u8; 16] {
        self.u128[3].to_le_bytes()
    }
}

/// Passes a value through a real call, and so through the calling convention.
#[inline(never)]
fn opaque<T>(value: T) -> T {
    // SAFETY: it reads a local. Being volatile, the read stops the compiler from dropping the call.
    assert!(unsafe { core::ptr::read_volatile(&true) });
    value
}

/// Cases that must be found wrong, to show that the runner can fail.
#[cfg(not(target_os = "cuda"))]
pub const PLANTED: Group = planted::planted::GROUP;

/// Cases that must be found right. rustc lacks cuda_std, and refuses a few operations.
#[cfg(not(target_os = "cuda"))]
pub fn groups(is_by_rustc: bool) -> impl Iterator<Item = Group> {
    let written = [
        miscompilations::miscompilations::GROUP,
        statics::statics::GROUP,
        aggregates::aggregates::GROUP,
        calls::calls::GROUP,
        copies::copies::GROUP,
        heap::heap::GROUP,
        library::library::GROUP,
        shared_arrays::shared_arrays::GROUP,
    ];
    let for_nvvm = generated::FOR_NVVM.iter().copied().chain([gpu_only::gpu_only::GROUP]);
    let for_both = written.into_iter().chain(generated::FOR_BOTH.iter().copied());
    for_both.chain(for_nvvm.filter(move |_| !is_by_rustc))
}
