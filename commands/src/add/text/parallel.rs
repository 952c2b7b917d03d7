//! Parses a table's chunks on all cores, within the memory that is free.

use super::chunks::Chunk;
use super::location::SkippedLines;
use super::rows::{ParsedChunk, RowParser};
use crate::shared::{Task, bad_input, host_memory, units};
use anyhow::Result;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use vecadd_host::base::for_each_chunk;

/// Left free for the add itself.
const RESERVE_BYTES: u128 = 16 << 20;

/// The error is that of the first chunk that has one. Those after it are not started.
pub fn parse_chunks<'a>(
    parser: &RowParser<'a>,
    chunks: &[Chunk<'a>],
    budget: &MemoryBudget,
    task: &dyn Task,
) -> Result<Vec<(ParsedChunk, SkippedLines<'a>)>> {
    let parse = |chunk: Chunk<'a>| {
        // A value takes at least a digit and a separator, and may be stored as a complex number.
        let most = chunk.text.len().div_ceil(2) * size_of::<[f64; 2]>();
        budget.take(most)?;
        let (mut parsed, comments) = parser.parse(chunk)?;
        budget.used.fetch_sub(most, Relaxed);
        budget.take(parsed.shrink_to_fit())?;
        Ok((parsed, comments))
    };
    let results = Vec::from_iter(chunks.iter().map(|_| OnceLock::new()));
    let (done, first_failed) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
    for_each_chunk(chunks.len(), 1, &|indices| {
        for index in indices.filter(|&index| index < first_failed.load(Relaxed)) {
            if results[index].get_or_init(|| parse(chunks[index])).is_err() {
                first_failed.fetch_min(index, Relaxed);
            }
            task.reach(done.fetch_add(1, Relaxed) as u64);
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// The bytes that one file's numbers may take.
pub struct MemoryBudget<'a> {
    file_name: &'a str,
    limit: usize,
    used: AtomicUsize,
}

impl<'a> MemoryBudget<'a> {
    pub fn new(file_name: &'a str) -> Self {
        let free = host_memory::available();
        Self { file_name, limit: (free - RESERVE_BYTES.min(free / 2)) as usize, used: 0.into() }
    }

    pub fn take(&self, bytes: usize) -> Result<()> {
        if self.used.fetch_add(bytes, Relaxed) + bytes <= self.limit {
            return Ok(());
        }
        Err(bad_input!(
            "{} is too large: its numbers need more than the {} of memory that is free\n  save it as .npy, which has no limit",
            self.file_name,
            units::bytes(self.limit as u128)
        ))
    }
}
