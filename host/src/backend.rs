//! A GPU or the CPU behind one type, and where a call's work goes.

use crate::base::{DevicePointer, HostPointer, Pointer};
use crate::cpu::{Cpu, Simulator};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::launch::{Kernels, Operands, Operation};
use crate::memory::{DeviceArray, Lent};
use vecadd_device::Plain;

/// A GPU or the CPU, chosen at run time. A program that is written for this runs on both, and gets the same bits.
///
/// On the CPU, a [`DeviceArray`] is host memory, and each call has ended when it returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Backend {
    /// Works on this GPU.
    Gpu(Gpu),
    /// Works on the CPU.
    Cpu(Cpu),
}

impl Backend {
    /// On a GPU, does [`Gpu::with_kernels`]. The CPU runs any kernel as it is, with no PTX.
    pub fn with_kernels(&self, kernels: Kernels) -> Result<Self> {
        match self {
            Self::Gpu(gpu) => gpu.with_kernels(kernels).map(Self::Gpu),
            Self::Cpu(_) => Ok(self.clone()),
        }
    }
}

/// Where a call's work goes. It also says where the call's arrays are: in host memory, except for a queue's.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Cpu,
    Simulator(&'a Simulator),
    Pipeline(&'a Gpu),
    /// With all the arrays that the work uses.
    Queue(&'a Gpu, &'a [Lent<'a>]),
}

/// Whatever takes calls.
pub(crate) trait Handle {
    /// For work on host slices.
    fn target(&self) -> Target<'_>;

    /// For work on these arrays.
    #[inline]
    fn target_for<'a>(&'a self, arrays: &'a [Lent<'a>]) -> Result<Target<'a>> {
        match self.gpu() {
            Some(gpu) => Ok(Target::Queue(gpu, arrays)),
            None => {
                arrays.iter().try_for_each(|array| array.require_in(None)).map(|()| Target::Cpu)
            }
        }
    }

    #[inline]
    fn gpu(&self) -> Option<&Gpu> {
        if let Target::Pipeline(gpu) = self.target() { Some(gpu) } else { None }
    }

    /// An array that the caller then fills with work on this handle.
    fn new_output<T: Plain>(&self, len: usize) -> Result<DeviceArray<T>> {
        let Some(gpu) = self.gpu() else { return DeviceArray::on_host(len) };
        DeviceArray::allocate(gpu.shared(), len, gpu.compresses, Some(gpu.queue().timeline()))
    }
}

impl Handle for Gpu {
    #[inline]
    fn target(&self) -> Target<'_> {
        Target::Pipeline(self)
    }
}

impl Handle for Cpu {
    fn target(&self) -> Target<'_> {
        Target::Cpu
    }
}

impl Handle for Simulator {
    fn target(&self) -> Target<'_> {
        Target::Simulator(self)
    }
}

impl Handle for Backend {
    #[inline]
    fn target(&self) -> Target<'_> {
        match self {
            Self::Gpu(gpu) => gpu.target(),
            Self::Cpu(cpu) => cpu.target(),
        }
    }
}

impl Target<'_> {
    /// Does the work or queues it. It has stopped using host memory when it returns or unwinds.
    ///
    /// # Safety
    /// The operands are the operation's, are where this target has its arrays, and are valid unless a queue's overlap.
    #[inline(always)]
    pub unsafe fn run(
        self,
        operation: &dyn Operation,
        operands: Operands<DevicePointer>,
    ) -> Result<()> {
        let on_host = || operands.moved(|_, start| HostPointer::at(start.address()));
        // SAFETY: the caller guarantees the operands.
        unsafe {
            match self {
                Self::Cpu => Cpu::run(operation, on_host()),
                Self::Simulator(simulator) => simulator.run(operation, operands),
                Self::Pipeline(gpu) => gpu.run_in_pipeline(operation, on_host()),
                Self::Queue(gpu, arrays) => gpu.queue_operation(operation, operands, arrays),
            }
        }
    }
}
