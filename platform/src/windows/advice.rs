//! The fixes that name this system's own tools and files.

/// Ends a sentence by saying where the driver reports a GPU that has hung, faulted or gone.
#[macro_export]
macro_rules! with_system_log {
    ($start:literal) => {
        concat!($start, "look for nvlddmkm in Event Viewer's System log")
    };
}

/// For a machine with no driver, after the advice to install one.
pub const DRIVER_IS_ABSENT: &str =
    "only the system folder is searched, which is where the driver puts it";
/// For a driver's library that cannot be loaded, or lacks a function.
pub const DRIVER_IS_DAMAGED: &str = "reinstall the driver";
/// For a driver that fails to start, and does not say why.
pub const DRIVER_DOES_NOT_START: &str =
    "check that nvidia-smi works, and restart Windows if the driver is new";
/// For an allocation that fails.
pub const NEEDS_MEMORY: &str = "free some memory, or enlarge the paging file";
/// For a driver that finds no GPU.
pub const DRIVER_FINDS_NO_GPU: &str =
    "check that nvidia-smi -L lists one, and that Device Manager shows it as working";
