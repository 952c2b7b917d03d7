//! Shuffles and votes among the 32 threads of a warp.

use crate::plain::{map_words, Numbers};
use crate::thread::Thread;

/// A **warp** is 32 neighbouring threads of a block, which a GPU runs together. Each is a **lane** of it.
///
/// A shuffle passes a number, a [`Plain`](trait@crate::Plain) struct or a tuple between lanes, with no memory and no barrier.
/// Every lane of the warp must reach the same call of a shuffle or a vote, as for [a barrier](Self::sync_block). If a
/// block's last warp is short, no lane may read from one that is missing. A run on the CPU checks both.
impl Thread {
    /// Lanes in a warp.
    pub const WARP: u32 = 32;

    /// The thread's place in its warp.
    #[inline(always)]
    pub fn lane(&self) -> u32 {
        self.place_in_block() % Self::WARP
    }

    /// The `value` of another lane, counted modulo 32: CUDA C++'s `__shfl_sync`.
    ///
    /// # Safety
    /// Every lane of the warp reaches this call, and the lane that is read exists.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn shuffle<T: Numbers>(&self, value: T, lane: u32) -> T {
        #[cfg(target_os = "cuda")]
        // SAFETY: the caller guarantees that the whole warp is here.
        return map_words(value, |word| unsafe { shuffle(!0, word, lane, Self::WARP - 1) });
        #[cfg(not(target_os = "cuda"))]
        {
            let call = core::panic::Location::caller();
            map_words(value, |word| crate::cpu::block::shuffle(word, lane % Self::WARP, call))
        }
    }

    /// The `value` of the lane whose number differs in the bits of `mask`: CUDA C++'s `__shfl_xor_sync`.
    ///
    /// # Safety
    /// As for [`shuffle`](Self::shuffle).
    #[inline(always)]
    #[track_caller]
    pub unsafe fn shuffle_xor<T: Numbers>(&self, value: T, mask: u32) -> T {
        // SAFETY: the caller guarantees the same conditions.
        unsafe { self.shuffle(value, self.lane() ^ mask) }
    }

    /// The `value` of the lane that is `distance` lower, or with none its own: CUDA C++'s `__shfl_up_sync`.
    ///
    /// # Safety
    /// As for [`shuffle`](Self::shuffle).
    #[inline(always)]
    #[track_caller]
    pub unsafe fn shuffle_up<T: Numbers>(&self, value: T, distance: u32) -> T {
        // SAFETY: the caller guarantees the same conditions.
        unsafe { self.shuffle(value, self.lane().checked_sub(distance).unwrap_or(self.lane())) }
    }

    /// The `value` of the lane that is `distance` higher, or past lane 31 its own: CUDA C++'s `__shfl_down_sync`.
    ///
    /// # Safety
    /// As for [`shuffle`](Self::shuffle).
    #[inline(always)]
    #[track_caller]
    pub unsafe fn shuffle_down<T: Numbers>(&self, value: T, distance: u32) -> T {
        let step = if distance < Self::WARP - self.lane() { distance } else { 0 };
        // SAFETY: the caller guarantees the same conditions.
        unsafe { self.shuffle(value, self.lane() + step) }
    }

    /// A bit for each lane that votes `true`, with lane 0's lowest: CUDA C++'s `__ballot_sync`.
    ///
    /// # Safety
    /// Every lane of the warp reaches this call.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn ballot(&self, vote: bool) -> u32 {
        #[cfg(target_os = "cuda")]
        // SAFETY: the caller guarantees that the whole warp is here.
        return unsafe { ballot(!0, vote) };
        #[cfg(not(target_os = "cuda"))]
        crate::cpu::block::ballot(vote)
    }

    /// Whether any lane votes `true`: CUDA C++'s `__any_sync`.
    ///
    /// # Safety
    /// As for [`ballot`](Self::ballot).
    #[inline(always)]
    #[track_caller]
    pub unsafe fn warp_any(&self, vote: bool) -> bool {
        // SAFETY: the caller guarantees the same condition.
        unsafe { self.ballot(vote) != 0 }
    }

    /// Whether all lanes vote `true`: CUDA C++'s `__all_sync`.
    ///
    /// # Safety
    /// As for [`ballot`](Self::ballot).
    #[inline(always)]
    #[track_caller]
    pub unsafe fn warp_all(&self, vote: bool) -> bool {
        // SAFETY: the caller guarantees the same condition.
        unsafe { self.ballot(!vote) == 0 }
    }
}

// Not inline PTX, which the optimiser would be free to copy into two branches.
#[cfg(target_os = "cuda")]
extern "C" {
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    fn shuffle(lanes: u32, bits: u32, from: u32, last: u32) -> u32;
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    fn ballot(lanes: u32, vote: bool) -> u32;
}
