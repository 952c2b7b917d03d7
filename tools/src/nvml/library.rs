//! Loads and starts the library.

use nvml_wrapper::Nvml;
use nvml_wrapper::error::NvmlError;
use serde::{Deserialize, Serialize};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

pub const FILE: &str = "libnvidia-ml.so.1";
const PATIENCE: Duration = Duration::from_secs(10);

/// On a sick machine this may never return, so the gate calls it in a process that it can kill.
pub fn start() -> Result<&'static Nvml, String> {
    static STARTED: LazyLock<Result<Nvml, String>> = LazyLock::new(|| {
        Nvml::builder().lib_path(FILE.as_ref()).init().map_err(|error| match error {
            NvmlError::LibloadingError(_) => format!("NVML ({FILE}) cannot be loaded"),
            error => format!("NVML does not start: {error}"),
        })
    });
    STARTED.as_ref().map_err(String::clone)
}

/// For a command that only adds NVML's figures to its own, and goes on without them if it hangs.
pub fn start_in_time() -> Option<&'static Nvml> {
    static STARTED: LazyLock<Option<&Nvml>> = LazyLock::new(|| {
        let (sender, started) = mpsc::channel();
        std::thread::Builder::new().spawn(move || sender.send(start().ok())).ok()?;
        started.recv_timeout(PATIENCE).ok()?
    });
    *STARTED
}

/// What NVML says of the whole machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub driver_version: Option<String>,
    /// NVML's numbers for the GPUs that have fallen off the bus. CUDA just leaves those out.
    pub lost: Vec<u32>,
}

pub fn survey(nvml: &Nvml) -> Survey {
    let is_lost = |&index: &u32| matches!(nvml.device_by_index(index), Err(NvmlError::GpuLost));
    Survey {
        driver_version: nvml.sys_driver_version().ok(),
        lost: (0..nvml.device_count().unwrap_or(0)).filter(is_lost).collect(),
    }
}

/// Why a value could not be read.
pub fn reason(error: &NvmlError) -> String {
    match error {
        NvmlError::NotSupported | NvmlError::InvalidArg => {
            "NVML does not report this for the card".into()
        }
        NvmlError::FailedToLoadSymbol(_) | NvmlError::FunctionNotFound => {
            "the driver's NVML lacks this".into()
        }
        error => format!("NVML failed: {error}"),
    }
}
