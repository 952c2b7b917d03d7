//! What the examples share: the PTX, and the way to a GPU.
#![allow(dead_code, reason = "each example uses a part")]

use anyhow::Result;
use cust::prelude::*;
use vecadd::Gpu;

/// What build.rs compiled from kernels/src/lessons.
pub const LESSONS_PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/lessons.ptx"));

/// The lessons' kernels on GPU 0, for plain cust calls. Fields drop in order, and the context must
/// go last.
pub struct CustGpu {
    pub stream: Stream,
    pub module: Module,
    pub device: Device,
    _context: Context,
}

impl CustGpu {
    pub fn open() -> Result<Self> {
        require_gpu();
        let device = Device::get_device(0)?;
        let _context = Context::new(device)?;
        println!("GPU 0: {}", device.name()?);
        let (module, stream) =
            (Module::from_ptx(LESSONS_PTX, &[])?, Stream::new(StreamFlags::DEFAULT, None)?);
        Ok(Self { stream, module, device, _context })
    }
}

/// The lessons' kernels on GPU 0, for typed launches. `None`, after saying so, with no GPU.
pub fn gpu_if_any() -> Result<Option<Gpu>> {
    // SAFETY: build.rs makes sure that this PTX is what the lessons' declarations compile to.
    match unsafe { vecadd::open_gpu_with_ptx(0, LESSONS_PTX) } {
        Err(absence) if absence.is_gpu_absent() => {
            println!("No GPU is used: the kernel's own code runs on the CPU, because {absence}");
            Ok(None)
        }
        gpu => Ok(Some(gpu.inspect(|gpu| println!("GPU 0: {}", gpu.name()))?)),
    }
}

/// Starts the driver, or exits with 3 and vecadd's diagnosis. Using vecadd is also what links
/// the functions through which cust reaches the driver.
pub fn require_gpu() {
    if let Err(error) = vecadd::gpu_count() {
        eprintln!("error: this example needs a GPU, and {error}");
        std::process::exit(3);
    }
}
