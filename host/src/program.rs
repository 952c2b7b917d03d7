//! PTX that is loaded on one GPU.

use crate::call::Call;
use crate::driver::{Context, Function, Module, Stream};
use crate::error::{ErrorKind, Result};
use crate::order::{Resource, Uses};
use std::sync::{Arc, PoisonError, RwLock};
use vecadd_device::EntryName;

/// The first CUDA whose graphs can hold an overlapped launch.
const OVERLAPS_IN_GRAPHS: (u32, u32) = (12, 3);

/// One build of the kernels.
#[derive(Clone, Copy, Debug)]
pub struct Build<'a> {
    /// Its text.
    pub ptx: &'a str,
    /// The oldest compute capability that is given this build.
    pub capability: (u32, u32),
}

#[derive(Debug)]
pub struct Program {
    /// First, so that a drop waits for queued kernels before it unloads them.
    uses: Uses,
    /// Looked up on first use.
    functions: RwLock<Vec<(EntryName, Arc<Function>)>>,
    module: Arc<Module>,
    can_overlap: bool,
}

impl Program {
    /// Loads the first of the `newer` builds that the GPU and its driver take, or else `portable`.
    pub fn load(context: &Arc<Context>, newer: &[Build], portable: &str) -> Result<Self> {
        use ErrorKind::{DriverTooOld, GpuTooOld, InvalidPtx};
        let program = |module, can_overlap| Self {
            uses: Uses::default(),
            functions: RwLock::default(),
            module,
            can_overlap,
        };
        for build in
            newer.iter().filter(|build| build.capability <= context.info.compute_capability)
        {
            match Module::load(context, build.ptx) {
                Err(error) if matches!(error.kind(), DriverTooOld | GpuTooOld | InvalidPtx) => {}
                module => return Ok(program(module?, build.capability >= (9, 0))),
            }
        }
        Ok(program(Module::load(context, portable)?, false))
    }

    pub fn as_resource(&self) -> Resource<'_> {
        Resource::Program(&self.uses)
    }

    /// Whether a kernel on this queue's stream may start before the one before it has ended.
    pub fn overlaps_on(&self, stream: &Stream) -> bool {
        self.can_overlap
            && (!stream.is_borrowed() || stream.context.cuda_version >= OVERLAPS_IN_GRAPHS)
    }

    fn function(&self, name: EntryName) -> Result<Arc<Function>> {
        let known = self.functions.read().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, function)) = known.iter().find(|(other, _)| *other == name) {
            return Ok(Arc::clone(function));
        }
        drop(known);
        let function = Arc::new(self.module.function(&name.to_string())?);
        let mut known = self.functions.write().unwrap_or_else(PoisonError::into_inner);
        known.push((name, Arc::clone(&function)));
        Ok(function)
    }

    /// Queues a launch. With `overlap`, a kernel that allows it may start early.
    ///
    /// # Safety
    /// The call meets its kernel's conditions, in memory that this GPU reaches, until it has run.
    /// `overlap` is set only where [`overlaps_on`](Self::overlaps_on) says so.
    pub unsafe fn queue(&self, stream: &Stream, call: &Call, overlap: bool) -> Result<()> {
        let (function, overlapped) =
            (self.function(call.entry.name)?, overlap && call.entry.may_overlap);
        // SAFETY: `Call` holds the arguments of the entry of this name, and the caller guarantees
        // the rest. A kernel that may overlap waits before it touches memory.
        call.with_list(|list| unsafe { function.queue(stream, call.geometry, list, overlapped) })
    }
}
