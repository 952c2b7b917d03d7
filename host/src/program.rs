//! PTX that is loaded on one GPU.

use crate::call::Call;
use crate::driver::{Context, Function, Module, Stream};
use crate::error::{Error, ErrorKind, Result};
use crate::order::Uses;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use vecadd_device::{Entry, EntryName};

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
    /// Every entry of the PTX, sorted by the key of its name.
    functions: Vec<(u64, String, Function)>,
    /// The place of the latest one that was launched, which is likely to be the next one too.
    latest: AtomicUsize,
    can_overlap: bool,
}

impl Program {
    /// Loads the first of the `newer` builds that the GPU and its driver take, or else `portable`.
    pub fn load(context: &Arc<Context>, newer: &[Build], portable: &str) -> Result<Self> {
        use ErrorKind::{DriverTooOld, GpuTooOld, InvalidPtx};
        for build in
            newer.iter().filter(|build| build.capability <= context.info.compute_capability)
        {
            match Module::load(context, build.ptx) {
                Err(error) if matches!(error.kind(), DriverTooOld | GpuTooOld | InvalidPtx) => {}
                module => return Self::new(&module?, build.ptx, build.capability >= (9, 0)),
            }
        }
        Self::new(&Module::load(context, portable)?, portable, false)
    }

    /// The driver loads a kernel when it is first looked up, and the next launch then waits for all
    /// other work on the GPU. So all are looked up now, when opening has had to wait anyway.
    fn new(module: &Arc<Module>, ptx: &str, can_overlap: bool) -> Result<Self> {
        let mut functions = module.functions(entry_names(ptx))?;
        functions.sort_by_key(|(name, _)| EntryName::key_of(&[name]));
        let functions = functions
            .into_iter()
            .map(|(name, function)| (EntryName::key_of(&[&name]), name, function));
        Ok(Self {
            uses: Uses::default(),
            functions: functions.collect(),
            latest: 0.into(),
            can_overlap,
        })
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

    fn function(&self, entry: &Entry) -> Result<&Function> {
        let is_it = |&place: &usize| {
            let function = self.functions.get(place);
            function.is_some_and(|(key, name, _)| *key == entry.key && entry.name.is(name))
        };
        let found = Some(self.latest.load(Relaxed)).filter(is_it).or_else(|| {
            let first = self.functions.partition_point(|(key, ..)| *key < entry.key);
            (first..self.functions.len())
                .find(is_it)
                .inspect(|&place| self.latest.store(place, Relaxed))
        });
        found.map(|place| &self.functions[place].2).ok_or_else(|| {
            Error::new(ErrorKind::InvalidPtx, format!("the PTX has no kernel {}", entry.name))
                .note("it needs the entries that this version's kernels/ declares")
        })
    }

    /// Queues a launch. With `overlap`, a kernel that allows it may start early.
    ///
    /// # Safety
    /// The call meets its kernel's conditions, in memory that this GPU reaches, until it has run.
    /// `overlap` is set only where [`overlaps_on`](Self::overlaps_on) says so.
    pub unsafe fn queue(&self, stream: &Stream, call: &Call, overlap: bool) -> Result<()> {
        let (function, overlapped) =
            (self.function(call.entry)?, overlap && call.entry.may_overlap);
        // SAFETY: `Call` holds the arguments of the entry of this name, and the caller guarantees
        // the rest. A kernel that may overlap waits before it touches memory.
        call.with_list(|list| unsafe { function.queue(stream, call.geometry, list, overlapped) })
    }
}

/// The word after each `.entry`.
fn entry_names(ptx: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_$%".contains(c);
    ptx.split(".entry")
        .skip(1)
        .filter_map(move |rest| rest.trim_start().split(|c| !is_in_name(c)).next())
}
