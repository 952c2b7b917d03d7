//! The kernels' own code, stepped over the grid on the CPU.

use crate::base::DevicePointer;
use crate::error::Result;
use crate::launch::{Launch, LaunchContext, Operands, Operation, ValidLaunch};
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

    /// # Safety
    /// The operands are valid host memory, and are the operation's.
    pub(crate) unsafe fn run(
        &self,
        operation: &dyn Operation,
        operands: Operands<DevicePointer>,
    ) -> Result<()> {
        let bound = operation.bind(&self.launch, &operands, LaunchContext::default())?;
        self.last_geometry.set(Some(bound.geometry));
        // SAFETY: the caller guarantees that the operands are valid, and the launch was fitted to them.
        unsafe { bound.run_on_cpu() }
    }
}
