//! PTX that is loaded on one GPU.

use super::bound::BoundLaunch;
use super::records::Records;
use super::signatures::{Sizes, signatures};
use crate::base::lock;
use crate::driver::{Allocator, Call, Function, Module, OVERLAPS_IN_GRAPHS, Stream, Uses};
use crate::error::{Error, ErrorKind, Result};
use cust::function::FunctionAttribute::{MaxThreadsPerBlock, NumRegisters};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use vecadd_device::cpu::Entry;
use vecadd_device::{EntryName, Geometry};

/// The package whose kernels every handle has.
pub const LIBRARY_PACKAGE: &str = vecadd_kernels::add::add::ENTRIES[0].name.package;

/// Every card has this many in a multiprocessor, and gives them to a thread in eights.
const REGISTERS: usize = 1 << 16;

/// One build of the kernels.
#[derive(Clone, Copy, Debug)]
pub struct Build<'a> {
    /// Its text.
    pub ptx: &'a str,
    /// The oldest compute capability that is given this build.
    pub capability: (u32, u32),
    /// Whether it has only the entries that are better than the portable build's.
    pub is_partial: bool,
}

/// How many of a kernel's threads there are registers for.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub in_block: usize,
    pub in_multiprocessor: usize,
}

impl Room {
    pub const ANY: Self = Self { in_block: usize::MAX, in_multiprocessor: usize::MAX };
}

#[derive(Debug)]
struct LoadedEntry {
    function: Arc<Function>,
    parameters: Sizes,
    records: Arc<Records>,
    /// The digest of the last declaration that was found to be this one.
    accepted: AtomicU64,
    room: OnceLock<Room>,
    last_geometry: Mutex<Option<Geometry>>,
    /// Whether its build has the instruction that waits for the previous launch.
    can_overlap: bool,
}

impl LoadedEntry {
    #[inline]
    fn require(&self, declared: &Entry) -> Result<()> {
        let is_known = self.accepted.load(Ordering::Relaxed) == declared.digest;
        if is_known { Ok(()) } else { self.accept(declared) }
    }

    #[cold]
    fn accept(&self, declared: &Entry) -> Result<()> {
        let (name, taken, given) = (declared.name, self.parameters, Sizes(declared.argument_sizes));
        // It comes first, since it can say why two sizes differ.
        self.records.require_agreement(declared)?;
        // The driver takes the sizes from the PTX, and would read that many bytes of whatever it is given.
        if taken != given {
            let message =
                format!("the PTX's kernel {name} takes {taken}, but is declared with {given}");
            return Err(Error::new(ErrorKind::InvalidPtx, message)
                .note("that PTX was made from another declaration of this name"));
        }
        self.accepted.store(declared.digest, Ordering::Relaxed);
        Ok(())
    }
}

#[derive(Debug)]
pub struct Program {
    /// First, so that a drop waits for queued kernels before it unloads them.
    uses: Uses,
    /// Sorted by key.
    entries: Vec<(u64, Arc<LoadedEntry>)>,
    /// Whether any of them can.
    can_overlap: bool,
    allocator: Arc<Allocator>,
}

impl Program {
    /// Loads a package's kernels: the first of the `newer` builds that the GPU and its driver take,
    /// or else `portable`.
    pub fn load(
        allocator: &Arc<Allocator>,
        package: &str,
        newer: &[Build],
        portable: &str,
    ) -> Result<Self> {
        use ErrorKind::{DriverTooOld, GpuTooOld, InvalidPtx};
        let (context, suits) = (&allocator.context, |build: &&Build| {
            build.capability <= allocator.context.info.compute_capability
        });
        let load = |ptx| allocator.making_room(|| Module::load(context, ptx));
        let load_portable =
            || Self::of_module(allocator, &load(portable)?, package, portable, false);
        for &Build { ptx, capability, is_partial } in newer.iter().filter(suits) {
            let build = match load(ptx) {
                Err(error) if matches!(error.kind(), DriverTooOld | GpuTooOld | InvalidPtx) => {
                    continue;
                }
                module => Self::of_module(allocator, &module?, package, ptx, capability >= (9, 0))?,
            };
            return Ok(if is_partial { build.joined_with(&load_portable()?) } else { build });
        }
        load_portable()
    }

    /// The driver loads a kernel when it is first looked up, and the next launch then waits for all
    /// other work on the GPU. So all are looked up now, when loading has had to wait anyway.
    fn of_module(
        allocator: &Arc<Allocator>,
        module: &Arc<Module>,
        package: &str,
        ptx: &str,
        can_overlap: bool,
    ) -> Result<Self> {
        let (mut entries, records) = (Vec::new(), Arc::new(Records::of(ptx)));
        for (name, parameters) in signatures(ptx) {
            if let Some(function) = allocator.making_room(|| Function::find(module, name))? {
                let (records, accepted, room) = (Arc::clone(&records), 0.into(), OnceLock::new());
                let loaded = LoadedEntry {
                    function,
                    parameters,
                    records,
                    accepted,
                    room,
                    last_geometry: Mutex::default(),
                    can_overlap,
                };
                entries.push((EntryName::key_of(package, name), Arc::new(loaded)));
            }
        }
        let program = Self::of_entries(allocator, entries);
        // Other packages' declarations are not known until they are launched.
        for declared in vecadd_kernels::entries() {
            program.with_key(declared.key).map_or(Ok(()), |loaded| loaded.require(declared))?;
        }
        Ok(program)
    }

    fn of_entries(allocator: &Arc<Allocator>, mut entries: Vec<(u64, Arc<LoadedEntry>)>) -> Self {
        entries.sort_by_key(|&(key, _)| key);
        entries.dedup_by_key(|&mut (key, _)| key);
        let can_overlap = entries.iter().any(|(_, entry)| entry.can_overlap);
        Self { uses: Uses::default(), entries, can_overlap, allocator: Arc::clone(allocator) }
    }

    /// The kernels of both. Where both have one, it is this program's.
    pub fn joined_with(&self, other: &Self) -> Self {
        Self::of_entries(&self.allocator, [&self.entries[..], &other.entries].concat())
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
        let place = self.entries.binary_search_by_key(&key, |&(key, _)| key);
        place.ok().map(|place| &*self.entries[place].1)
    }

    fn find(&self, entry: &Entry) -> Result<&LoadedEntry> {
        let loaded = self.with_key(entry.key).ok_or_else(|| missing(entry.name))?;
        loaded.require(entry).map(|()| loaded)
    }

    /// The build keeps only those of a function's kernels that suit its weight.
    #[inline]
    pub fn has(&self, entry: &Entry) -> bool {
        self.with_key(entry.key).is_some()
    }

    /// With the geometry of its latest launch.
    pub fn function(&self, entry: &Entry) -> Result<(&Function, Option<Geometry>)> {
        self.find(entry).map(|loaded| (&*loaded.function, *lock(&loaded.last_geometry)))
    }

    #[inline]
    pub fn room_for(&self, entry: &Entry) -> Result<Room> {
        let LoadedEntry { function, room, .. } = self.find(entry)?;
        if let Some(&room) = room.get() {
            return Ok(room);
        }
        let in_multiprocessor =
            REGISTERS / function.attribute(NumRegisters)?.max(1).next_multiple_of(8);
        let in_block = function.attribute(MaxThreadsPerBlock)?;
        Ok(*room.get_or_init(|| Room { in_block, in_multiprocessor }))
    }

    /// Queues a launch. With `overlap`, a kernel that allows it may start early.
    ///
    /// # Safety
    /// The launch meets its kernel's conditions, in memory that this GPU reaches, until it has run.
    /// `overlap` is set only where [`overlaps_on`](Self::overlaps_on) says so.
    pub unsafe fn queue(&self, stream: &Stream, bound: &BoundLaunch, overlap: bool) -> Result<()> {
        let LoadedEntry { function, can_overlap, last_geometry, .. } = self.find(bound.entry)?;
        let is_overlapped = overlap && *can_overlap && bound.entry.may_overlap;
        let call =
            Call { function, geometry: bound.geometry, arguments: bound.words(), is_overlapped };
        *lock(last_geometry) = Some(bound.geometry);
        // SAFETY: `BoundLaunch` holds the arguments of the entry of this name, and the caller guarantees
        // the rest. A kernel that may overlap waits before it touches memory.
        let launch = || unsafe { stream.queue_kernel(call) };
        // The driver allocates the threads' local memory at a launch.
        self.allocator.making_room(launch)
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
