//! rustc_codegen_nvvm, whose library cuda_std has all that is needed.

pub use cuda_std::{intrinsics, kernel, shared_array, thread};

#[doc(hidden)]
#[macro_export]
macro_rules! entry {
    ($name:expr, $parameters:tt $body:block) => {
        #[$crate::compiler::kernel]
        #[export_name = $name]
        #[allow(improper_ctypes_definitions, unused_attributes, unused_unsafe)]
        unsafe fn entry $parameters $body
    };
}
