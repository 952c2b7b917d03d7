//! What only rustc_codegen_nvvm needs.

pub mod scripts;
pub mod trait_calls;
