//! What the host learns from a kernel's declaration.

use crate::arguments::Arguments;
use crate::thread::Thread;
use core::fmt;

/// A kernel for elements of `T`, or with `()` one that is not generic. The macros implement it.
///
/// # Safety
/// The PTX entry called [`NAME`](Self::NAME) takes [`Arguments`](Self::Arguments), and does what
/// [`run`](Self::run) does.
pub unsafe trait Declaration<T = ()> {
    /// The name of its entry in the PTX.
    const NAME: EntryName;

    /// Whether it waits for the previous launch before it touches memory, and so may start early.
    const MAY_OVERLAP: bool = false;

    /// What a launch passes.
    type Arguments: Arguments;

    /// Does the work of one thread.
    ///
    /// # Safety
    /// The arguments and the launch meet the conditions that the kernel's documentation states.
    unsafe fn run(thread: Thread, arguments: Self::Arguments);
}

/// An entry's name, such as `tuned_f32_add`: these parts joined, leaving out the empty ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryName {
    /// The kernel.
    pub kernel: &'static str,
    /// The element type, if the kernel is generic.
    pub element: &'static str,
    /// The function that an element-wise kernel applies.
    pub function: &'static str,
}

impl EntryName {
    /// A number by which a name is found quickly. It ignores underscores, so a whole name and its
    /// parts give the same one.
    pub const fn key_of(parts: &[&str]) -> u64 {
        let (mut key, mut part) = (0u64, 0);
        while part < parts.len() {
            let (bytes, mut at) = (parts[part].as_bytes(), 0);
            while at < bytes.len() {
                if bytes[at] != b'_' {
                    key = key.wrapping_mul(131).wrapping_add(bytes[at] as u64);
                }
                at += 1;
            }
            part += 1;
        }
        key
    }

    /// Whether this is how the name is written.
    pub fn is(&self, text: &str) -> bool {
        let mut parts = [self.element, self.function].into_iter().filter(|part| !part.is_empty());
        let rest = text.strip_prefix(self.kernel);
        rest.and_then(|rest| {
            parts.try_fold(rest, |rest, part| rest.strip_prefix('_')?.strip_prefix(part))
        }) == Some("")
    }
}

impl fmt::Display for EntryName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kernel)?;
        let mut parts = [self.element, self.function].into_iter().filter(|part| !part.is_empty());
        parts.try_for_each(|part| write!(f, "_{part}"))
    }
}
