//! Runs a loop with the widest instructions that the processor has.

use super::instructions::{Baseline, Instructions, Loop};
#[cfg(target_arch = "x86_64")]
use super::x86::{avx2, avx512};

#[derive(Clone, Copy, Debug)]
pub enum Set {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    Baseline,
}

impl Set {
    /// Those that the processor has, widest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        let sets = [
            #[cfg(target_arch = "x86_64")]
            avx512::is_supported().then_some(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::is_supported().then_some(Self::Avx2),
            Some(Self::Baseline),
        ];
        sets.into_iter().flatten()
    }

    pub fn widest() -> Self {
        Self::supported().next().unwrap_or(Self::Baseline)
    }

    /// # Safety
    /// The processor has this set, and the memory that the loop was made for is still valid.
    pub unsafe fn run<L: Loop>(self, work: L) -> L::Output {
        // SAFETY: the caller guarantees both the set and the memory.
        unsafe {
            match self {
                #[cfg(target_arch = "x86_64")]
                Self::Avx512 => avx512::run(work),
                #[cfg(target_arch = "x86_64")]
                Self::Avx2 => avx2::run(work),
                Self::Baseline => run_baseline(work),
            }
        }
    }
}

/// Inlined, its arrays would be on the stack beneath those of any other set.
#[inline(never)]
unsafe fn run_baseline<L: Loop>(work: L) -> L::Output {
    // SAFETY: every processor has this set, and the caller guarantees the memory.
    unsafe { work.run::<Baseline>() }
}

/// The name of the instruction set that the CPU path uses here.
pub fn instruction_set() -> &'static str {
    match Set::widest() {
        #[cfg(target_arch = "x86_64")]
        Set::Avx512 => "AVX-512",
        #[cfg(target_arch = "x86_64")]
        Set::Avx2 => "AVX2",
        Set::Baseline => "baseline",
    }
}

/// Runs `work`, which must be `#[inline(always)]`, as the compiler would build it for this processor.
pub fn built_for_this_processor(work: impl FnOnce()) {
    struct Closure<F>(F);

    impl<F: FnOnce()> Loop for Closure<F> {
        type Output = ();

        #[inline(always)]
        unsafe fn run<I: Instructions>(self) {
            (self.0)()
        }
    }

    // SAFETY: the processor has its widest set, and a closure holds on to what it borrows.
    unsafe { Set::widest().run(Closure(work)) }
}
