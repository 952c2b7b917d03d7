//! Gives a package the PTX of its kernels. This is its whole `build.rs`:
//!
//! ```no_run
//! vecadd_build::compile_kernels("kernels");
//! ```
//!
//! The program then gets them from `vecadd::include_kernels!()`.

mod assemble;
mod build_script;
mod compiler;
mod failure;
mod files;
mod manifest;
mod normalise;
mod outline;
mod progress;
mod ptx_folder;
mod records;
mod rustc;
mod scripts;
mod settings;
mod sources;
mod trait_calls;
mod workarounds;

pub use build_script::compile_kernels;

/// What vecadd itself uses. It changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::build_script::provide_ptx;
    pub use crate::compiler::compile;
    pub use crate::failure::Failure;
    pub use crate::ptx_folder::{load, save};
    pub use crate::rustc::Package;
    pub use crate::scripts::{Scripts, require_supported_system};
    pub use crate::sources::Sources;
    pub use crate::workarounds::work_round;
}
