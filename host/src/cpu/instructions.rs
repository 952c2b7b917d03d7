//! What differs between instruction sets. The compiler vectorises the rest.

use std::mem::MaybeUninit;
use vecadd_device::f16;

pub const LINE: usize = 64;
pub const HALVES_IN_LINE: usize = LINE / size_of::<f16>();

/// An output of this many bytes will not stay in the cache, so it is written past it. That saves
/// reading each line before it is overwritten: a quarter of an add's traffic.
pub const STREAMING_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Line(pub [MaybeUninit<u8>; LINE]);

/// Each `unsafe` function needs a processor that has the set, and a pointer that is good for a line.
pub trait Instructions {
    /// Writes a line without first reading it into the cache.
    #[inline(always)]
    unsafe fn stream(to: *mut Line, line: Line) {
        // SAFETY: the caller guarantees that there is room for a line.
        unsafe { to.write(line) }
    }

    /// The hardware's prefetcher stops at each 4 KiB page; this does not. Any address will do.
    #[inline(always)]
    fn prefetch(_address: *const u8) {}

    /// Makes streamed lines visible to other threads.
    #[inline(always)]
    fn fence() {}

    /// Reads a line of `f16`, at any alignment.
    #[inline(always)]
    unsafe fn widen_f16(from: *const f16) -> [f32; HALVES_IN_LINE] {
        // SAFETY: the caller guarantees that the line is readable.
        std::array::from_fn(|i| unsafe { *from.add(i) }.to_f32())
    }

    #[inline(always)]
    unsafe fn narrow_f16(values: [f32; HALVES_IN_LINE]) -> Line {
        Line(bytemuck::cast::<_, [u8; LINE]>(values.map(f16::from_f32)).map(MaybeUninit::new))
    }
}

pub struct Baseline;
impl Instructions for Baseline {}

/// A loop that is compiled once for each instruction set.
pub trait Loop {
    type Output;

    /// It must be `#[inline(always)]`, to be compiled with its caller's instructions.
    ///
    /// # Safety
    /// The processor has `I`, and the memory that the loop was made for is still valid.
    unsafe fn run<I: Instructions>(self) -> Self::Output;
}
