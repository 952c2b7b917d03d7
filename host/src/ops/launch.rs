//! Runs a kernel that `kernel!` declared.

use super::operands::{copy_back, require_listed, with_copies};
use crate::backend::{Backend, Handle, Target};
use crate::cpu::Cpu;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::launch::{BoundLaunch, has_work};
use crate::memory::{DeviceViewMut, InArrays, IntoArguments};
use duplicate::duplicate_item;
use vecadd_device::cpu::Entry;
use vecadd_device::{Declaration, Extent, Geometry};

#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend])]
impl Each {
    /// Queues a kernel that `kernel!` declared. The arguments are a tuple, with a `&DeviceArray` or a
    /// view for each `Input`, a mutable one for each `Output`, and a value for each other parameter.
    ///
    /// # Safety
    /// The launch meets the conditions that the kernel's documentation states.
    pub unsafe fn launch_on_arrays<'a, K: Declaration<T>, T>(
        &'a self,
        _kernel: K,
        geometry: Geometry,
        arguments: impl IntoArguments<K::Arguments, InArrays<'a>>,
    ) -> Result<()> {
        let mut call = InArrays::default();
        let arguments = arguments.into_arguments(&mut call);
        // SAFETY: the target has all the arrays, and the caller guarantees the kernel's conditions.
        unsafe { run::<K, T>(self.target_for(&call.0)?, geometry, arguments) }
    }
}

/// # Safety
/// The arrays are borrowed, and are where the target has its arrays. The launch meets the kernel's conditions.
pub(super) unsafe fn run<K: Declaration<T>, T>(
    target: Target,
    geometry: Geometry,
    arguments: K::Arguments,
) -> Result<()> {
    require_listed::<K, T>()?;
    let bind = |arguments| {
        BoundLaunch::of_shape::<K, T>(const { &Entry::of::<K, T>() }, geometry, arguments)
    };
    // SAFETY: the caller guarantees the arrays and the conditions. `escape_overflow` is made for such a handler. A copy
    // is as long as its slice, and is read once the kernel has ended.
    unsafe {
        match target {
            Target::Cpu | Target::Simulator(_) => {
                vecadd_platform::overflow::catch_with(vecadd_device::cpu::escape_overflow);
                if has_work(geometry, None)? { bind(arguments).run_on_cpu() } else { Ok(()) }
            }
            Target::Pipeline(gpu) | Target::Queue(gpu, _)
                if !has_work(geometry, Some(gpu.shared().info()))? =>
            {
                Ok(())
            }
            Target::Queue(gpu, arrays) => gpu.queue_launch(&bind(arguments), arrays),
            Target::Pipeline(gpu) => {
                gpu.queue().stream().require_waitable()?;
                let all = |array: Extent| Some(0..array.len);
                let (moved, mut copies) = with_copies(gpu, arguments, all)?;
                let arrays =
                    Vec::from_iter(copies.iter_mut().map(|copy| DeviceViewMut::from(copy).lent()));
                gpu.queue_launch(&bind(moved), &arrays)?;
                gpu.queue().synchronize()?;
                copy_back(gpu, arguments, &copies, all)
            }
        }
    }
}
