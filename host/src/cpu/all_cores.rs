//! The fast CPU path: the GPU's fair opponent, and what a machine with no GPU uses.

use super::instructions::STREAMING_BYTES;
use super::reduce::{pairwise, reduce_rows};
use crate::base::{HostPointer, catch_panic, filled_vec, lock, threads};
use crate::error::Result;
use crate::launch::{Operands, Operation};
use std::ops::Range;
use std::sync::Mutex;
use vecadd_device::Arguments;
use vecadd_device::tile::{Area, Reduction, Sink};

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
    /// The arrays are in host memory. All but the whole ones have the area's elements, and there is a result for each row.
    pub(crate) unsafe fn reduce_in_chunks<F: Reduction<T>, T>(
        all: (F::Arguments, F::Returned),
        area: Area,
    ) -> Result<()> {
        let (all, chunks) = (Synced::new(all), area.columns.div_ceil(REDUCED_CHUNK));
        // SAFETY: the caller guarantees the arrays. Each part of the area, and each row's result, is one thread's alone.
        unsafe {
            let deliver = |row, value| all.get().1.write(row, value);
            if chunks == 1 {
                let of_rows = |rows| {
                    reduce_rows::<F, T>(
                        all.get().0,
                        area.part(rows, 0..area.columns),
                        &mut &deliver,
                    )
                };
                return catch_panic(|| {
                    threads::for_each_chunk(area.rows, REDUCED_CHUNK / area.columns, &of_rows)
                });
            }
            let values = Mutex::new(filled_vec(F::Returned::zeros(), area.rows * chunks)?);
            catch_panic(|| {
                threads::for_each_chunk(
                    area.rows * chunks,
                    1,
                    &|Range { start: number, .. }| {
                        let (row, first) = (number / chunks, number % chunks * REDUCED_CHUNK);
                        let part =
                            area.part(row..row + 1, first..area.columns.min(first + REDUCED_CHUNK));
                        reduce_rows::<F, T>(all.get().0, part, &mut |_, value| {
                            lock(&values)[number] = value
                        });
                    },
                );
                for (row, values) in lock(&values).chunks_mut(chunks).enumerate() {
                    deliver(row, pairwise(values, F::combine));
                }
            })
        }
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
