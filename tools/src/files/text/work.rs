//! Reads a table's parts on all cores, in one type, and within the memory that is free.

use super::body::{Part, map_on_all_cores};
use super::piece::{Holding, Piece};
use super::place::Skipped;
use super::rows::{Reader, Stop, most_words};
use crate::problem::bad_input;
use crate::progress::Task;
use crate::{host_memory, units};
use anyhow::Result;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

/// Left free for the add itself.
const RESERVE: u128 = 16 << 20;

type Read<'a> = (Piece, Skipped<'a>);

/// Also says which integer, if any, made floats of a table that has only integers.
pub fn read_pieces<'a>(
    reader: &Reader<'a>,
    parts: &[Part<'a>],
    task: &dyn Task,
) -> Result<(Vec<Read<'a>>, Option<String>)> {
    let free = host_memory::available();
    let room = (free - RESERVE.min(free / 2)) as usize;
    let (widest, taken, done) = Default::default();
    let work =
        Work { reader, parts, task, widest, room, taken, done, first_fault: usize::MAX.into() };
    let mut read = work.read(&Vec::from_iter(0..parts.len()))?;
    let too_wide = first_too_wide(&read);
    let holding = work.widen(if too_wide.is_some() { Holding::Floats } else { Holding::Integers });
    let narrow =
        Vec::from_iter((0..parts.len()).filter(|&number| read[number].0.holding < holding));
    for &number in &narrow {
        work.taken.fetch_sub(std::mem::take(&mut read[number].0).shrink(), Relaxed);
    }
    for (&number, again) in narrow.iter().zip(work.read(&narrow)?) {
        read[number] = again;
    }
    Ok((read, too_wide))
}

struct Work<'a, 'b> {
    reader: &'b Reader<'a>,
    parts: &'b [Part<'a>],
    task: &'b dyn Task,
    /// The type that the parts so far need. Later ones start with it.
    widest: Mutex<Holding>,
    /// Bytes of memory.
    room: usize,
    taken: AtomicUsize,
    done: AtomicUsize,
    first_fault: AtomicUsize,
}

impl<'a> Work<'a, '_> {
    fn widen(&self, holding: Holding) -> Holding {
        let mut widest = self.widest.lock().unwrap_or_else(PoisonError::into_inner);
        *widest = holding.max(*widest);
        *widest
    }

    /// The error is that of the first part that has one. Those after it are not started.
    fn read(&self, numbers: &[usize]) -> Result<Vec<Read<'a>>> {
        let read = map_on_all_cores(numbers.len(), |turn| {
            let read = (turn < self.first_fault.load(Relaxed))
                .then(|| self.read_one(self.parts[numbers[turn]]))?;
            self.task.reach(self.done.fetch_add(1, Relaxed) as u64);
            Some(read.inspect_err(|_| _ = self.first_fault.fetch_min(turn, Relaxed)))
        });
        read.into_iter().flatten().collect()
    }

    fn read_one(&self, part: Part<'a>) -> Result<Read<'a>> {
        let mut holding = Holding::Integers;
        loop {
            holding = self.widen(holding);
            let most = most_words(part, holding) * size_of::<u64>();
            if self.taken.fetch_add(most, Relaxed) + most > self.room {
                return Err(bad_input!(
                    "{} is too large: its numbers need more than the {} of memory that is free\n  save it as .npy, which has no limit",
                    self.reader.grid.name,
                    units::bytes(self.room as u128)
                ));
            }
            let mut read = self.reader.read(part, holding);
            self.taken.fetch_add(read.as_mut().map_or(0, |(piece, _)| piece.shrink()), Relaxed);
            self.taken.fetch_sub(most, Relaxed);
            match read {
                Ok(read) => return Ok(read),
                Err(Stop::Needs(wider)) => holding = wider,
                Err(Stop::Fault(error)) => return Err(error),
            }
        }
    }
}

/// Where there are only integers, says which one no 64-bit type holds with the others.
fn first_too_wide(read: &[Read]) -> Option<String> {
    let mut pieces = read.iter().map(|(piece, _)| piece);
    let has_negative = pieces.clone().any(|piece| piece.has_negative);
    let is_integers = pieces.clone().all(|piece| piece.holding == Holding::Integers);
    let place = pieces.find_map(|piece| {
        piece.first_too_wide.as_ref().or(piece.first_unsigned.as_ref().filter(|_| has_negative))
    })?;
    is_integers.then(|| format!("{place} does not fit a 64-bit integer with the others"))
}
