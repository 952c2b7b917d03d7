//! The fake's resources, and the checks on them.

use crate::codes::*;
use crate::config::Config;
use crate::result_cache::{Launch, ResultCache};
use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::MaybeUninit;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use vecadd_device::cpu::Entry;
use vecadd_platform::memory::ask_for_huge_pages;

pub type Outcome<T = ()> = Result<T, u32>;

thread_local! {
    /// The thread's contexts, the current one last. A context's handle is its GPU's number plus 1.
    pub static CONTEXTS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    pub static CAPTURE_MODE: Cell<u32> = const { Cell::new(0) };
}

static STATE: LazyLock<Mutex<State>> = LazyLock::new(|| {
    let mut state = State::default();
    state.configure(&std::env::var("FAKE_CUDA").unwrap_or_else(|_| "{}".into()));
    Mutex::new(state)
});

pub struct Allocation {
    pub gpu: usize,
    pub bytes: usize,
    pub is_pinned: bool,
}

pub enum Object {
    /// Its work is in `State::streams`.
    Stream,
    /// Where it was recorded, and the time at which its stream reached it.
    Event(Position, Option<f64>),
    /// Its entries' PTX, by their names.
    Module(BTreeMap<String, String>),
    MemoryPool,
    Pages {
        is_compressible: bool,
    },
    Graph(Vec<Work>),
    /// A graph that is being built. Each launch has whether it is sure to run after the one before.
    Nodes(Vec<(Launch, bool)>),
    /// Until a graph takes it over.
    User(Arc<UserObject>),
}

/// A destructor, and what it is given.
pub struct UserObject(pub unsafe extern "C" fn(usize), pub usize);

impl Drop for UserObject {
    fn drop(&mut self) {
        // SAFETY: its maker gave the two to be called once, when no graph can run that holds them.
        unsafe { self.0(self.1) }
    }
}

/// A stream, and a count of its pieces of work.
pub type Position = (usize, usize);

pub struct Stream {
    pub gpu: usize,
    /// Whether it and the default stream wait for each other.
    pub is_blocking: bool,
    pub queued: VecDeque<Work>,
    pub done: usize,
    pub capture: Option<Capture>,
}

impl Stream {
    pub fn new(gpu: usize, is_blocking: bool) -> Self {
        Self { gpu, is_blocking, queued: VecDeque::new(), done: 0, capture: None }
    }

    pub fn end(&self) -> usize {
        self.done + self.queued.len()
    }
}

#[derive(Default)]
pub struct Capture {
    pub work: Vec<Work>,
    pub held: Vec<Work>,
    pub is_ruined: bool,
}

#[derive(Clone)]
pub enum Work {
    Copy {
        from: usize,
        to: usize,
        bytes: usize,
    },
    Write {
        to: usize,
        bytes: Vec<u8>,
    },
    Launch(Box<Launch>),
    Record(usize),
    After(Position),
    /// It ends a graph's work, and so lives until every copy and launch of that graph is over.
    Hold(#[expect(dead_code, reason = "it acts when dropped")] Arc<UserObject>),
}

#[derive(Clone)]
pub struct Function {
    pub module: usize,
    pub name: String,
    /// Worked out at its first launch.
    pub kernel: Option<Kernel>,
    /// The dynamic shared memory that it has asked to be allowed.
    pub dynamic_bytes: Option<usize>,
}

/// A function's declaration, and what its PTX says.
#[derive(Clone)]
pub struct Kernel {
    pub entry: Entry,
    pub parameter_sizes: Vec<usize>,
    pub shared_bytes: usize,
    pub access_before_wait: Option<String>,
}

#[derive(Default)]
pub struct State {
    pub config: Config,
    pub retains: BTreeMap<usize, usize>,
    pub allocations: BTreeMap<usize, Allocation>,
    pub mappings: BTreeSet<usize>,
    /// By handle, each with its GPU.
    pub objects: BTreeMap<usize, (usize, Object)>,
    pub streams: BTreeMap<usize, Stream>,
    /// A function's handle is its place here plus 1.
    pub functions: Vec<Function>,
    pub sticky: BTreeMap<usize, u32>,
    pub clock: f64,
    /// By the entry's name.
    pub launches: BTreeMap<String, usize>,
    /// Of the add: those that hold their inputs, that walk backwards, and that let the next start at once or after their wait.
    pub planned: [usize; 4],
    pub most_packs_backwards: usize,
    pub result_cache: ResultCache,
    last_handle: usize,
    calls: BTreeMap<&'static str, usize>,
    injected: bool,
    violations: Vec<String>,
    peak_bytes: usize,
}

impl State {
    pub fn lock() -> MutexGuard<'static, Self> {
        STATE.lock().unwrap()
    }

    pub fn configure(&mut self, json: &str) {
        self.config = serde_json::from_str(json).unwrap();
        (self.sticky, self.calls, self.injected, self.violations, self.peak_bytes) =
            Default::default();
        (self.launches, self.planned, self.most_packs_backwards, self.result_cache) =
            Default::default();
    }

    pub fn report(&self) -> String {
        let live =
            self.allocations.len() + self.objects.len() + self.retains.values().sum::<usize>();
        let report = serde_json::json!({
            "calls": self.calls, "violations": self.violations,
            "live": live, "peak_bytes": self.peak_bytes,
            "launches": self.launches, "launches_holding_inputs": self.planned[0],
            "launches_backwards": self.planned[1], "launches_starting_the_next": self.planned[2],
            "launches_starting_the_next_after_the_wait": self.planned[3],
            "most_packs_backwards": self.most_packs_backwards,
        });
        report.to_string()
    }

    /// Counts a call, and says whether it is to fail: `Some(None)` is a hang.
    pub fn injected_failure(
        &mut self,
        call: &'static str,
        gpu: Option<usize>,
    ) -> Option<Option<u32>> {
        let count = *self.calls.entry(call).and_modify(|count| *count += 1).or_insert(1);
        let gpu =
            gpu.or_else(|| CONTEXTS.with_borrow(|stack| stack.last().map(|context| context - 1)));
        let mut rules = self.config.fail.iter();
        let rule = rules.find(|rule| {
            rule.call == call && count > rule.after && (rule.gpu.is_none() || rule.gpu == gpu)
        });
        let is_chosen = |(name, nth): &(String, usize)| name == call && *nth == count;
        let numbered =
            self.config.fail_call.as_ref().is_some_and(is_chosen).then_some(Some(UNKNOWN));
        let failure = rule
            .map(|rule| rule.code)
            .or(numbered)
            .or(self.config.stub.then_some(Some(STUB_LIBRARY)));
        self.injected |= failure.is_some();
        failure
    }

    pub fn violation<T>(&mut self, code: u32, what: String) -> Outcome<T> {
        self.violations.push(what);
        Err(code)
    }

    /// The current context's GPU, if that context is usable.
    pub fn current(&mut self) -> Outcome<usize> {
        let gpu = self.current_even_if_dead()?;
        self.sticky.get(&gpu).map_or(Ok(gpu), |&code| Err(code))
    }

    fn current_even_if_dead(&mut self) -> Outcome<usize> {
        match CONTEXTS.with_borrow(|stack| stack.last().map(|context| context - 1)) {
            Some(gpu) if self.retains.get(&gpu).is_some_and(|&count| count > 0) => Ok(gpu),
            _ => self.violation(INVALID_CONTEXT, "a call with no live context current".into()),
        }
    }

    /// Checks that a resource of `gpu` is released in its context. After an injected failure
    /// that may have been impossible.
    fn check_release(&mut self, gpu: usize) {
        if !self.injected && self.current_even_if_dead().is_ok_and(|current| current != gpu) {
            self.violations.push("a release in another GPU's context".into());
        }
    }

    pub fn create(&mut self, object: Object) -> Outcome<usize> {
        let gpu = self.current()?;
        self.last_handle += 1;
        self.objects.insert(self.last_handle, (gpu, object));
        Ok(self.last_handle)
    }

    /// An object of the current context.
    pub fn object(&mut self, handle: usize) -> Outcome<&mut Object> {
        let gpu = self.current()?;
        if self.objects.get(&handle).is_none_or(|(owner, _)| *owner != gpu) {
            return self
                .violation(INVALID_HANDLE, format!("handle {handle} is not live in this context"));
        }
        Ok(&mut self.objects.get_mut(&handle).unwrap().1)
    }

    pub fn destroy(&mut self, handle: usize) -> Outcome {
        let Some(&(gpu, _)) = self.objects.get(&handle) else {
            return self.violation(INVALID_HANDLE, format!("handle {handle} was destroyed twice"));
        };
        self.check_release(gpu);
        self.objects.remove(&handle);
        Ok(())
    }

    pub fn free_memory(&self, gpu: usize) -> usize {
        let on_gpu = self.allocations.values().filter(|block| block.gpu == gpu && !block.is_pinned);
        self.config.gpus[gpu].memory.saturating_sub(on_gpu.map(|block| block.bytes).sum())
    }

    pub fn allocate(&mut self, bytes: usize, is_pinned: bool) -> Outcome<usize> {
        let gpu = self.current()?;
        if bytes == 0 {
            return self.violation(INVALID_VALUE, "an allocation of no bytes".into());
        }
        let room = self.free_memory(gpu).saturating_sub(self.config.gpus[gpu].contested_memory);
        if bytes > if is_pinned { 1 << 32 } else { room } {
            return Err(OUT_OF_MEMORY);
        }
        // SAFETY: the size is not zero, and the fill stays within it.
        let address = unsafe {
            let block = alloc::alloc(layout(bytes));
            ask_for_huge_pages(std::slice::from_raw_parts_mut(
                block.cast::<MaybeUninit<u8>>(),
                bytes,
            ));
            block.write_bytes(0xcd, bytes);
            block as usize
        };
        self.result_cache.forget_over(address..address + bytes);
        self.allocations.insert(address, Allocation { gpu, bytes, is_pinned });
        self.peak_bytes =
            self.peak_bytes.max(self.allocations.values().map(|block| block.bytes).sum());
        Ok(address)
    }

    /// Does not wait for queued work, which the real driver only says that it may do.
    pub fn free(&mut self, address: usize) -> Outcome {
        let Some(block) = self.allocations.remove(&address) else {
            return self.violation(INVALID_VALUE, "a free of what is not allocated".into());
        };
        self.check_release(block.gpu);
        let is_inside = |start: usize| (address..address + block.bytes).contains(&start);
        let uses_it = |work: &Work| match work {
            Work::Copy { from, to, .. } => is_inside(*from) || is_inside(*to),
            Work::Write { to, .. } => is_inside(*to),
            Work::Launch(launch) => launch.extents.iter().any(|array| is_inside(array.start)),
            Work::Record(_) | Work::After(_) | Work::Hold(_) => false,
        };
        let is_alive = !self.sticky.contains_key(&block.gpu);
        if is_alive && self.streams.values().flat_map(|stream| &stream.queued).any(uses_it) {
            self.violations.push("memory was freed with work on it queued".into());
        }
        // SAFETY: `allocate` made it with this layout.
        unsafe { alloc::dealloc(address as *mut u8, layout(block.bytes)) };
        Ok(())
    }

    /// The allocation that holds the whole range.
    pub fn holding(&self, address: usize, bytes: usize) -> Option<&Allocation> {
        let (start, block) = self.allocations.range(..=address).next_back()?;
        (address + bytes <= start + block.bytes).then_some(block)
    }

    pub fn check_reachable(&mut self, gpu: usize, address: usize, bytes: usize) -> Outcome {
        if self.holding(address, bytes).is_some_and(|block| block.gpu == gpu || block.is_pinned) {
            return Ok(());
        }
        self.violation(
            ILLEGAL_ADDRESS,
            format!("GPU {gpu} cannot reach {bytes} bytes at {address:#x}"),
        )
    }
}

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes, 256).unwrap()
}
