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

/// Aligned as a shared array's type may need.
#[repr(C, align(16))]
pub struct Aligned<T>(T);

/// A shared array is a `static`, which cannot have a generic type. So there is one for each size, and only one is kept.
#[doc(hidden)]
#[macro_export]
macro_rules! room_for {
    ($element:ty, $len:expr) => {
        $crate::room_for!(
            $element, $len;
            1 2 4 8 12 16 20 24 28 32 36 40 44 48 52 56 60 64 68 72 76 80 84 88 92 96 100 104 108 112 116 120 124 128 132 136 140
            144 148 152 156 160 164 168 172 176 180 184 188 192 196 200 204 208 212 216 220 224 228 232 236 240 244 248
        )
    };
    ($element:ty, $len:expr; $($size:literal)*) => {
        match $crate::Shared::<$element>::ROOM {
            $($size => $crate::compiler::shared_array![$crate::compiler::Aligned<[u8; $size * $len]>; 1].cast::<u8>(),)*
            _ => ::core::ptr::null_mut(),
        }
    };
}
