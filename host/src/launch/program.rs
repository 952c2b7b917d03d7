//! PTX that is loaded on one GPU.

use super::bound::BoundLaunch;
use super::signatures::{Sizes, signatures};
use crate::base::{Error, ErrorKind, Result};
use crate::driver::{Context, Function, Module, Stream, Uses};
use std::sync::Arc;
use vecadd_device::EntryName;
use vecadd_device::cpu::Entry;

/// The package whose kernels every handle has.
pub const LIBRARY_PACKAGE: &str = vecadd_kernels::add::add::ENTRIES[0].name.package;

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

#[derive(Clone, Debug)]
struct LoadedEntry {
    key: u64,
    function: Arc<Function>,
    parameters: Sizes,
    /// Whether its build has the instruction that waits for the previous launch.
    can_overlap: bool,
}

impl LoadedEntry {
    /// The driver takes the sizes from the PTX, and would read that many bytes of whatever it is given.
    #[inline]
    fn require(&self, declared: &Entry) -> Result<()> {
        let (name, taken, given) = (declared.name, self.parameters, Sizes(declared.argument_sizes));
        if taken == given {
            return Ok(());
        }
        let message =
            format!("the PTX's kernel {name} takes {taken}, but is declared with {given}");
        Err(Error::new(ErrorKind::InvalidPtx, message)
            .note("that PTX was made from another declaration of this name"))
    }
}

#[derive(Debug)]
pub struct Program {
    /// First, so that a drop waits for queued kernels before it unloads them.
    uses: Uses,
    /// Sorted by key.
    entries: Vec<LoadedEntry>,
    /// Whether any of them can.
    can_overlap: bool,
}

impl Program {
    /// Loads a package's kernels: the first of the `newer` builds that the GPU and its driver take,
    /// or else `portable`.
    pub fn load(
        context: &Arc<Context>,
        package: &str,
        newer: &[Build],
        portable: &str,
    ) -> Result<Self> {
        use ErrorKind::{DriverTooOld, GpuTooOld, InvalidPtx};
        for build in
            newer.iter().filter(|build| build.capability <= context.info.compute_capability)
        {
            match Module::load(context, build.ptx) {
                Err(error) if matches!(error.kind(), DriverTooOld | GpuTooOld | InvalidPtx) => {}
                module => {
                    return Self::of_module(
                        &module?,
                        package,
                        build.ptx,
                        build.capability >= (9, 0),
                    );
                }
            }
        }
        Self::of_module(&Module::load(context, portable)?, package, portable, false)
    }

    /// The driver loads a kernel when it is first looked up, and the next launch then waits for all
    /// other work on the GPU. So all are looked up now, when loading has had to wait anyway.
    fn of_module(
        module: &Arc<Module>,
        package: &str,
        ptx: &str,
        can_overlap: bool,
    ) -> Result<Self> {
        let mut entries = Vec::new();
        for (name, parameters) in signatures(ptx) {
            let key = EntryName::key_of(package, name);
            let function = Function::find(module, name)?.map(Arc::new);
            entries.extend(function.map(|function| LoadedEntry {
                key,
                function,
                parameters,
                can_overlap,
            }));
        }
        let program = Self::of_entries(entries);
        // Other packages' declarations are not known until they are launched.
        for declared in vecadd_kernels::entries() {
            program.with_key(declared.key).map_or(Ok(()), |loaded| loaded.require(declared))?;
        }
        Ok(program)
    }

    fn of_entries(mut entries: Vec<LoadedEntry>) -> Self {
        entries.sort_by_key(|entry| entry.key);
        entries.dedup_by_key(|entry| entry.key);
        let can_overlap = entries.iter().any(|entry| entry.can_overlap);
        Self { uses: Uses::default(), entries, can_overlap }
    }

    /// The kernels of both. Where both have one, it is this program's.
    pub fn joined_with(&self, other: &Self) -> Self {
        Self::of_entries([&self.entries[..], &other.entries].concat())
    }

    #[inline]
    pub fn uses(&self) -> &Uses {
        &self.uses
    }

    /// Whether a kernel on this queue's stream may start before the one before it has ended.
    #[inline]
    pub fn overlaps_on(&self, stream: &Stream) -> bool {
        self.can_overlap
            && (!stream.is_borrowed() || stream.context.cuda_version >= OVERLAPS_IN_GRAPHS)
    }

    fn with_key(&self, key: u64) -> Option<&LoadedEntry> {
        let place = self.entries.binary_search_by_key(&key, |loaded| loaded.key);
        place.ok().map(|place| &self.entries[place])
    }

    fn find(&self, entry: &Entry) -> Result<&LoadedEntry> {
        let loaded = self.with_key(entry.key).ok_or_else(|| missing(entry.name))?;
        loaded.require(entry).map(|()| loaded)
    }

    pub fn function(&self, entry: &Entry) -> Result<&Function> {
        Ok(&self.find(entry)?.function)
    }

    /// Queues a launch. With `overlap`, a kernel that allows it may start early.
    ///
    /// # Safety
    /// The launch meets its kernel's conditions, in memory that this GPU reaches, until it has run.
    /// `overlap` is set only where [`overlaps_on`](Self::overlaps_on) says so.
    pub unsafe fn queue(&self, stream: &Stream, bound: &BoundLaunch, overlap: bool) -> Result<()> {
        let LoadedEntry { function, can_overlap, .. } = self.find(bound.entry)?;
        let overlapped = overlap && *can_overlap && bound.entry.may_overlap;
        // SAFETY: `BoundLaunch` holds the arguments of the entry of this name, and the caller guarantees
        // the rest. A kernel that may overlap waits before it touches memory.
        bound.with_list(|list| unsafe { function.queue(stream, bound.geometry, list, overlapped) })
    }
}

#[cold]
fn missing(name: EntryName) -> Error {
    let error = Error::new(ErrorKind::InvalidPtx, format!("the PTX has no kernel {name}"));
    match name.package {
        LIBRARY_PACKAGE => error.note("it needs the entries that this version's kernels/ declares"),
        package => error.note(format!(
            "the package {package} declares it: give that package's kernels to with_kernels, and use the handle that it returns"
        )),
    }
}
