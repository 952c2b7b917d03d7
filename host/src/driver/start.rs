//! Starts the driver, and checks that it will do.

use super::result::call;
use super::{diagnosis, functions, library, ownership};
use crate::error::{Error, ErrorKind, Result};

/// CUDA 11.8, the first to read our PTX.
const OLDEST_VERSION: (u32, u32) = (11, 8);

/// Starts the driver, if it has not been, and returns the CUDA version that it supports.
pub fn start() -> Result<(u32, u32)> {
    ownership::require_same_process()?;
    // In this order, a stub or an old driver is named as that, and not for what it lacks.
    library::require(&["cuInit", "cuDriverGetVersion"])?;
    call(|| cust::init(cust::CudaFlags::empty())).map_err(diagnosis::of_start)?;
    ownership::claim();
    let version = call(cust::CudaApiVersion::get).map_err(diagnosis::of_start)?;
    let (major, minor) = (version.major().unsigned_abs(), version.minor().unsigned_abs());
    if (major, minor) < OLDEST_VERSION {
        let message = format!("the driver supports CUDA {major}.{minor}, and vecadd needs 11.8");
        let fix = "install NVIDIA's driver 520 or newer, or on Jetson, JetPack 6";
        return Err(Error::new(ErrorKind::DriverTooOld, message).note(fix));
    }
    library::require(functions::REQUIRED)?;
    Ok((major, minor))
}
