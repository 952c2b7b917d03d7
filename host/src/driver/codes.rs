//! The driver's result codes that we act on, and those that cust can be given.

pub const SUCCESS: u32 = 0;
pub const OUT_OF_MEMORY: u32 = 2;
pub const NOT_INITIALIZED: u32 = 3;
pub const STUB_LIBRARY: u32 = 34;
pub const INVALID_IMAGE: u32 = 200;
pub const NO_BINARY_FOR_GPU: u32 = 209;
pub const INVALID_PTX: u32 = 218;
pub const UNSUPPORTED_PTX_VERSION: u32 = 222;
pub const SYMBOL_NOT_FOUND: u32 = 302;
pub const NOT_FOUND: u32 = 500;
pub const NOT_READY: u32 = 600;
pub const UNKNOWN: u32 = 999;

/// Whether cust's `CUresult`, a Rust enum from CUDA 11.4, has this value. Any other value in it
/// would be undefined behaviour.
pub fn is_known_to_cust(code: u32) -> bool {
    matches!(
        code,
        0..=8 | 34 | 100..=102 | 200..=202 | 205..=224 | 300..=304 | 400 | 401 | 500 | 600
            | 700..=705 | 708..=720 | 800..=809 | 900..=911 | UNKNOWN
    )
}

/// Whether a wait's code means that the context has faulted or is gone, so that it runs nothing
/// more. A live stream's handle turns invalid (400) only when other code resets the context.
pub fn is_fatal(code: u32) -> bool {
    matches!(code, 4 | 214 | 226 | 400 | 700 | 702 | 709 | 710 | 714..=719 | 810)
}

/// Whether the driver refused a call because a graph is being captured.
pub fn is_about_a_capture(code: u32) -> bool {
    (900..=908).contains(&code)
}
