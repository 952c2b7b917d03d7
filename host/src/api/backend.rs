//! A GPU or the CPU, behind one type.

use super::gpu::Gpu;
use crate::base::{HostPointer, Result};
use crate::launch::{BoundLaunch, Kernels, Operands};
use crate::work::{Adder, Cpu, Engine, Operation};

/// A GPU or the CPU, chosen at run time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Backend {
    /// Adds on this GPU.
    Gpu(Gpu),
    /// Adds on the CPU.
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

    fn engine(&self) -> &dyn Engine {
        match self {
            Self::Gpu(gpu) => gpu,
            Self::Cpu(cpu) => cpu,
        }
    }
}

impl Adder for Backend {}

impl Engine for Backend {
    unsafe fn run(&self, operation: &dyn Operation, operands: Operands<HostPointer>) -> Result<()> {
        // SAFETY: the caller guarantees that the operands are valid, and are the operation's.
        unsafe { self.engine().run(operation, operands) }
    }

    unsafe fn run_launch_to_end(&self, bound: BoundLaunch) -> Result<()> {
        // SAFETY: the caller guarantees the launch's arrays and its kernel's conditions.
        unsafe { self.engine().run_launch_to_end(bound) }
    }

    fn gpu(&self) -> Option<&dyn std::any::Any> {
        self.engine().gpu()
    }
}
