//! The library's one error type.

use std::fmt;

pub(crate) const CHECK_THE_PTX: &str = "check it with ptxas";

/// The result of a call into vecadd.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The NVIDIA driver's library is not installed.
    NoDriver,
    /// The CUDA toolkit's stub was found in place of the driver.
    StubDriver,
    /// The driver shows no GPU.
    NoGpu,
    /// There are GPUs, but none has this number.
    NoSuchGpu,
    /// The driver's library is there, but cannot be loaded or started, or lacks a function.
    BrokenDriver,
    /// The driver's library and its kernel module are of different versions.
    DriverMismatch,
    /// The driver is too old for the PTX.
    DriverTooOld,
    /// The GPU is too old for the PTX.
    GpuTooOld,
    /// Another process holds the GPU, or all of its memory.
    GpuBusy,
    /// There is too little device, pinned or host memory.
    OutOfMemory,
    /// The GPU's memory had an error that it could not correct.
    Ecc,
    /// A kernel faulted or panicked. If that was on a GPU, it cannot be used again in this process.
    KernelFault,
    /// The driver failed in another way; see [`Error::cuda_code`].
    Driver,
    /// The PTX does not compile, lacks a kernel for this type, or has it with other parameters.
    InvalidPtx,
    /// The launch configuration is beyond the GPU's limits, or does not suit the arrays.
    InvalidLaunch,
    /// Arrays that must have the same length do not.
    LengthMismatch,
    /// A range does not lie within its array.
    OutOfRange,
    /// An array, a queue or a stream is on another GPU, or a pointer is not in this one's memory.
    WrongGpu,
    /// A pointer is not aligned for its type, or an output overlaps an input.
    InvalidPointer,
    /// The call cannot be made while a CUDA graph is being captured.
    Capturing,
    /// This process is a forked child of one that had started CUDA, so it cannot use a GPU.
    Forked,
    /// The kernels were edited after their PTX was made, and there was no toolchain to recompile them.
    StalePtx,
}

/// A failure. It displays as what happened, then on indented lines the driver's part in it and
/// what to do next. The wording may change; match on [`kind`](Self::kind).
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    notes: Vec<String>,
    cuda_code: Option<u32>,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The `CUresult` as the driver returned it, if a driver call failed.
    pub fn cuda_code(&self) -> Option<u32> {
        self.0.cuda_code
    }

    /// Whether this machine has no GPU to offer, as opposed to one that fails.
    pub fn is_gpu_absent(&self) -> bool {
        use ErrorKind::{NoDriver, NoGpu, StubDriver};
        matches!(self.kind(), NoDriver | StubDriver | NoGpu)
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            notes: Vec::new(),
            cuda_code: None,
        }))
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// For PTX that is known to be good, a refusal is the driver's fault.
    pub(crate) fn with_ptx_blameless(mut self) -> Self {
        if self.kind() == ErrorKind::InvalidPtx {
            self.0.kind = ErrorKind::BrokenDriver;
            self.0.notes.retain(|note| note != CHECK_THE_PTX);
            return self.note("this is vecadd's own PTX, so the driver's compiler is at fault: reinstall or upgrade the driver");
        }
        self
    }

    pub(crate) fn with_cuda_code(mut self, code: u32) -> Self {
        self.0.cuda_code = Some(code);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        let mut lines = self.0.notes.iter().flat_map(|note| note.lines());
        lines.try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// This is what `unwrap`, and a `main` or a test that returns the error, show to people.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

/// Checks that the named arrays are of one length, and returns it.
pub(crate) fn same_length<'a>(
    arrays: impl IntoIterator<Item = (&'a str, usize), IntoIter: Clone>,
) -> Result<usize> {
    let arrays = arrays.into_iter();
    let len = arrays.clone().next().map_or(0, |(_, len)| len);
    if arrays.clone().all(|(_, other)| other == len) {
        return Ok(len);
    }
    let lengths: Vec<_> = arrays.map(|(name, len)| format!("{name} has {len}")).collect();
    let message = format!("the lengths differ: {}", lengths.join(", "));
    Err(Error::new(ErrorKind::LengthMismatch, message))
}

/// The size of `len` elements, if an allocation can be that large.
pub(crate) fn byte_size<T>(len: usize) -> Result<usize> {
    let layout = std::alloc::Layout::array::<T>(len).map_err(|_| {
        let size = size_of::<T>();
        let message = format!("{len} elements of {size} bytes are more than can be addressed");
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    Ok(layout.size())
}
