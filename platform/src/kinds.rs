//! The answers that both systems give.

/// Why a shared library was not loaded.
#[derive(Clone, Debug)]
pub enum LoadFailure {
    /// There is no such file.
    Absent,
    /// There is one, and this is what the system says is wrong with it.
    Damaged(String),
}

/// What an open file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// It has a length, and can be read at any place.
    Regular,
    /// A pipe or a socket.
    Pipe,
    /// A terminal, a disk, or the like. It may have no end.
    Device,
}
