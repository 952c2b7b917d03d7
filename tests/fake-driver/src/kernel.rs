//! Runs a launch by its declaration's name, and plants faults in it.

use crate::codes::*;
use crate::config::{Fault, GpuConfig};
use crate::ptx;
use crate::result_cache::Launch;
use crate::state::{Function, Kernel, Object, Outcome, State};
use vecadd_device::tile::{Handover, Plan};
use vecadd_device::{Extent, Geometry};

/// For a block, as on an A10. A kernel that has not asked for more gets 48 KiB.
pub const MOST_SHARED_BYTES: usize = 99 << 10;
/// What one thread waits for each element, when nothing else hides the wait.
const MEMORY_LATENCY_SECONDS: f64 = 1e-6;

/// This kernel is built for the GPU alone, so `simple` stands in for it.
const PLAIN: &str = "plain_add";

/// `simple`'s arguments for the plain kernel's. That has no loop, so it covers no more than its threads.
fn as_for_simple(plain: &[Vec<u8>], threads: u128) -> Vec<Vec<u8>> {
    let len = usize::from_ne_bytes(plain[1][..].try_into().unwrap()).min(threads as usize);
    let array = |start: &[u8], len: &[u8]| [start, len].concat();
    vec![
        array(&plain[0], &plain[1]),
        array(&plain[2], &plain[3]),
        array(&plain[4], &len.to_ne_bytes()),
    ]
}

/// Of the arrays that a function's PTX declares in this space.
pub fn declared_bytes(state: &mut State, function: usize, space: &str) -> Outcome<usize> {
    let Function { module, name, .. } = state.functions[function - 1].clone();
    let Object::Module(entries) = state.object(module)? else { return Err(INVALID_VALUE) };
    Ok(ptx::array_bytes(&entries[&name], space))
}

impl Kernel {
    /// Reads an entry's PTX, and finds the declaration that it was made from.
    fn find(text: &str, name: &str) -> Self {
        let mut declared = vecadd_kernels::entries().chain(vecadd_kernels::lesson_entries());
        let name = if name == PLAIN { "simple_f32" } else { name };
        Self {
            entry: *declared
                .find(|entry| entry.name.to_string() == name)
                .expect("an undeclared kernel"),
            parameter_sizes: ptx::parameter_sizes(text),
            shared_bytes: ptx::array_bytes(text, ".shared"),
            access_before_wait: ptx::access_before_wait(text).map(String::from),
        }
    }

    /// As the driver does, it takes their number and their sizes from the PTX alone.
    unsafe fn read_arguments(&self, list: *const *const u8) -> Result<Vec<Vec<u8>>, String> {
        let sizes = &self.parameter_sizes;
        // SAFETY: the caller guarantees a pointer for each, and that many bytes behind it.
        let read = |(place, &size): (usize, &usize)| match unsafe { *list.add(place) } {
            value if value.is_null() => Err(format!("was given no argument {place}")),
            // SAFETY: as above.
            value => Ok(unsafe { std::slice::from_raw_parts(value, size) }.to_vec()),
        };
        sizes.iter().enumerate().map(read).collect()
    }
}

impl Launch {
    /// Checks a launch, and copies its arguments.
    ///
    /// # Safety
    /// `list` has a pointer for each parameter in the PTX, which is null or points to that many bytes.
    pub unsafe fn new(
        state: &mut State,
        function: usize,
        geometry @ Geometry { grid, block, .. }: Geometry,
        list: *const *const u8,
        is_overlapped: bool,
    ) -> Outcome<Self> {
        let gpu = state.current()?;
        if state.free_memory(gpu) < state.config.gpus[gpu].local_memory {
            return Err(OUT_OF_MEMORY);
        }
        let Function { module, name, kernel, dynamic_bytes } =
            state.functions[function - 1].clone();
        let Object::Module(entries) = state.object(module)? else { return Err(INVALID_VALUE) };
        let kernel = kernel.unwrap_or_else(|| Kernel::find(&entries[&name], &name));
        let number =
            *state.launches.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        state.functions[function - 1].kernel = Some(kernel.clone());
        // SAFETY: the caller guarantees the list.
        let arguments = match unsafe { kernel.read_arguments(list) } {
            Ok(arguments) if name == PLAIN => as_for_simple(&arguments, geometry.threads()),
            Ok(arguments) => arguments,
            Err(breach) => return state.violation(INVALID_VALUE, format!("{name} {breach}")),
        };
        let sizes = Vec::from_iter(arguments.iter().map(Vec::len));
        if sizes.iter().fold(0, |all, &size| all << 8 | size as u128) != kernel.entry.argument_sizes
        {
            let breach =
                format!("{name} takes arguments of {sizes:?} bytes, unlike its declaration");
            return state.violation(INVALID_VALUE, breach);
        }
        let (list, mut extents) = (Vec::from_iter(arguments.iter().map(Vec::as_ptr)), Vec::new());
        // SAFETY: the arguments have just been found to have the declaration's sizes.
        unsafe {
            kernel.entry.describe(list.as_ptr(), &mut |argument| extents.extend(argument.extent))
        };
        if kernel.entry.name.function == "add" {
            // SAFETY: the add's plan follows its arrays.
            let plan: Plan =
                unsafe { arguments[extents.len()].as_ptr().cast::<Plan>().read_unaligned() };
            let [at_once, after_wait] =
                [Handover::AtOnce, Handover::AfterWait].map(|when| plan.handover == when);
            let asked = [plan.holds_inputs, plan.is_backwards(), at_once, after_wait];
            state.planned.iter_mut().zip(asked).for_each(|(count, is)| *count += usize::from(is));
            state.most_packs_backwards =
                state.most_packs_backwards.max(plan.rows * usize::from(asked[1]));
        }
        let limits = [i32::MAX as u32, 65_535, 65_535, 1024, 1024, 64];
        let is_within =
            grid.iter().chain(&block).zip(limits).all(|(size, limit)| (1..=limit).contains(size));
        let breach = if let Some(access) =
            kernel.access_before_wait.as_ref().filter(|_| is_overlapped)
        {
            format!("{name} overlaps a launch, and may run `{access}` without waiting for it")
        } else if !is_within || block.iter().product::<u32>() > 1024 {
            format!("a launch of {grid:?} by {block:?}")
        } else if geometry.shared_bytes > dynamic_bytes.unwrap_or((48 << 10) - kernel.shared_bytes)
        {
            format!(
                "{name} has not been allowed {} bytes of dynamic shared memory",
                geometry.shared_bytes
            )
        } else {
            return Ok(Self {
                module,
                name,
                entry: kernel.entry,
                number,
                geometry,
                arguments,
                extents,
                awaits_previous: kernel.access_before_wait.is_none(),
            });
        };
        state.violation(INVALID_VALUE, breach)
    }

    /// Returns the bytes that it moved.
    pub fn run(&self, state: &mut State, gpu: usize) -> Outcome<usize> {
        if !state.objects.contains_key(&self.module) {
            return state
                .violation(INVALID_VALUE, "a module was unloaded with its kernel queued".into());
        }
        let bytes = |array: &Extent| array.len * array.element_size;
        for array in self.extents.iter().filter(|array| array.len > 0) {
            state.check_reachable(gpu, array.start, bytes(array))?;
        }
        let moved = self.extents.iter().map(bytes).sum();
        self.require_survival(&state.config.gpus[gpu], moved)?;
        let is_on_gpu =
            |array: &Extent| state.holding(array.start, 1).is_some_and(|block| !block.is_pinned);
        let is_out_of_hosts_reach = self.extents.iter().all(is_on_gpu);
        if state.result_cache.note(self, is_out_of_hosts_reach) {
            return Ok(moved);
        }
        let list: Vec<*const u8> =
            self.arguments.iter().map(|argument| argument.as_ptr()).collect();
        let out = self.extents.iter().find(|array| array.is_output).unwrap();
        let (start, size) = (out.start as *mut u8, out.element_size);
        // SAFETY: the arrays were just found in live allocations, and the output is not empty. The
        // launch's maker answers for the kernel's other conditions.
        unsafe {
            let last = start.add(bytes(out) - size);
            let last_before = std::slice::from_raw_parts(last, size).to_vec();
            if self.entry.run_on_cpu(self.geometry, self.geometry.grid, list.as_ptr()).is_err() {
                return Err(LAUNCH_FAILED);
            }
            let GpuConfig { fault, faulty_kernel, .. } = &state.config.gpus[gpu];
            match fault.filter(|_| faulty_kernel.as_ref().is_none_or(|name| *name == self.name)) {
                Some(Fault::SkipLast) => last.copy_from(last_before.as_ptr(), size),
                Some(Fault::FlipBit) => *start ^= 1,
                Some(Fault::Nan) => start.write_bytes(0xff, size),
                Some(Fault::FlushSubnormals) if self.entry.name.element == "f32" => {
                    let sums = std::slice::from_raw_parts_mut(start.cast::<f32>(), out.len);
                    sums.iter_mut().filter(|sum| sum.is_subnormal()).for_each(|sum| *sum = 0.0);
                }
                Some(Fault::Overrun) if state.holding(out.start, bytes(out) + 1).is_some() => {
                    *start.add(bytes(out)) ^= 1;
                }
                Some(Fault::Sticky(code)) => return Err(code),
                Some(Fault::Crash) => std::process::abort(),
                _ => {}
            }
        }
        Ok(moved)
    }

    fn require_survival(&self, gpu: &GpuConfig, bytes: usize) -> Outcome {
        let longest = self.extents.iter().map(|array| array.len).max().unwrap_or(0);
        let of_one_thread =
            longest as f64 / self.geometry.threads() as f64 * MEMORY_LATENCY_SECONDS;
        let seconds = of_one_thread.max(bytes as f64 / gpu.gb_per_s / 1e9);
        match &gpu.dies_at {
            Some((name, number)) if *number == self.number && *name == self.name => {
                Err(LAUNCH_FAILED)
            }
            _ if gpu.watchdog_seconds.is_some_and(|limit| seconds > limit) => Err(LAUNCH_TIMEOUT),
            _ => Ok(()),
        }
    }
}
