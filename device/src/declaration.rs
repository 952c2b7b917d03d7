//! What the host learns from a kernel's declaration.

use crate::arguments::Arguments;
use crate::layout::hash_on;
use crate::thread::Thread;
use core::fmt;

/// A kernel for elements of `T`, or with `()` one that is not generic. The macros implement it.
///
/// # Safety
/// If `T` is among the [`TYPES`](Self::TYPES), the PTX entry called [`NAME`](Self::NAME) takes
/// [`Arguments`](Self::Arguments), and does what [`run`](Self::run) does.
pub unsafe trait Declaration<T = ()> {
    /// The name of its entry in the PTX.
    const NAME: EntryName;

    /// The element types that have an entry. One that is not generic has the type with no name.
    const TYPES: &'static [&'static str];

    /// Whether it comes from `kernel!`. Any other is vecadd's own code around a function. That waits for the
    /// previous launch before it touches memory, and so may start early.
    const IS_GENERAL: bool = false;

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
    /// The package that declares it. It is no part of the name, but two packages may use one name.
    pub package: &'static str,
    /// What that package's build is made from: a digest, and the lines that `origin!` gives.
    pub origin: (u64, &'static str),
    /// The kernel.
    pub kernel: &'static str,
    /// The element type, if the kernel is generic.
    pub element: &'static str,
    /// The function that an element-wise kernel applies.
    pub function: &'static str,
}

impl EntryName {
    /// A hash of the package and the name, by which a launch finds the entry.
    pub const fn key(&self) -> u64 {
        let mut key = Self::key_of(self.package, self.kernel);
        if !self.element.is_empty() {
            key = hash_on(hash_on(key, "_"), self.element);
        }
        if !self.function.is_empty() {
            key = hash_on(hash_on(key, "_"), self.function);
        }
        key
    }

    /// The [`key`](Self::key) of a name as the PTX has it.
    pub const fn key_of(package: &str, name: &str) -> u64 {
        hash_on(hash_on(hash_on(0xcbf2_9ce4_8422_2325, package), " "), name)
    }
}

/// Whether the kernel has an entry for elements of `T`.
#[cfg(not(target_os = "cuda"))]
pub const fn is_listed<K: Declaration<T>, T>() -> bool {
    let mut types = K::TYPES;
    while let [first, rest @ ..] = types {
        if hash_on(1, first) == hash_on(1, K::NAME.element) {
            return true;
        }
        types = rest;
    }
    false
}

impl fmt::Display for EntryName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kernel)?;
        let mut parts = [self.element, self.function].into_iter().filter(|part| !part.is_empty());
        parts.try_for_each(|part| write!(f, "_{part}"))
    }
}
