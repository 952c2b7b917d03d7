//! The driver's result codes that we act on, and those that cust can be given.
//!
//! The names are those of `cuda.h`, without `CUDA_ERROR_`.

pub const SUCCESS: u32 = 0;
pub const OUT_OF_MEMORY: u32 = 2;
pub const NOT_INITIALIZED: u32 = 3;
pub const DEINITIALIZED: u32 = 4;
pub const STUB_LIBRARY: u32 = 34;
pub const CALL_REQUIRES_NEWER_DRIVER: u32 = 36;
pub const DEVICE_UNAVAILABLE: u32 = 46;
pub const NO_DEVICE: u32 = 100;
pub const INVALID_DEVICE: u32 = 101;
pub const DEVICE_NOT_LICENSED: u32 = 102;
pub const INVALID_IMAGE: u32 = 200;
pub const NO_BINARY_FOR_GPU: u32 = 209;
pub const ECC_UNCORRECTABLE: u32 = 214;
pub const CONTEXT_ALREADY_IN_USE: u32 = 216;
pub const INVALID_PTX: u32 = 218;
pub const JIT_COMPILER_NOT_FOUND: u32 = 221;
pub const UNSUPPORTED_PTX_VERSION: u32 = 222;
pub const JIT_COMPILATION_DISABLED: u32 = 223;
pub const CONTAINED: u32 = 226;
pub const SHARED_OBJECT_SYMBOL_NOT_FOUND: u32 = 302;
pub const INVALID_HANDLE: u32 = 400;
pub const NOT_FOUND: u32 = 500;
pub const NOT_READY: u32 = 600;
pub const ILLEGAL_ADDRESS: u32 = 700;
pub const LAUNCH_OUT_OF_RESOURCES: u32 = 701;
pub const LAUNCH_TIMEOUT: u32 = 702;
pub const CONTEXT_IS_DESTROYED: u32 = 709;
pub const ASSERT: u32 = 710;
pub const HARDWARE_STACK_ERROR: u32 = 714;
pub const LAUNCH_FAILED: u32 = 719;
pub const SYSTEM_NOT_READY: u32 = 802;
pub const SYSTEM_DRIVER_MISMATCH: u32 = 803;
pub const COMPAT_NOT_SUPPORTED_ON_DEVICE: u32 = 804;
pub const MPS_CONNECTION_FAILED: u32 = 805;
pub const MPS_SERVER_NOT_READY: u32 = 807;
pub const MPS_MAX_CLIENTS_REACHED: u32 = 808;
pub const MPS_MAX_CONNECTIONS_REACHED: u32 = 809;
pub const MPS_CLIENT_TERMINATED: u32 = 810;
pub const STREAM_CAPTURE_UNSUPPORTED: u32 = 900;
pub const STREAM_CAPTURE_WRONG_THREAD: u32 = 908;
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
/// more. A live stream's handle turns invalid only when other code resets the context.
pub fn is_fatal(code: u32) -> bool {
    matches!(
        code,
        DEINITIALIZED
            | ECC_UNCORRECTABLE
            | CONTAINED
            | INVALID_HANDLE
            | ILLEGAL_ADDRESS
            | LAUNCH_TIMEOUT
            | CONTEXT_IS_DESTROYED
            | ASSERT
            | HARDWARE_STACK_ERROR..=LAUNCH_FAILED | MPS_CLIENT_TERMINATED
    )
}

/// Whether the driver refused a call because a graph is being captured.
pub fn is_about_a_capture(code: u32) -> bool {
    (STREAM_CAPTURE_UNSUPPORTED..=STREAM_CAPTURE_WRONG_THREAD).contains(&code)
}
