//! What the examples share: the PTX, and the way to a GPU.
#![allow(dead_code, reason = "each example uses a part")]

use anyhow::Result;
use cust::prelude::*;
use vecadd::{Backend, Kernels};

/// What build.rs compiled from kernels/src/lessons.
pub const LESSONS_PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/lessons.ptx"));

/// And from kernels/src/guide.
const GUIDE_PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/guide.ptx"));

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
    open_with(&[((5, 2), LESSONS_PTX)])
}

/// As [`open_backend`], with the guide's kernels.
pub fn open_guide() -> Result<Backend> {
    open_with(&[((5, 2), GUIDE_PTX)])
}

fn open_with(builds: &'static [((u32, u32), &'static str)]) -> Result<Backend> {
    // A project of your own has `vecadd::include_kernels!()` for this.
    // SAFETY: build.rs makes sure that this PTX is what that package's declarations compile to.
    let kernels = unsafe { Kernels::new(("vecadd-kernels", Ok(builds))) };
    let backend = vecadd::open_gpu_or_cpu()?.with_kernels(kernels)?;
    match &backend {
        Backend::Gpu(gpu) => println!("GPU 0: {}", gpu.name()),
        _ => println!("There is no GPU, so the kernels' own code runs on the CPU."),
    }
    Ok(backend)
}

/// Values between -1 and 1.
pub fn wave(len: usize, speed: f32) -> Vec<f32> {
    (0..len).map(|i| (i as f32 * speed).sin()).collect()
}

/// Starts the driver, or exits with 3 and vecadd's diagnosis. Using vecadd is also what links
/// the functions through which cust reaches the driver.
pub fn require_gpu() {
    if let Err(error) = vecadd::gpu_count() {
        eprintln!("error: this example needs a GPU, and {error}");
        std::process::exit(3);
    }
}
