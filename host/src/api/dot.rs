//! The dot product, on a GPU and on the CPU, with the same bits on both.

use super::gpu::Gpu;
use crate::arrays::{DeviceView, DeviceViewMut};
use crate::base::{
    Dtype, Error, ErrorKind, Float, Number, Pointer, Result, lock, same_length, threads, zeroed_vec,
};
use crate::cpu::{pairwise_sum, sum_of_products};
use crate::launch::BoundLaunch;
use crate::work::Cpu;
use bytemuck::cast_slice;
use std::sync::Mutex;
use vecadd_device::reduction::BLOCK;
use vecadd_device::{Geometry, Input, Output, Real};
use vecadd_kernels::dot::{TILE_BYTES, dot, total};

/// Elements that one CPU thread takes at a time. As a power of two, it does not change the order.
const CHUNK: usize = 1 << 16;

/// Each round's sums start on a multiple of this many elements, so that they are read in packs.
const ALIGNMENT: usize = 32;

impl Cpu {
    /// The dot product: the sum of `a[i] * b[i]`, or 0 if the slices are empty.
    ///
    /// Each product is rounded. Neighbouring products are then added in pairs, then neighbouring
    /// sums in pairs, and so on, with an odd last one carried on unchanged. That order depends only
    /// on the length. So the bits are the same with any number of threads, at any alignment, and in
    /// [`Gpu::dot_arrays`] on any GPU, except that any NaN may stand for any other.
    ///
    /// ```
    /// assert_eq!(vecadd::Cpu::new().dot(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0])?, 32.0);
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    pub fn dot<T: Float>(&self, a: &[T], b: &[T]) -> Result<T> {
        same_length([("a", a.len()), ("b", b.len())])?;
        let bits = match T::DTYPE {
            Dtype::F32 => dot_of_f32(cast_slice(a), cast_slice(b))?.bits(),
            _ => dot_of_f64(cast_slice(a), cast_slice(b))?.bits(),
        };
        Ok(T::from_low_bits(bits))
    }
}

// These two are not generic, so that users' crates need not compile the loops again.
fn dot_of_f32(a: &[f32], b: &[f32]) -> Result<f32> {
    dot_on_all_cores(a, b)
}

fn dot_of_f64(a: &[f64], b: &[f64]) -> Result<f64> {
    dot_on_all_cores(a, b)
}

fn dot_on_all_cores<T: Float + Real>(a: &[T], b: &[T]) -> Result<T> {
    if a.len() <= CHUNK {
        return Ok(if a.is_empty() { T::default() } else { sum_of_products(a, b) });
    }
    let sums = Mutex::new(zeroed_vec(a.len().div_ceil(CHUNK))?);
    threads::for_each_chunk(a.len(), CHUNK, &|chunk| {
        let sum = sum_of_products(&a[chunk.clone()], &b[chunk.clone()]);
        lock(&sums)[chunk.start / CHUNK] = sum;
    });
    Ok(pairwise_sum(&mut lock(&sums)))
}

impl Gpu {
    /// The dot product of two device arrays, with the bits of [`Cpu::dot`]. It waits for the result.
    ///
    /// ```no_run
    /// let gpu = vecadd::open_gpu(0)?;
    /// let values = gpu.upload(&[3.0f32, 4.0])?;
    /// assert_eq!(gpu.dot_arrays(&values, &values)?, 25.0);
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    pub fn dot_arrays<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
    ) -> Result<T> {
        let (a, b, mut result) = (a.into(), b.into(), [T::default()]);
        self.queue().stream().require_waitable()?;
        self.queue().scratch.lend(
            self.shared(),
            ALIGNMENT + room_for_sums::<T>(a.len()),
            |room| {
                let (mut front, sums) = room.split_at(ALIGNMENT)?;
                self.queue_dot(a, b, sums, front.view_mut(..1)?)?;
                front.as_view().view(..1)?.download_into(&mut result)
            },
        )?;
        Ok(result[0])
    }

    /// Queues the dot product into `out`, which has one element.
    ///
    /// The queue keeps memory for the partial sums: about a thousandth of the longest input that
    /// it has had, and at least 8 KiB.
    pub fn dot_arrays_into<'a, T: Float>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        let (a, b, out) = (a.into(), b.into(), out.into());
        if out.len() != 1 {
            let message = format!("a dot product is one element, and the output has {}", out.len());
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        let room = room_for_sums::<T>(a.len());
        self.queue().scratch.lend(self.shared(), room, |sums| self.queue_dot(a, b, sums, out))
    }

    fn queue_dot<T: Float>(
        &self,
        a: DeviceView<T>,
        b: DeviceView<T>,
        sums: DeviceViewMut<T>,
        out: DeviceViewMut<T>,
    ) -> Result<()> {
        let len = same_length([("a", a.len()), ("b", b.len())])?;
        let arrays = &[a.operand(), b.operand(), sums.operand(), out.operand()];
        if len == 0 {
            // SAFETY: the output is one element, which `submit` makes outlive the zeroing.
            return self.queue().submit(arrays, None, &mut |stream| unsafe {
                stream.queue_zeroing(out.as_view().start(), size_of::<T>())
            });
        }
        let launches = match T::DTYPE {
            Dtype::F32 => rounds::<f32, T>(a, b, sums.as_view(), out.as_view()),
            _ => rounds::<f64, T>(a, b, sums.as_view(), out.as_view()),
        };
        // SAFETY: the launches have the kernels' shape, and each writes its own part of `sums`, which
        // has room for them all, or the output.
        unsafe { self.queue_launches(&launches, arrays) }
    }
}

/// How many sums each round leaves, down to the last one's 1.
fn tile_counts<T>(len: usize) -> impl Iterator<Item = usize> {
    let tiles = |len: usize| len.div_ceil(TILE_BYTES / size_of::<T>());
    std::iter::successors(Some(tiles(len)), move |&count| (count > 1).then(|| tiles(count)))
}

fn room_for_sums<T>(len: usize) -> usize {
    tile_counts::<T>(len).map(|count| count.next_multiple_of(ALIGNMENT)).sum()
}

/// The launches of a dot product that is not empty. `S` is `T`, as the kernels know it.
fn rounds<S: Real, T: Float>(
    a: DeviceView<T>,
    b: DeviceView<T>,
    sums: DeviceView<T>,
    out: DeviceView<T>,
) -> Vec<BoundLaunch> {
    let (mut free, mut previous) = (sums.start(), None);
    let round = |count: usize| {
        let (to, geometry) = (
            if count == 1 { out.start() } else { free },
            Geometry::line(count as u32, BLOCK as u32),
        );
        free = free.offset(count.next_multiple_of(ALIGNMENT) * size_of::<T>());
        // SAFETY: each range lies within one of the views, which the launch keeps alive.
        unsafe {
            let sums = Output::<S>::new(to.for_kernel(), count);
            let [a, b] = [a, b].map(|view| Input::new(view.start().for_kernel(), view.len()));
            match previous.replace(Input::new(to.for_kernel(), count)) {
                None => BoundLaunch::new::<dot, S>(geometry, (a, b, sums)),
                Some(values) => BoundLaunch::new::<total, S>(geometry, (values, sums)),
            }
        }
    };
    tile_counts::<T>(a.len()).map(round).collect()
}
