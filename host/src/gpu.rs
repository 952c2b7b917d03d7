//! The handle on a GPU.

use crate::base::{DevicePointer, HostPointer, Pointer};
use crate::driver::Keeper;
use crate::error::{Error, ErrorKind, Result};
use crate::launch::{
    BoundLaunch, Build, Kernels, LIBRARY_PACKAGE, Launch, LaunchContext, Operands, Operation,
    Program, ValidLaunch,
};
use crate::memory::{DeviceArray, DeviceViewMut, Lent, PinnedBuffer, Queue, SharedGpu};
use crate::pipeline::Job;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{fmt, slice};
use vecadd_device::Plain;
use vecadd_device::tile::Handover;

/// An open GPU, with the kernels loaded.
///
/// It adds host slices as an [`Adder`](crate::Adder), and [`DeviceArray`]s with the methods here. It is cheap
/// to clone and can be shared between threads. Handles on the same GPU accept each other's arrays,
/// and everything may be dropped in any order.
///
/// Adds of device arrays go into the handle's [`Queue`] and return at once. They run in order, and
/// a download waits for them, so a fault in one is reported by a later call. Newly opened handles
/// on the same GPU share one queue.
///
/// ```no_run
/// let gpu = vecadd::open_gpu(0)?;
/// let step = gpu.upload(&[1.0f32, 2.0, 3.0])?;
/// let mut total = gpu.add_arrays(&step, &step)?;
/// for _ in 0..8 {
///     gpu.add_arrays_in_place(&mut total, &step)?;
/// }
/// assert_eq!(total.download()?, [10.0, 20.0, 30.0]);
/// # Ok::<(), vecadd::Error>(())
/// ```
#[derive(Clone)]
pub struct Gpu {
    pub(crate) program: Arc<Program>,
    launch: ValidLaunch,
    queue: Queue,
    pub(crate) compresses: bool,
    /// Off only where the memory's own speed is measured.
    pub(crate) turns_round: bool,
    _keeper: Arc<Keeper>,
}

/// Opens a GPU with the first of the `newer` builds that suits it, or else with `portable`.
///
/// # Safety
/// Each entry of the PTX that gets used is what its declaration in this program compiles to, or
/// takes the same arguments and touches no more memory.
pub unsafe fn open(ordinal: usize, newer: &[Build], portable: &str) -> Result<Gpu> {
    let shared = SharedGpu::open(ordinal)?;
    let launch = ValidLaunch::new(Launch::default(), Some(shared.info()))?;
    Ok(Gpu {
        program: Arc::new(Program::load(&shared.allocator, LIBRARY_PACKAGE, newer, portable)?),
        launch,
        compresses: false,
        turns_round: true,
        _keeper: Arc::new(shared.allocator.spares.keeper()),
        queue: Queue::first(shared),
    })
}

/// As [`open`], for the PTX that comes with vecadd.
///
/// # Safety
/// It is what this version's kernels compile to.
pub unsafe fn open_embedded(ordinal: usize, newer: &[Build], portable: &str) -> Result<Gpu> {
    // SAFETY: the caller guarantees the PTX.
    unsafe { open(ordinal, newer, portable) }.map_err(Error::with_ptx_blameless)
}

impl Gpu {
    pub(crate) fn shared(&self) -> &Arc<SharedGpu> {
        &self.queue.shared
    }

    pub(crate) fn valid_launch(&self) -> &ValidLaunch {
        &self.launch
    }

    /// The GPU's number among the visible ones.
    pub fn ordinal(&self) -> usize {
        self.shared().info().ordinal
    }

    /// The GPU's name, such as `NVIDIA H200`.
    pub fn name(&self) -> &str {
        &self.shared().info().name
    }

    /// A handle that runs adds and other transforms of device arrays with `launch`. It fails if that is beyond the GPU's limits.
    /// Work on host slices and reductions go on choosing their own, as does a kernel that has too many registers for the block.
    ///
    /// ```no_run
    /// use vecadd::{Kernel, Launch};
    ///
    /// let gpu = vecadd::open_gpu(0)?.with_launch(Launch::new(Kernel::Simple).block([128, 1, 1]))?;
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    pub fn with_launch(&self, launch: Launch) -> Result<Self> {
        let launch = ValidLaunch::new(launch, Some(self.shared().info()))?;
        Ok(Self { launch, ..self.clone() })
    }

    /// A handle that can also run your own kernels, which `include_kernels!` gives.
    ///
    /// Do this once, and keep the handle: the driver compiles the PTX, and waits for the whole GPU to
    /// load it. It fails with [`ErrorKind::StalePtx`] if the build could not recompile an edit.
    pub fn with_kernels(&self, kernels: Kernels) -> Result<Self> {
        let loaded = kernels.load(&self.shared().allocator)?;
        Ok(Self { program: Arc::new(loaded.joined_with(&self.program)), ..self.clone() })
    }

    /// A handle whose new arrays are in compressible memory, or with `false` in ordinary memory.
    ///
    /// The GPU compresses such memory's data by itself, with no loss. Regular data, such as constants,
    /// zeros or small integers, then moves faster than the memory's peak. Random data gains nothing, and
    /// no array takes less room: each takes whole pages, of 2 MiB on Hopper. Where the card or the driver
    /// will not compress, an array gets ordinary memory, and [`DeviceArray::is_compressible`] says so.
    ///
    /// ```no_run
    /// let gpu = vecadd::open_gpu(0)?.with_compression(true);
    /// let ones = gpu.upload(&vec![1.0f32; 1 << 24])?;
    /// println!("compressible: {}", gpu.add_arrays(&ones, &ones)?.is_compressible());
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    #[must_use]
    pub fn with_compression(&self, compress: bool) -> Self {
        Self { compresses: compress, ..self.clone() }
    }

    /// Gives the memory of dropped arrays back to the GPU, after waiting for the work that still uses
    /// it. Returns its bytes.
    ///
    /// That memory is kept so that new arrays cost no wait: at most 64 pieces, and an eighth of the GPU's
    /// memory. A drop that would pass those limits waits for the array's work, and frees it. All is also
    /// given back before vecadd reports a lack of memory, and when the GPU's last handle is dropped.
    pub fn release_spare_memory(&self) -> usize {
        self.shared().allocator.spares.release()
    }

    /// The queue that this handle's work on device arrays goes into.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// A new queue on this GPU, for [`with_queue`](Self::with_queue).
    ///
    /// Make queues early and keep them: now and then the driver waits for the whole GPU to make one.
    pub fn new_queue(&self) -> Result<Queue> {
        self.queue.sibling()
    }

    /// A queue that puts its work on other code's stream, given as a `CUstream` or a
    /// `cudaStream_t`. It fails if that is another GPU's. Null is the default stream.
    ///
    /// The work is queued without waiting, and can be captured in a CUDA graph.
    ///
    /// # Safety
    /// - The stream stays alive for as long as this queue, or a handle or a view on it, is used. If
    ///   it is the per-thread default stream, they are used on this thread alone.
    /// - No other thread begins or ends a capture of the stream during a call that uses the queue.
    /// - vecadd does not see the launches of a graph. Until the last has ended, its arrays stay
    ///   alive, and you order all other uses of them with it.
    /// - Until a graph's last launch has ended, or work on nothing but [views](Queue::view) of
    ///   other code's memory, the queue and a handle on it stay alive.
    pub unsafe fn borrow_stream(&self, stream: *mut c_void) -> Result<Queue> {
        // SAFETY: the caller guarantees that the stream outlives its uses.
        unsafe { self.queue.borrowing(stream) }
    }

    /// A handle whose work on device arrays goes into `queue`. It fails if that is another GPU's.
    /// Adds of host slices and transfers have ended when they return, and use no queue.
    pub fn with_queue(&self, queue: &Queue) -> Result<Self> {
        SharedGpu::require_same(
            Some(self.shared()),
            Some(&queue.shared),
            "a queue",
            "make it from a handle on this GPU",
        )?;
        Ok(Self { queue: queue.clone(), ..self.clone() })
    }

    /// A new host buffer of zeros, pinned for this GPU.
    pub fn pinned<T: Plain>(&self, len: usize) -> Result<PinnedBuffer<T>> {
        PinnedBuffer::zeros(self.shared(), len)
    }

    /// # Safety
    /// The operands are valid, and are the operation's.
    pub(crate) unsafe fn run_in_pipeline(
        &self,
        operation: &dyn Operation,
        operands: Operands<HostPointer>,
    ) -> Result<()> {
        let launch = &self.launch.default_for_same_gpu();
        // SAFETY: the caller guarantees the operands.
        unsafe {
            self.shared().pipeline.run(Job { program: &self.program, launch, operation, operands })
        }
    }

    /// # Safety
    /// The operands are the operation's, and are valid unless they overlap. It uses no memory but these arrays.
    pub(crate) unsafe fn queue_operation<'a>(
        &'a self,
        operation: &dyn Operation,
        operands: Operands<DevicePointer>,
        arrays: &[Lent<'a>],
    ) -> Result<()> {
        require_no_overlap(&operands)?;
        let is_backwards = self.turns_round
            && self.queue.last_walk.follow_with(operands, self.shared().info().l2_size);
        let bound = operation.bind(
            &self.launch,
            &operands,
            LaunchContext { is_backwards, ..self.launch_context() },
        )?;
        if operands.len == 0 {
            return self.queue.submit(arrays, None, &mut |_| Ok(()));
        }
        // SAFETY: the operands are valid, and the launch was fitted to them.
        unsafe { self.queue_launch(&bound, arrays) }
    }

    /// Of a launch on this handle's queue.
    #[inline]
    pub(crate) fn launch_context(&self) -> LaunchContext<'_> {
        let stream = self.queue.stream();
        let handover = match self.program.overlaps_on(stream) {
            true => self.launch.handover(stream.is_borrowed()),
            false => Handover::AtEnd,
        };
        let (program, share) = (Some(&*self.program), stream.multiprocessor_share);
        LaunchContext {
            program,
            handover,
            share,
            is_backwards: false,
            is_compressed: self.compresses,
        }
    }

    /// A copy of these bytes, which may have a struct's padding among them.
    ///
    /// # Safety
    /// They are readable host memory.
    pub(crate) unsafe fn copy_of(&self, start: usize, bytes: usize) -> Result<DeviceArray<u8>> {
        let mut copy = DeviceArray::allocate(self.shared(), bytes, self.compresses, None)?;
        // SAFETY: the caller guarantees the bytes. The array is as long, and is never read as `u8`s.
        unsafe {
            let from =
                slice::from_raw_parts(HostPointer::at(start).cast::<MaybeUninit<u8>>(), bytes);
            DeviceViewMut::from(&mut copy).upload_bytes(from)?;
        }
        Ok(copy)
    }

    /// # Safety
    /// The launch meets its kernel's conditions, and uses no memory but these arrays.
    pub(crate) unsafe fn queue_launch<'a>(
        &'a self,
        bound: &BoundLaunch,
        arrays: &[Lent<'a>],
    ) -> Result<()> {
        // SAFETY: `submit` makes the arrays and the program outlive the kernels, and orders them with
        // their other uses. The caller guarantees the rest.
        self.queue.submit(arrays, Some(self.program.uses()), &mut |stream| unsafe {
            self.program.queue(stream, bound, self.program.overlaps_on(stream))
        })
    }
}

/// The borrow checker keeps our own arrays apart, but not views of other code's memory.
#[inline]
fn require_no_overlap(operands: &Operands<DevicePointer>) -> Result<()> {
    let clash = |out @ (start, bytes): (DevicePointer, usize),
                 other @ (from, len): (DevicePointer, usize)| {
        out != other && start.0 < from.0 + len as u64 && from.0 < start.0 + bytes as u64
    };
    let mut outputs = operands.arrays().skip(operands.inputs().len());
    if outputs.any(|out| operands.arrays().any(|other| clash(out, other))) {
        let error = Error::new(ErrorKind::InvalidPointer, "the output overlaps a part of an input");
        return Err(error.note("it must be that whole input, or lie apart from it"));
    }
    Ok(())
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu")
            .field("ordinal", &self.ordinal())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
