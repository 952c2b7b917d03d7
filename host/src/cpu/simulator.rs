//! The kernels' own code, stepped over the grid on the CPU.

use crate::base::DevicePointer;
use crate::error::Result;
use crate::launch::{Launch, LaunchContext, Operands, Operation, ValidLaunch};
use std::cell::Cell;
use vecadd_device::Geometry;
use vecadd_device::cpu::Entry;

/// Runs a launch one thread after another. It checks the kernels' logic, not a GPU.
pub struct Simulator {
    launch: ValidLaunch,
    /// With their code for the host, which a launch that is bound for a GPU lacks.
    entries: Vec<&'static Entry>,
    last_geometry: Cell<Option<Geometry>>,
}

impl Simulator {
    /// Fails if no GPU would take `launch`.
    pub fn new(launch: Launch) -> Result<Self> {
        let (launch, entries) =
            (ValidLaunch::new(launch, None)?, vecadd_kernels::entries().collect());
        Ok(Self { launch, entries, last_geometry: Cell::new(None) })
    }

    /// Adds a declaration's entries to the library's.
    pub fn knowing(mut self, entries: &'static [Entry]) -> Self {
        self.entries.extend(entries);
        self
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
        let mut bound = operation.bind(&self.launch, &operands, LaunchContext::default())?;
        bound.entry = self
            .entries
            .iter()
            .copied()
            .find(|it| it.key == bound.entry.key)
            .unwrap_or(bound.entry);
        self.last_geometry.set(Some(bound.geometry));
        // SAFETY: the caller guarantees that the operands are valid, and the launch was fitted to them.
        unsafe { bound.run_on_cpu() }
    }
}
