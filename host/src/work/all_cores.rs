//! The fast CPU path: the GPU's fair opponent, and what a machine with no GPU uses.

use super::adder::Adder;
use super::engine::Engine;
use super::operation::Operation;
use crate::base::{HostPointer, Result, catch_panic, threads};
use crate::cpu::STREAMING_BYTES;
use crate::launch::Operands;

/// Below this many bytes of each array, waking a thread costs more than it saves.
const SMALLEST_CHUNK: usize = 128 << 10;
const LARGEST_CHUNK: usize = 2 << 20;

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
}

impl Adder for Cpu {}

impl Engine for Cpu {
    unsafe fn run(&self, operation: &dyn Operation, operands: Operands<HostPointer>) -> Result<()> {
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
}
