//! What only the package `vecadd` has the files for.

use vecadd_host::probe::LoadPlain;
use vecadd_host::{Gpu, Result};

pub struct Embedded {
    /// Opens a GPU with the library's PTX.
    pub open_gpu: fn(usize) -> Result<Gpu>,
    pub load_plain: LoadPlain,
    pub starter: Starter,
}

/// Each file's name in a new project, and its text.
pub type Files = &'static [(&'static str, &'static str)];

/// The parts of what `vecadd new` writes.
pub struct Starter {
    pub project: Files,
    /// The source of `kernels/src/lib.rs`.
    pub kernels: &'static str,
    pub for_nvvm: Files,
    pub for_rustc: Files,
    pub operator: Files,
}
