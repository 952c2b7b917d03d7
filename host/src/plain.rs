//! The whole job in plain cust calls: load, allocate, copy, launch, wait, copy back and verify.
//!
//! The kernel is `plain_add`, in kernels/src/plain.rs. `cargo run` runs this beside the fast path, and
//! docs/tour.md walks through it.

use crate::verifier::{Verification, verify_same_lengths};
use cust::error::{CudaError, CudaResult};
use cust::memory::DeviceSlice;
use cust::prelude::*;
use std::time::{Duration, Instant};

/// Threads in a block.
const BLOCK: u32 = 256;

/// The kernel numbers its threads in 32 bits.
pub const LONGEST: usize = u32::MAX as usize;

/// The kernel, loaded on one GPU. Fields drop in order, and the context must go last.
pub struct PlainAdd {
    stream: Stream,
    module: Module,
    _context: Context,
}

impl PlainAdd {
    /// Opens a GPU, makes it this thread's current one, and loads the kernel.
    ///
    /// # Safety
    /// `ptx` is what kernels/src/plain.rs compiles to.
    pub unsafe fn load(gpu: u32, ptx: &str) -> CudaResult<Self> {
        cust::init(CudaFlags::empty())?;
        let _context = Context::new(Device::get_device(gpu)?)?;
        // 1. Load. The driver compiles the PTX for this GPU.
        let module = Module::from_ptx(ptx, &[])?;
        // A stream is a queue of work, which the GPU does in order.
        let stream = Stream::new(StreamFlags::DEFAULT, None)?;
        Ok(Self { stream, module, _context })
    }

    /// Writes `a + b` to `sum`. It returns what the check found, and the time of steps 3 to 6.
    pub fn run(
        &self,
        a: &[f32],
        b: &[f32],
        sum: &mut [f32],
    ) -> CudaResult<(Verification<f32>, Duration)> {
        // 2. Allocate. Each buffer is freed when it is dropped. The output starts as `sum` is, so a
        // caller who fills that with wrong values will notice an element that the kernel skipped.
        let mut gpu_a = DeviceBuffer::zeroed(a.len())?;
        let mut gpu_b = DeviceBuffer::zeroed(b.len())?;
        let mut gpu_sum = DeviceBuffer::from_slice(sum)?;

        let start = Instant::now();
        self.copy_add_copy(a, b, sum, [&mut gpu_a, &mut gpu_b, &mut gpu_sum])?;
        let time = start.elapsed();

        // 7. Verify. The CPU adds each pair too, and its sum must have the same bits.
        Ok((verify_same_lengths(a, b, sum), time))
    }

    /// The steps that `vecadd bench` times. All six arrays must have one length, from 1 to [`LONGEST`].
    pub fn copy_add_copy(
        &self,
        a: &[f32],
        b: &[f32],
        sum: &mut [f32],
        [gpu_a, gpu_b, gpu_sum]: [&mut DeviceSlice<f32>; 3],
    ) -> CudaResult<()> {
        let len = sum.len();
        if len > LONGEST || [a.len(), b.len(), gpu_a.len(), gpu_b.len(), gpu_sum.len()] != [len; 5]
        {
            return Err(CudaError::InvalidValue);
        }

        // 3. Copy the inputs to the GPU.
        gpu_a.copy_from(a)?;
        gpu_b.copy_from(b)?;

        // 4. Launch, which only queues the kernel. The grid is whole blocks, so its last threads may
        // have no element.
        let (kernel, stream) = (self.module.get_function("plain_add")?, &self.stream);
        let grid = (len as u32).div_ceil(BLOCK);
        // SAFETY: nothing checks a launch's arguments. These are the kernel's, where a slice is a pointer
        // and a length. The three arrays have `len` elements, and are borrowed until the wait below.
        unsafe {
            launch!(kernel<<<grid, BLOCK, 0, stream>>>(
                gpu_a.as_device_ptr(), len,
                gpu_b.as_device_ptr(), len,
                gpu_sum.as_device_ptr()
            ))?;
        }

        // 5. Wait. This is where a fault in the kernel shows.
        stream.synchronize()?;

        // 6. Copy the sums back.
        gpu_sum.copy_to(sum)
    }
}
