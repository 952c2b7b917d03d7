//! What a kernel gains from sm_90. For older targets, and on the CPU, each of these is a plain
//! load or nothing at all.
//!
//! **Overlapped launches** (programmatic dependent launch): a kernel's blocks take their places,
//! and fetch their inputs into the L2, while the kernel before it ends.
//!
//! **Held inputs**: inputs are loaded as the last to be evicted from the L2. docs/performance.md
//! has what that gains and what it costs.

/// Whether this build has these instructions.
pub const IS_AVAILABLE: bool = cfg!(all(target_os = "cuda", feature = "sm_90"));

macro_rules! on_hopper {
    ($($instruction:tt)*) => {
        #[cfg(all(target_os = "cuda", feature = "sm_90"))]
        // SAFETY: these instructions only schedule work or advise the cache. None changes memory.
        unsafe {
            core::arch::asm!($($instruction)*)
        }
    };
}

/// When a launch lets the blocks of the next one take any places that are free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u16)]
pub enum Handover {
    /// When it has ended.
    #[default]
    AtEnd,
    /// When the launch before it has ended. Other code's kernels count on that, to read older results early.
    AfterWait,
    /// When it starts. The next launch must then read nothing before its own wait, as ours never do.
    AtOnce,
}

impl Handover {
    /// Returns when the previous launch has ended and its writes can be seen. Every load and store
    /// must come after it.
    #[inline(always)]
    pub fn await_previous_launch(self, meanwhile: impl FnOnce()) {
        if self == Self::AtOnce {
            on_hopper!("griddepcontrol.launch_dependents;");
        }
        meanwhile();
        on_hopper!("griddepcontrol.wait;");
        if self == Self::AfterWait {
            on_hopper!("griddepcontrol.launch_dependents;");
        }
    }
}

/// Fetches into the L2. It may come before the wait: all writes pass through the L2, so that cannot
/// hold a stale value.
#[inline(always)]
pub fn prefetch<T>(_place: *const T) {
    on_hopper!("prefetch.global.L2 [{}];", in(reg64) _place);
}

/// Loads 16 bytes, and asks the L2 to evict them last.
///
/// # Safety
/// They are readable, and aligned to 16 bytes.
#[inline(always)]
pub unsafe fn load_and_hold(words: *const [u64; 2]) -> [u64; 2] {
    #[cfg(all(target_os = "cuda", feature = "sm_90"))]
    // SAFETY: the instruction reads the 16 bytes that the caller vouches for, and nothing else.
    unsafe {
        let (low, high): (u64, u64);
        core::arch::asm!(
            "{{ .reg .b64 policy;",
            "createpolicy.fractional.L2::evict_last.b64 policy, 1.0;",
            "ld.global.L2::cache_hint.v2.b64 {{{}, {}}}, [{}], policy; }}",
            out(reg64) low, out(reg64) high, in(reg64) words,
        );
        [low, high]
    }
    #[cfg(not(all(target_os = "cuda", feature = "sm_90")))]
    // SAFETY: the caller guarantees that the words are readable.
    unsafe {
        *words
    }
}
