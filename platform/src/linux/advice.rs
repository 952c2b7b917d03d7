//! The fixes that name this system's own tools and files.

/// Ends a sentence by saying where the driver reports a GPU that has hung, faulted or gone.
#[macro_export]
macro_rules! with_system_log {
    ($start:literal) => {
        concat!($start, "look for Xid lines in dmesg")
    };
}

/// For a machine with no driver, after the advice to install one.
pub const DRIVER_IS_ABSENT: &str = "in a container, pass the GPU in: docker run --gpus all, or a limit of nvidia.com/gpu in Kubernetes";
/// For a driver's library that cannot be loaded, or lacks a function.
pub const DRIVER_IS_DAMAGED: &str = "reinstall the driver, or take this copy off LD_LIBRARY_PATH";
/// For a driver that fails to start, and does not say why.
pub const DRIVER_DOES_NOT_START: &str =
    "check that nvidia-smi works, that nvidia_uvm is loaded, and that ulimit -v is unlimited";
/// For an allocation that fails.
pub const NEEDS_MEMORY: &str = "raise the limit that ulimit -v shows, or free some memory";
/// For a driver that finds no GPU.
pub const DRIVER_FINDS_NO_GPU: &str = "check that nvidia-smi -L lists one and that /dev/nvidia* can be opened; in a container, pass the GPU in";
