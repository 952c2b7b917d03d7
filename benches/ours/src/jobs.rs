//! Whole jobs, in the safe forms, and the general kernels that two of them are held against.

use crate::guide::{Job, load, with_guide};
use crate::with_gpu;
use anyhow::{Result, bail};
use std::time::Instant;
use vecadd::{DeviceView, DeviceViewMut, Geometry, Gpu, Plain};
use vecadd_kernels::guide::bodies::{TILE, pull, pull_in_tiles, pull_of_all};
use vecadd_kernels::guide::conjugate_gradients::{forces, relieve, turn};
use vecadd_kernels::guide::monte_carlo::{count_hits, hits};
use vecadd_kernels::guide::reduce::{moments, sum};

const SEED: [u32; 2] = [2026, 12];

/// Seconds for the driver to compile and load the guide's kernels.
#[unsafe(no_mangle)]
pub extern "C" fn vecadd_load() -> f64 {
    with_gpu(f64::NAN, |gpu| {
        let start = Instant::now();
        load(gpu).map(|_loaded| start.elapsed().as_secs_f64())
    })
}

/// Seconds for `repeats` turns of a job, after one more.
///
/// # Safety
/// The arrays are on GPU 0 and are those that jobs.py makes for this name, and nothing else is using them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vecadd_job(job: &Job) -> f64 {
    // SAFETY: the caller guarantees the job.
    with_guide(|gpu| unsafe { time(gpu, job) })
}

/// A job's arrays. Each is viewed once, and the timer waits for the work on it.
struct Arrays<'a>(&'a Gpu, &'a Job);

impl<'a> Arrays<'a> {
    /// # Safety
    /// The set has such an array at this place.
    unsafe fn write<T: Plain>(
        &self,
        set: usize,
        place: usize,
        len: usize,
    ) -> vecadd::Result<DeviceViewMut<'a, T>> {
        // SAFETY: the caller guarantees the array.
        unsafe { self.0.queue().view_mut(self.1.arrays[set][place], len) }
    }

    /// The first array of each set.
    ///
    /// # Safety
    /// They have the job's length, and this type.
    unsafe fn inputs<T: Plain>(&self) -> vecadd::Result<Vec<DeviceView<'a, T>>> {
        // SAFETY: the caller guarantees the arrays.
        self.1.arrays.iter().map(|set| unsafe { self.0.queue().view(set[0], self.1.len) }).collect()
    }
}

/// # Safety
/// As for [`vecadd_job`].
unsafe fn time(gpu: &Gpu, job @ &Job { len, size, repeats, .. }: &Job) -> Result<f64> {
    let arrays = Arrays(gpu, job);
    let timed = |work: &mut dyn FnMut(usize) -> vecadd::Result<()>| {
        work(0)?;
        Ok(gpu.time(|| (1..=repeats).try_for_each(|n| work(n % job.arrays.len())))?.as_secs_f64())
    };
    // SAFETY: the caller guarantees the arrays, and each general kernel is given the shape that it asks for.
    unsafe {
        match job.name()? {
            "rows" => {
                let (matrices, mut sums) =
                    (arrays.inputs::<f32>()?, arrays.write(0, 1, len / size)?);
                timed(&mut |set| {
                    gpu.reduce_array_rows_into(sum, [len / size, size], matrices[set], &mut sums)
                })
            }
            name @ ("pull" | "pull_of_all" | "pull_in_tiles") => {
                let (bodies, mut pulls) = (arrays.inputs()?[0], arrays.write(0, 1, len)?);
                timed(&mut |_| match name {
                    "pull" => gpu.reduce_array_rows_into(pull, [len, len], bodies, &mut pulls),
                    "pull_of_all" => {
                        gpu.transform_arrays_into(pull_of_all, (bodies, bodies), &mut pulls)
                    }
                    _ => gpu.launch_on_arrays(
                        pull_in_tiles,
                        Geometry::covering(len, TILE as u32),
                        (bodies, &mut pulls),
                    ),
                })
            }
            "moments" => {
                let (values, (mut total, mut squares)) =
                    (arrays.inputs::<f32>()?, arrays.write(0, 1, 2)?.split_at(1)?);
                timed(&mut |set| {
                    gpu.reduce_arrays_into(moments, values[set], (&mut total, &mut squares))
                })
            }
            name @ ("hits" | "count_hits") => {
                let mut total = arrays.write(0, 0, 1)?;
                timed(&mut |_| match name {
                    "hits" => gpu.reduce_arrays_into(hits, (0..len, SEED), &mut total),
                    _ => gpu.launch_on_arrays(
                        count_hits,
                        Geometry::line(size as u32, 256),
                        (len, SEED, &mut total),
                    ),
                })
            }
            "gradients" => {
                let [x, r, p, q] = [0, 1, 2, 3].map(|place| arrays.write::<f64>(0, place, len));
                let (mut x, mut r, mut p, mut q) = (x?, r?, p?, q?);
                let (mut square, mut work) =
                    (gpu.dot_arrays(r.as_view(), r.as_view())?, gpu.zeros(1)?);
                timed(&mut |_| {
                    gpu.reduce_arrays_into(forces, (&mut q, p.as_view(), size as u32), &mut work)?;
                    let relieved =
                        gpu.reduce_arrays(relieve, (&mut r, q.as_view(), &work, square))?;
                    let (next, distance) = relieved.unwrap_or_default();
                    let kept = next / std::mem::replace(&mut square, next);
                    gpu.transform_arrays(turn, (&mut x, &mut p, r.as_view(), distance, kept))
                })
            }
            "accumulate" => {
                let (step, mut total) = (arrays.inputs::<f32>()?[0], arrays.write(0, 1, len)?);
                let mut add = |_| gpu.add_arrays_in_place(&mut total, step);
                add(0)?;
                Ok(gpu.time(|| gpu.repeat(repeats, add))?.as_secs_f64())
            }
            "dot" => {
                let (a, b, mut dot) = (arrays.inputs::<f32>()?[0], arrays.write(0, 1, len)?, 0.0);
                let seconds =
                    timed(&mut |_| gpu.dot_arrays(a, b.as_view()).map(|found| dot = found));
                Ok(arrays.write(0, 2, 1)?.upload_from(&[dot])?).and(seconds)
            }
            other => bail!("there is no job {other}"),
        }
    }
}
