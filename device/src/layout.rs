//! How the types that pass between the host and a GPU are laid out. Each build works that out for itself, the PTX
//! carries the GPU's answer, and a launch is refused if the host's is another.

use core::mem::{align_of, size_of};

/// Of one kernel.
pub const MOST_ARGUMENTS: usize = 16;

/// Of one type.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layout {
    pub size: u64,
    /// Of its size and alignment, and of the names and the layouts of all that is in it.
    pub digest: u64,
    #[cfg(not(target_os = "cuda"))]
    pub name: fn() -> &'static str,
}

impl Layout {
    /// Of a `repr(C)` type, before any of its fields.
    pub const fn of<T>() -> Self {
        Self {
            size: size_of::<T>() as u64,
            digest: mix(mix(1, size_of::<T>() as u64), align_of::<T>() as u64),
            #[cfg(not(target_os = "cuda"))]
            name: core::any::type_name::<T>,
        }
    }

    /// With one more mark of what it is, such as a field's name.
    pub const fn named(self, name: &str) -> Self {
        Self { digest: hash_on(self.digest, name), ..self }
    }

    pub const fn holding(self, field: Self) -> Self {
        Self { digest: mix(self.digest, field.digest), ..self }
    }
}

const fn mix(digest: u64, more: u64) -> u64 {
    (digest.rotate_left(23) ^ more).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// One for each argument. An array has that of its elements.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layouts {
    count: usize,
    all: [Layout; MOST_ARGUMENTS],
}

impl Layouts {
    pub const NONE: Self = Self { count: 0, ..Self::of(Layout::of::<()>()) };

    pub const fn of(layout: Layout) -> Self {
        Self { count: 1, all: [layout; MOST_ARGUMENTS] }
    }

    pub const fn then(mut self, later: Self) -> Self {
        assert!(self.count + later.count <= MOST_ARGUMENTS, "a kernel has too many arguments");
        let mut place = 0;
        while place < later.count {
            self.all[self.count + place] = later.all[place];
            place += 1;
        }
        self.count += later.count;
        self
    }

    pub fn as_slice(&self) -> &[Layout] {
        &self.all[..self.count]
    }

    /// Of them all, after `start`.
    pub const fn digest(&self, mut start: u64) -> u64 {
        let mut place = 0;
        while place < self.count {
            start = mix(start, self.all[place].digest);
            place += 1;
        }
        start
    }
}

/// FNV-1a, which unlike a library's hash can be worked out at compile time.
pub const fn hash_on(mut hash: u64, text: &str) -> u64 {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u64).wrapping_mul(0x100_0000_01b3);
        at += 1;
    }
    hash
}
