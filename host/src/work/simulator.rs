//! The kernels' own code, stepped over the grid on the CPU.

use super::adder::Adder;
use super::engine::Engine;
use super::operation::Operation;
use crate::base::{HostPointer, Result};
use crate::launch::{Launch, LaunchContext, Operands, ValidLaunch};
use std::cell::Cell;
use vecadd_device::Geometry;

/// Runs a launch one thread after another. It checks the kernels' logic, not a GPU.
#[derive(Debug)]
pub struct Simulator {
    launch: ValidLaunch,
    last_geometry: Cell<Option<Geometry>>,
}

impl Simulator {
    /// Fails if no GPU would take `launch`.
    pub fn new(launch: Launch) -> Result<Self> {
        Ok(Self { launch: ValidLaunch::new(launch, None)?, last_geometry: Cell::new(None) })
    }

    /// The grid and block that it last stepped through.
    pub fn last_geometry(&self) -> Option<Geometry> {
        self.last_geometry.get()
    }
}

impl Adder for Simulator {}

impl Engine for Simulator {
    unsafe fn run(&self, operation: &dyn Operation, operands: Operands<HostPointer>) -> Result<()> {
        let operands = operands.moved(|_, at| at.as_seen_by_kernels());
        let bound = operation.bind(&self.launch, operands, LaunchContext::default())?;
        self.last_geometry.set(Some(bound.geometry));
        // SAFETY: the caller guarantees that the operands are valid, and the launch was fitted to them.
        unsafe { bound.run_on_cpu() }
    }
}
