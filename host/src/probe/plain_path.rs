//! Runs the plain add on an open GPU, with the library's errors and beside its arrays.

use crate::driver::{Owned, on_device};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::memory::DeviceViewMut;
use crate::plain::PlainAdd;
use crate::verifier::Verification;
use std::time::Duration;

const DOING: &str = "running the plain add";

/// Loads the plain add. Its PTX is in the binary, which therefore supplies this.
pub type LoadPlain = fn(&Gpu) -> Result<PlainPath>;

/// A [`PlainAdd`] that leaves the thread's current context alone.
pub struct PlainPath(Owned<PlainAdd>);

impl PlainPath {
    /// Loads the plain kernel on this GPU.
    ///
    /// # Safety
    /// `ptx` is what kernels/src/plain.rs compiles to.
    pub unsafe fn load(gpu: &Gpu, ptx: &str) -> Result<Self> {
        // SAFETY: the caller guarantees the PTX.
        let load = || unsafe { PlainAdd::load(gpu.ordinal() as u32, ptx) };
        Owned::by_cust(&gpu.shared().context, DOING, load).map(Self)
    }

    /// As [`PlainAdd::run`].
    pub fn run(
        &self,
        a: &[f32],
        b: &[f32],
        sum: &mut [f32],
    ) -> Result<(Verification<f32>, Duration)> {
        self.0.with(DOING, |plain| plain.run(a, b, sum))
    }

    /// As [`PlainAdd::copy_add_copy`], in three views of this GPU.
    pub fn copy_add_copy(
        &self,
        a: &[f32],
        b: &[f32],
        sum: &mut [f32],
        views: [DeviceViewMut<f32>; 3],
    ) -> Result<()> {
        views.iter().try_for_each(|view| view.lent().wait())?;
        // SAFETY: the views are exclusive, their other users have ended, and they outlive the slices.
        let mut slices =
            views.each_ref().map(|view| unsafe { on_device(view.as_view().start(), view.len()) });
        self.0.with(DOING, |plain| plain.copy_add_copy(a, b, sum, slices.each_mut()))
    }
}
