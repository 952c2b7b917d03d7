//! The fast CPU path: the GPU's fair opponent, and what a machine with no GPU uses.

use super::instructions::STREAMING_BYTES;
use super::reduce::{pairwise, reduce_range};
use crate::base::{HostPointer, catch_panic, lock, threads, zeroed_vec};
use crate::error::Result;
use crate::launch::{Operands, Operation};
use std::sync::Mutex;
use vecadd_device::tile::Reduction;
use vecadd_device::{Arguments, Plain};

/// Below this many bytes of each array, waking a thread costs more than it saves.
const SMALLEST_CHUNK: usize = 128 << 10;
const LARGEST_CHUNK: usize = 2 << 20;
/// Elements that one thread reduces at a time. As a power of two, it does not change the order.
const REDUCED_CHUNK: usize = 1 << 16;

/// Adds on all CPU cores, with the widest vector instructions that the processor has.
///
/// For a single add of data in host memory, a server's cores are about as fast as a GPU's link.
/// `RAYON_NUM_THREADS` limits the threads.
///
/// ```
/// use vecadd::{Adder, Cpu};
///
/// assert_eq!(Cpu::new().add(&[250u8, 1], &[10, 2])?, [4, 3]);
/// # Ok::<(), vecadd::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Cpu;

impl Cpu {
    /// The CPU. Its threads start with the first large add.
    pub fn new() -> Self {
        Self
    }

    /// # Safety
    /// The operands are valid, and are the operation's own.
    pub(crate) unsafe fn run(
        operation: &dyn Operation,
        operands: Operands<HostPointer>,
    ) -> Result<()> {
        let bytes = operands.bytes();
        // In place, the loop has just read each line, so streaming would save nothing.
        let streaming = bytes >= STREAMING_BYTES && !operands.is_in_place();
        // SAFETY: parts of valid operands are valid, and no two parts overlap.
        let do_part = |part| unsafe { operation.run_on_cpu(operands.part(part), streaming) };
        catch_panic(|| {
            if bytes <= 2 * SMALLEST_CHUNK {
                do_part(0..bytes);
            } else {
                let share = (bytes / (4 * threads::thread_count())).next_power_of_two();
                threads::for_each_chunk(
                    bytes,
                    share.clamp(SMALLEST_CHUNK, LARGEST_CHUNK),
                    &do_part,
                );
            }
        })
    }

    /// # Safety
    /// The arrays are slices in host memory, and all but the whole ones have `len` elements.
    pub(crate) unsafe fn reduce_in_chunks<F: Reduction<T, Value: Plain>, T>(
        arguments: F::Arguments,
        len: usize,
    ) -> Result<Option<F::Value>> {
        let arguments = Synced::new(arguments);
        // SAFETY: the caller guarantees the arrays, and each range is within them.
        let of_range = |range| unsafe { reduce_range::<F, T>(arguments.get(), range) };
        if len <= REDUCED_CHUNK {
            return catch_panic(|| (len > 0).then(|| of_range(0..len)));
        }
        let values = Mutex::new(zeroed_vec(len.div_ceil(REDUCED_CHUNK))?);
        catch_panic(|| {
            threads::for_each_chunk(len, REDUCED_CHUNK, &|chunk| {
                let value = of_range(chunk.clone());
                lock(&values)[chunk.start / REDUCED_CHUNK] = value;
            });
            Some(pairwise(&mut lock(&values), F::combine))
        })
    }
}

/// Arguments that several threads use at once.
#[derive(Clone, Copy)]
pub struct Synced<A>(A);

// SAFETY: they are plain values and addresses. Whatever uses the memory is `unsafe`, and rules out races itself.
unsafe impl<A: Arguments> Sync for Synced<A> {}

impl<A: Arguments> Synced<A> {
    pub fn new(arguments: A) -> Self {
        Self(arguments)
    }

    #[inline(always)]
    pub fn get(&self) -> A {
        self.0
    }
}
