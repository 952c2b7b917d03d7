//! The handle on a GPU.

use crate::arrays::{
    DeviceArray, DeviceView, DeviceViewMut, Operand, PinnedBuffer, Queue, SharedGpu,
};
use crate::base::{
    DevicePointer, Element, Error, ErrorKind, HostPointer, Number, Pointer, Result, same_length,
    same_length_as_output,
};
use crate::driver::Keeper;
use crate::launch::{
    BoundLaunch, Build, Kernels, LIBRARY_PACKAGE, Launch, LaunchContext, Operands, Program, Source,
    ValidLaunch, has_work,
};
use crate::pipeline::Job;
use crate::work::{Adder, Engine, Operation, add};
use std::any::Any;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{fmt, slice};
use vecadd_device::Plain;
use vecadd_device::hopper::Handover;

/// An open GPU, with the kernels loaded.
///
/// It adds host slices as an [`Adder`], and [`DeviceArray`]s with the methods here. It is cheap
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
    pub(super) program: Arc<Program>,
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

    /// A handle that does element-wise work on device arrays with `launch`. It fails if that is
    /// beyond the GPU's limits. Work on host slices, transforms and reductions go on choosing their own.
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
        self.shared().require_same(
            &queue.shared,
            "a queue",
            "make it from a handle on this GPU",
        )?;
        Ok(Self { queue: queue.clone(), ..self.clone() })
    }

    /// Copies `values` into a new device array.
    pub fn upload<T: Plain>(&self, values: &[T]) -> Result<DeviceArray<T>> {
        let mut array = DeviceArray::allocate(self.shared(), values.len(), self.compresses, None)?;
        array.upload_from(values)?;
        Ok(array)
    }

    /// A new device array of zeros.
    pub fn zeros<T: Plain>(&self, len: usize) -> Result<DeviceArray<T>> {
        let mut array = self.new_output(len)?;
        self.queue_zeroing(DeviceViewMut::from(&mut array))?;
        Ok(array)
    }

    pub(crate) fn queue_zeroing<T: Plain>(&self, view: DeviceViewMut<T>) -> Result<()> {
        // SAFETY: the range is the view, which `submit` makes outlive the zeroing.
        self.queue.submit(&[view.operand()], None, &mut |stream| unsafe {
            stream.queue_zeroing(view.as_view().start(), view.as_view().bytes())
        })
    }

    /// A new host buffer of zeros, pinned for this GPU.
    pub fn pinned<T: Plain>(&self, len: usize) -> Result<PinnedBuffer<T>> {
        PinnedBuffer::zeros(self.shared(), len)
    }

    /// Queues `a + b` into a new device array. Each input is a `&DeviceArray` or a view.
    pub fn add_arrays<'a, T: Element>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
    ) -> Result<DeviceArray<T>> {
        let (a, b) = (a.into(), b.into());
        let mut sum = self.new_output(same_length([("a", a.len()), ("b", b.len())])?)?;
        self.add_arrays_into(a, b, &mut sum)?;
        Ok(sum)
    }

    /// Queues `a + b` into `out`, which is a `&mut DeviceArray` or a mutable view.
    ///
    /// The output cannot also be an input; that is [`add_arrays_in_place`](Self::add_arrays_in_place).
    pub fn add_arrays_into<'a, T: Element>(
        &self,
        a: impl Into<DeviceView<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
        out: impl Into<DeviceViewMut<'a, T>>,
    ) -> Result<()> {
        let inputs = [Source::Array(a.into()), Source::Array(b.into())];
        // SAFETY: the add of `T` takes two arrays of `T`.
        unsafe { self.queue_elementwise(add::operation(T::DTYPE), inputs, out.into()) }
    }

    /// Queues the add of `b` to `a`.
    pub fn add_arrays_in_place<'a, T: Element>(
        &self,
        a: impl Into<DeviceViewMut<'a, T>>,
        b: impl Into<DeviceView<'a, T>>,
    ) -> Result<()> {
        let inputs = [Source::Output, Source::Array(b.into())];
        // SAFETY: the add of `T` takes two arrays of `T`.
        unsafe { self.queue_elementwise(add::operation(T::DTYPE), inputs, a.into()) }
    }

    /// Waits for the work in this handle's queue, and reports a fault in any of it.
    pub fn synchronize(&self) -> Result<()> {
        self.queue.synchronize()
    }

    /// An array that the caller then fills on this handle's queue.
    pub(crate) fn new_output<T: Plain>(&self, len: usize) -> Result<DeviceArray<T>> {
        DeviceArray::allocate(self.shared(), len, self.compresses, Some(self.queue.timeline()))
    }

    /// Checks the arrays, and queues an operation on them.
    ///
    /// # Safety
    /// The operation takes `N` arrays of `T`.
    pub(crate) unsafe fn queue_elementwise<T: Element, const N: usize>(
        &self,
        operation: &dyn Operation,
        inputs: [Source<DeviceView<T>>; N],
        out: DeviceViewMut<T>,
    ) -> Result<()> {
        let views = inputs.map(Source::array);
        let len = same_length_as_output(views.map(|view| view.map(|view| view.len())), out.len())?;
        let starts = views.map(|view| view.unwrap_or(out.as_view()).start());
        let operands = Operands::new::<T, N>(starts, out.as_view().start(), len);
        let (mut arrays, mut count) = ([out.operand(); 4], 1);
        for view in views.iter().flatten() {
            arrays[count] = view.operand();
            count += 1;
        }
        // SAFETY: the views make the operands valid, and the caller guarantees their types.
        unsafe { self.queue_operation(operation, &self.launch, operands, &arrays[..count]) }
    }

    /// # Safety
    /// The operands are the operation's, and are valid unless they overlap. It uses no memory but these arrays.
    #[inline(always)]
    pub(crate) unsafe fn queue_operation<'a>(
        &'a self,
        operation: &dyn Operation,
        launch: &ValidLaunch,
        operands: Operands<DevicePointer>,
        arrays: &[Operand<'a>],
    ) -> Result<()> {
        require_no_overlap(&operands)?;
        let stream = self.queue.stream();
        let context = LaunchContext {
            handover: self.handover(),
            share: stream.multiprocessor_share,
            is_backwards: self.turns_round
                && self.queue.last_walk.follow_with(operands, self.shared().info().l2_size),
            is_compressed: self.compresses,
        };
        let bound = operation.bind(launch, operands, context)?;
        if operands.len == 0 {
            return self.queue.submit(arrays, None, &mut |_| Ok(()));
        }
        // SAFETY: the operands are valid, and the launch was fitted to them.
        unsafe { self.queue_launches(slice::from_ref(&bound), arrays) }
    }

    /// When a launch on this handle's queue lets the next one start.
    #[inline]
    pub(crate) fn handover(&self) -> Handover {
        let stream = self.queue.stream();
        match self.program.overlaps_on(stream) {
            true => self.launch.handover(stream.is_borrowed()),
            false => Handover::AtEnd,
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
    /// Each launch meets its kernel's conditions, and uses no memory but these arrays.
    pub(crate) unsafe fn queue_launches<'a>(
        &'a self,
        launches: &[BoundLaunch],
        arrays: &[Operand<'a>],
    ) -> Result<()> {
        // SAFETY: `submit` makes the arrays and the program outlive the kernels, and orders them with
        // their other uses. The caller guarantees the rest.
        self.queue.submit(arrays, Some(self.program.uses()), &mut |stream| unsafe {
            let overlap = self.program.overlaps_on(stream);
            launches.iter().try_for_each(|bound| self.program.queue(stream, bound, overlap))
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

impl Adder for Gpu {}

impl Engine for Gpu {
    unsafe fn run(&self, operation: &dyn Operation, operands: Operands<HostPointer>) -> Result<()> {
        let launch = &self.launch.default_for_same_gpu();
        // SAFETY: the caller guarantees that the operands are valid, and are the operation's.
        unsafe {
            self.shared().pipeline.run(Job { program: &self.program, launch, operation, operands })
        }
    }

    unsafe fn run_launch_to_end(&self, mut bound: BoundLaunch) -> Result<()> {
        if !has_work(bound.geometry, Some(self.shared().info()))? {
            return Ok(());
        }
        let mut copies = Vec::new();
        for (place, on_host) in bound.arrays() {
            // SAFETY: the caller guarantees that each array is a slice of the host's.
            let copy = unsafe { self.copy_of(on_host.start, on_host.len * on_host.element_size)? };
            bound.move_array(place, DevicePointer(copy.device_ptr()));
            copies.push((copy, on_host.is_output.then_some(HostPointer::at(on_host.start))));
        }
        let arrays =
            Vec::from_iter(copies.iter_mut().map(|(copy, _)| DeviceViewMut::from(copy).operand()));
        // SAFETY: these are now all the launch's arrays, and the caller guarantees its conditions.
        unsafe { self.queue_launches(&[bound], &arrays)? };
        self.synchronize()?;
        for (copy, start) in copies.iter().filter_map(|(copy, output)| Some((copy, (*output)?))) {
            // SAFETY: the caller guarantees that an output is an exclusive slice, as long as its copy.
            // The kernel has ended.
            unsafe {
                let to = slice::from_raw_parts_mut(start.cast::<MaybeUninit<u8>>(), copy.len());
                self.shared().pipeline.download(DevicePointer(copy.device_ptr()), to)?;
            }
        }
        Ok(())
    }

    fn gpu(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gpu")
            .field("ordinal", &self.ordinal())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
