//! A GPU or the CPU, behind one type.

use crate::adder::Adder;
use crate::all_cores::Cpu;
use crate::engine::Engine;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::operands::Operands;
use crate::operation::Operation;
use crate::pointer::HostPointer;

/// A GPU or the CPU, chosen at run time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Backend {
    /// Adds on this GPU.
    Gpu(Gpu),
    /// Adds on the CPU.
    Cpu(Cpu),
}

impl Adder for Backend {}

impl Engine for Backend {
    unsafe fn run(&self, operation: &dyn Operation, operands: Operands<HostPointer>) -> Result<()> {
        // SAFETY: the caller guarantees that the operands are valid, and are the operation's.
        unsafe {
            match self {
                Self::Gpu(gpu) => gpu.run(operation, operands),
                Self::Cpu(cpu) => cpu.run(operation, operands),
            }
        }
    }
}
