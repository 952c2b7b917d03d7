//! What the examples share: the PTX, and the way to a GPU.
#![allow(dead_code, reason = "each example uses a part")]

use anyhow::Result;
use cust::prelude::*;
use vecadd::{Backend, Kernels};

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
        let (module, stream) =
            (Module::from_ptx(LESSONS_PTX, &[])?, Stream::new(StreamFlags::DEFAULT, None)?);
        Ok(Self { stream, module, device, _context })
    }
}

/// GPU 0 with the lessons' kernels, for typed launches. With no GPU it says so, and gives the CPU.
pub fn open_backend() -> Result<Backend> {
    // A project of your own has `vecadd::include_kernels!()` for this.
    // SAFETY: build.rs makes sure that this PTX is what the lessons' declarations compile to.
    let lessons = unsafe { Kernels::new(("vecadd-kernels", Ok(&[((5, 2), LESSONS_PTX)]))) };
    let backend = vecadd::open_gpu_or_cpu()?.with_kernels(lessons)?;
    match &backend {
        Backend::Gpu(gpu) => println!("GPU 0: {}", gpu.name()),
        _ => println!("There is no GPU, so the kernels' own code runs on the CPU."),
    }
    Ok(backend)
}

/// Starts the driver, or exits with 3 and vecadd's diagnosis. Using vecadd is also what links
/// the functions through which cust reaches the driver.
pub fn require_gpu() {
    if let Err(error) = vecadd::gpu_count() {
        eprintln!("error: this example needs a GPU, and {error}");
        std::process::exit(3);
    }
}
