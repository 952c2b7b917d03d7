//! The guide's kernels.

use crate::with_gpu;
use anyhow::Result;
use std::ffi::{CStr, c_char};
use std::sync::OnceLock;
use vecadd::{Geometry, Gpu, Kernels};
use vecadd_kernels::guide::adam::{Step, adam, choose, to_bf16};
use vecadd_kernels::guide::reduce::{argmax, maximum, sum};
use vecadd_kernels::guide::{histogram, matmul, softmax, stencil::diffuse};

const BUILDS: &[((u32, u32), &str)] = &[((5, 2), include_str!("../../../ptx/guide.ptx"))];
const STEP: Step = Step { rate: 1e-3, decay: [0.9, 0.999], epsilon: 1e-8 };

/// Launches to time. The same struct is in guide.cu and guide.py.
#[repr(C)]
pub struct Job {
    name: *const c_char,
    /// The launches take these sets of arrays in turn.
    pub arrays: [[u64; 4]; 3],
    pub len: usize,
    /// Of a matrix's rows, or a general kernel's blocks.
    pub size: usize,
    pub repeats: usize,
}

impl Job {
    /// # Safety
    /// The name is a C string.
    pub unsafe fn name(&self) -> Result<&str> {
        // SAFETY: the caller guarantees it.
        Ok(unsafe { CStr::from_ptr(self.name) }.to_str()?)
    }
}

/// With `VECADD_PEER_PTX`, the kernels come from that file, which either compiler has made of the guide for sm_90.
pub fn load(gpu: &Gpu) -> Result<Gpu> {
    let builds = match std::env::var_os("VECADD_PEER_PTX") {
        Some(path) => &*vec![((9, 0), &*std::fs::read_to_string(path)?.leak())].leak(),
        None => BUILDS,
    };
    // SAFETY: this is what the guide's declarations compile to.
    Ok(gpu.with_kernels(unsafe { Kernels::new(("vecadd-kernels", Ok(builds))) })?)
}

pub fn with_guide(time: impl FnOnce(&Gpu) -> Result<f64>) -> f64 {
    static LOADED: OnceLock<Gpu> = OnceLock::new();
    with_gpu(f64::NAN, |gpu| match LOADED.get() {
        Some(loaded) => time(loaded),
        None => time(load(gpu).map(|loaded| LOADED.get_or_init(|| loaded))?),
    })
}

/// Seconds for `repeats` launches, after one more.
///
/// # Safety
/// The arrays are on GPU 0 and are those that guide.py makes for this name, and nothing else is using them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_guide(job: &Job) -> f64 {
    // SAFETY: the caller guarantees the name and the arrays, and the timer waits for the work.
    with_guide(|gpu| unsafe {
        let name = job.name()?;
        launch(gpu, name, job, 0)?;
        Ok(gpu
            .time(|| (1..=job.repeats).try_for_each(|n| launch(gpu, name, job, n)))?
            .as_secs_f64())
    })
}

/// # Safety
/// As for [`vecadd_guide`].
unsafe fn launch(
    gpu: &Gpu,
    name: &str,
    &Job { arrays, len, size, .. }: &Job,
    turn: usize,
) -> vecadd::Result<()> {
    let ([a, b, c, d], queue) = (arrays[turn % arrays.len()], gpu.queue());
    // SAFETY: the caller guarantees the arrays, and each general kernel is given the shape that it asks for.
    unsafe {
        let (read, write) =
            (|start| queue.view::<f32>(start, len), |start| queue.view_mut::<f32>(start, len));
        match name {
            "to_bf16" => gpu.transform_arrays_into(
                to_bf16,
                read(a)?,
                queue.view_mut::<vecadd::bf16>(b, len)?,
            ),
            "where" => gpu.transform_arrays_into(
                choose,
                (queue.view::<bool>(a, len)?, read(b)?, read(c)?),
                write(d)?,
            ),
            "adam" => gpu.transform_arrays(adam, (write(a)?, write(b)?, write(c)?, read(d)?, STEP)),
            "stencil" => gpu.transform_arrays_into(diffuse, (read(a)?, 0.25), write(b)?),
            "sum" => gpu.reduce_arrays_into(sum, read(a)?, queue.view_mut(b, 1)?),
            "maximum" => gpu.reduce_arrays_into(maximum, read(a)?, queue.view_mut(b, 1)?),
            "argmax" => gpu.reduce_arrays_into(argmax, read(a)?, queue.view_mut(b, 1)?),
            "histogram" => {
                let arguments =
                    (queue.view::<u32>(a, len)?, queue.view_mut::<u32>(b, histogram::BINS)?);
                gpu.launch_on_arrays(
                    histogram::histogram,
                    Geometry::line(size as u32, histogram::BINS as u32),
                    arguments,
                )
            }
            "matmul" => {
                let (tiles, tile) = ((size / matmul::TILE) as u32, matmul::TILE as u32);
                let geometry = Geometry::new([tiles, tiles, 1], [tile, tile, 1]);
                gpu.launch_on_arrays(
                    matmul::matmul,
                    geometry,
                    (read(a)?, read(b)?, write(c)?, size),
                )
            }
            _ => {
                let geometry =
                    Geometry::line((len / size) as u32, softmax::BLOCK).with_shared_bytes(4 * size);
                gpu.launch_on_arrays(softmax::softmax, geometry, (read(a)?, write(b)?, size as u32))
            }
        }
    }
}
