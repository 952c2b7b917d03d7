//! Turns the driver's codes into what is wrong with the machine, and the fix.

use super::codes::*;
use super::result::{CallResult, FailedCall};
use super::{library, ownership};
use crate::error::{Error, ErrorKind, Result};
use std::fmt::Display;
use vecadd_platform::{advice, with_system_log};

const KERNEL_LOG: &str = with_system_log!("read nvidia-smi -q, and ");

/// The kind, the cause and the fix, for the codes that say enough by themselves.
fn explain(code: u32) -> Option<(ErrorKind, &'static str, &'static str)> {
    use ErrorKind::*;
    Some(match code {
        OUT_OF_MEMORY => {
            (OutOfMemory, "the GPU is out of memory", "nvidia-smi shows what is using it")
        }
        CALL_REQUIRES_NEWER_DRIVER => {
            (DriverTooOld, "the driver is too old for this call", "install a newer NVIDIA driver")
        }
        DEVICE_NOT_LICENSED => (
            BrokenDriver,
            "the virtual GPU has no licence",
            "look at the licence in nvidia-smi -q, and at the service nvidia-gridd",
        ),
        JIT_COMPILATION_DISABLED => (
            BrokenDriver,
            "the driver's PTX compiler has been turned off",
            "unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT",
        ),
        CONTAINED => (
            Driver,
            "the GPU contained an error, which is a bad access to another GPU's memory, or a hardware fault",
            KERNEL_LOG,
        ),
        MPS_CONNECTION_FAILED..=MPS_SERVER_NOT_READY => (
            BrokenDriver,
            "the server of the Multi-Process Service (MPS) cannot be reached, or is not ready",
            "check that nvidia-cuda-mps-control runs, and that CUDA_MPS_PIPE_DIRECTORY is its folder",
        ),
        MPS_MAX_CLIENTS_REACHED | MPS_MAX_CONNECTIONS_REACHED => (
            GpuBusy,
            "the Multi-Process Service (MPS) has no room for another client",
            "wait for one of its clients to end",
        ),
        MPS_CLIENT_TERMINATED => (
            Driver,
            "the server of the Multi-Process Service (MPS) ended this client",
            "see the server's log for the reason, and run this again",
        ),
        UNSUPPORTED_PTX_VERSION => {
            (DriverTooOld, "the driver is too old for this PTX", "install a newer NVIDIA driver")
        }
        DEVICE_UNAVAILABLE | CONTEXT_ALREADY_IN_USE => (
            GpuBusy,
            "the GPU is busy or unavailable: in exclusive mode it serves one process at a time",
            "wait for the process that nvidia-smi shows, choose another GPU, or have nvidia-smi -c DEFAULT run",
        ),
        ECC_UNCORRECTABLE => (
            Ecc,
            "the GPU's memory had an error that could not be corrected",
            "take the GPU out of service and read nvidia-smi -q -d ECC; replace it if this recurs after a reset",
        ),
        JIT_COMPILER_NOT_FOUND => (
            BrokenDriver,
            "the driver's PTX compiler is missing",
            "install libnvidia-ptxjitcompiler, which is part of the driver",
        ),
        ILLEGAL_ADDRESS | ASSERT | HARDWARE_STACK_ERROR..=LAUNCH_FAILED => (
            KernelFault,
            "a kernel faulted, which the driver reports at the next wait",
            with_system_log!(
                "if the kernel is yours, this may be a panic in it: run it on the CPU for the message, or under compute-sanitizer\n\
             if it is vecadd's own, "
            ),
        ),
        LAUNCH_OUT_OF_RESOURCES => (
            InvalidLaunch,
            "the kernel needs too many registers for this block",
            "use a smaller block",
        ),
        LAUNCH_TIMEOUT => (
            Driver,
            "the display's watchdog stopped a kernel that ran too long",
            "use a larger grid, less data, or a GPU with no display",
        ),
        SYSTEM_NOT_READY => (
            BrokenDriver,
            "the system is not ready for CUDA",
            "on a machine with NVSwitch, start nvidia-fabricmanager",
        ),
        SYSTEM_DRIVER_MISMATCH => (
            DriverMismatch,
            "the driver's library and its kernel module are of different versions",
            "reboot after a driver upgrade; in a container, remove the image's own libcuda",
        ),
        COMPAT_NOT_SUPPORTED_ON_DEVICE => (
            DriverMismatch,
            "the driver's library is a forward-compatibility one, which this GPU does not support",
            "take the cuda-compat folder off the library path, or upgrade the host's driver",
        ),
        STREAM_CAPTURE_UNSUPPORTED..=STREAM_CAPTURE_WRONG_THREAD => (
            Capturing,
            "the driver refused this because a CUDA graph is being captured",
            "do it before the capture begins, or after it has ended",
        ),
        _ => return None,
    })
}

/// Why the driver shows no GPU.
pub fn no_gpu() -> Error {
    let (cause, fix) = match std::env::var_os("CUDA_VISIBLE_DEVICES") {
        Some(list) if list.is_empty() => (
            "CUDA_VISIBLE_DEVICES is empty, which hides them all".into(),
            "unset it, or have the scheduler give this job a GPU",
        ),
        Some(list) => (
            format!("CUDA_VISIBLE_DEVICES={list:?} is not a list of this machine's GPUs"),
            "unset it, or give numbers or UUIDs that nvidia-smi -L shows, each once",
        ),
        None => ("the driver found none".into(), advice::DRIVER_FINDS_NO_GPU),
    };
    Error::new(ErrorKind::NoGpu, format!("no GPU is visible: {cause}")).note(fix)
}

impl FailedCall {
    /// Adds the call, its code and its place in the source to an error.
    pub fn attach_to(self, error: Error) -> Error {
        error.note(self.to_string()).with_cuda_code(self.code)
    }

    /// The error for a failure while `doing` something, such as "copying to the GPU".
    #[cold]
    pub fn during(self, doing: &dyn Display) -> Error {
        if let Err(forked) = ownership::require_same_process() {
            return forked;
        }
        let (kind, cause, fix) =
            explain(self.code).unwrap_or((ErrorKind::Driver, "the driver failed", KERNEL_LOG));
        self.attach_to(Error::new(kind, format!("{doing}: {cause}")).note(fix))
    }
}

/// The error for a failure to start the driver.
pub fn of_start(failure: FailedCall) -> Error {
    let broken =
        |fix| Error::new(ErrorKind::BrokenDriver, "the driver could not be started").note(fix);
    failure.attach_to(match failure.code {
        STUB_LIBRARY => library::stub_error(library::path()),
        NO_DEVICE | INVALID_DEVICE => no_gpu(),
        NOT_INITIALIZED => broken(
            "it cannot be in the forked child of a process that has used CUDA; otherwise, check that nvidia-smi works",
        ),
        code if code != OUT_OF_MEMORY && explain(code).is_some() => {
            return failure.during(&"starting the driver");
        }
        _ => broken(advice::DRIVER_DOES_NOT_START),
    })
}

pub trait During<T> {
    /// See [`FailedCall::during`].
    fn during(self, doing: impl Display) -> Result<T>;
}

impl<T> During<T> for CallResult<T> {
    fn during(self, doing: impl Display) -> Result<T> {
        self.map_err(|failure| failure.during(&doing))
    }
}
