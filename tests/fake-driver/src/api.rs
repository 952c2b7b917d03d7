//! The driver's functions. Handles and addresses are all `usize`.

use crate::codes::*;
use crate::config::GpuConfig;
use crate::header::*;
use crate::kernel::{MOST_SHARED_BYTES, declared_bytes};
use crate::ptx;
use crate::result_cache::Launch;
use crate::state::{CAPTURE_MODE, CONTEXTS, Function, Object, Outcome, State, Work};
use std::ffi::{CStr, c_char};
use vecadd_device::Geometry;

/// Calls that let go of something. When made to fail they still do, as no caller could recover it.
const RELEASES: [&str; 7] =
    ["Free", "Unmap", "Destroy", "Unload", "Release", "PopCurrent", "SetCurrent"];

/// A green context's handle is its primary context's plus this.
const GREEN: usize = 1000;
const PAGE: usize = 2 << 20;

pub fn dispatch(
    call: &'static str,
    gpu: Option<usize>,
    body: impl FnOnce(&mut State) -> Outcome,
) -> u32 {
    let mut state = State::lock();
    match state.injected_failure(call, gpu) {
        None => state.guard_captures(call).and_then(|()| body(&mut state)).err().unwrap_or(0),
        Some(Some(code)) => {
            if RELEASES.iter().any(|word| call.contains(word)) {
                let _ = body(&mut state);
            }
            code
        }
        Some(None) => {
            let file = state
                .config
                .locks_when_hung
                .as_ref()
                .map(|path| std::fs::File::create(path).unwrap());
            file.iter().for_each(|file| file.lock().unwrap());
            loop {
                std::thread::park();
            }
        }
    }
}

macro_rules! api {
    ($state:ident; $($name:ident($($argument:ident: $type:ty),*) $(on $gpu:ident)? => $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, unused_variables)]
        unsafe extern "C" fn $name($($argument: $type),*) -> u32 {
            // SAFETY: callers pass the pointers that NVIDIA's documentation asks for.
            dispatch(stringify!($name), None$(.or(Some($gpu as usize)))?, |$state| unsafe { $body })
        }
    )*};
}
pub(crate) use api;

/// Stores a result through an out-pointer.
pub unsafe fn put<T>(out: *mut T, value: T) -> Outcome {
    // SAFETY: the caller's pointer is valid.
    unsafe { out.write(value) };
    Ok(())
}

unsafe fn put_text(out: *mut u8, room: usize, text: &str) -> Outcome {
    let length = text.len().min(room - 1);
    // SAFETY: the caller's buffer has `room` bytes.
    unsafe {
        out.copy_from(text.as_ptr(), length);
        put(out.add(length), 0)
    }
}

api! { state;
    cuInit(flags: u32) => if visible_gpus(state) == 0 { Err(NO_DEVICE) } else { Ok(()) };
    cuDriverGetVersion(out: *mut i32) => put(out, state.config.version);
    cuGetErrorName(code: u32, out: *mut *const c_char) => put(out, error_name(code)?.as_ptr());
    cuGetErrorString(code: u32, out: *mut *const c_char) => put(out, error_name(code)?.as_ptr());

    cuDeviceGetCount(out: *mut i32) => put(out, visible_gpus(state) as i32);
    cuDeviceGet(out: *mut i32, gpu: i32) on gpu => put(out, gpu);
    cuDeviceGetName(out: *mut u8, room: i32, gpu: i32) on gpu => put_text(out, room as usize, &state.config.gpus[gpu as usize].name);
    cuDeviceGetPCIBusId(out: *mut u8, room: i32, gpu: i32) on gpu => put_text(out, room as usize, &format!("0000:{:02X}:00.0", gpu + 1));
    cuDeviceGetUuid_v2(out: *mut [u8; 16], gpu: i32) on gpu => put(out, [0xa0 + gpu as u8; 16]);
    cuDeviceTotalMem_v2(out: *mut usize, gpu: i32) on gpu => put(out, state.config.gpus[gpu as usize].memory);
    cuDeviceGetAttribute(out: *mut i32, which: u32, gpu: i32) on gpu => put(out, attribute(which, &state.config.gpus[gpu as usize])?);

    cuDevicePrimaryCtxRetain(out: *mut usize, gpu: i32) on gpu => {
        *state.retains.entry(gpu as usize).or_default() += 1;
        put(out, gpu as usize + 1)
    };
    cuDevicePrimaryCtxRelease_v2(gpu: i32) on gpu => release_context(state, gpu as usize);
    cuCtxGetCurrent(out: *mut usize) => put(out, CONTEXTS.with_borrow(|stack| stack.last().copied().unwrap_or(0)));
    cuCtxSetCurrent(context: usize) => CONTEXTS.with_borrow_mut(|stack| {
        stack.pop();
        stack.extend((context != 0).then_some(context));
        Ok(())
    });
    cuCtxPushCurrent_v2(context: usize) => {
        CONTEXTS.with_borrow_mut(|stack| stack.push(context % GREEN));
        Ok(())
    };
    cuCtxPopCurrent_v2(out: *mut usize) => put(out, CONTEXTS.with_borrow_mut(Vec::pop).ok_or(INVALID_CONTEXT)?);
    cuCtxGetDevice(out: *mut i32) => put(out, state.current()? as i32);
    cuThreadExchangeStreamCaptureMode(mode: *mut u32) => put(mode, CAPTURE_MODE.replace(*mode));
    cuCtxSynchronize() => state.wait_for_all();

    cuMemGetInfo_v2(free: *mut usize, total: *mut usize) => {
        let gpu = state.current()?;
        put(free, state.free_memory(gpu)).and(put(total, state.config.gpus[gpu].memory))
    };
    cuMemAlloc_v2(out: *mut usize, bytes: usize) => put(out, state.allocate(bytes, false)?);
    cuMemAllocHost_v2(out: *mut usize, bytes: usize) => put(out, state.allocate(bytes, true)?);
    cuMemFree_v2(address: usize) => {
        state.finish_default_streams();
        state.free(address)
    };
    cuMemFreeHost(address: usize) => state.free(address);
    cuMemPoolCreate(out: *mut usize, properties: usize) => {
        let gpu = state.current()?;
        if state.config.gpus[gpu].pools { put(out, state.create(Object::MemoryPool)?) } else { Err(NOT_SUPPORTED) }
    };
    cuMemPoolDestroy(pool: usize) => state.destroy(pool);
    cuMemAllocFromPoolAsync(out: *mut usize, bytes: usize, pool: usize, stream: usize) => {
        state.object(pool)?;
        put(out, state.allocate(bytes, false)?)
    };
    cuMemFreeAsync(address: usize, stream: usize) => state.free(address);
    cuPointerGetAttributes(count: u32, which: *const u32, answers: *const *mut usize, address: usize) => {
        let block = state.holding(address, 1);
        (0..count as usize).try_for_each(|n| match (*which.add(n), *answers.add(n)) {
            (CU_POINTER_ATTRIBUTE_CONTEXT, out) => put(out, block.map_or(0, |block| block.gpu + 1)),
            (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, out) => put(out.cast(), block.map_or(0, |block| if block.is_pinned { CU_MEMORYTYPE_HOST } else { CU_MEMORYTYPE_DEVICE })),
            (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, out) => put(out.cast(), block.map_or(-2, |block| block.gpu as i32)),
            _ => Err(INVALID_VALUE),
        })
    };
    cuMemGetAllocationGranularity(out: *mut usize, properties: usize, option: u32) => put(out, PAGE);
    cuMemCreate(out: *mut usize, bytes: usize, properties: *const CUmemAllocationProp, flags: u64) => {
        let (gpu, asked) = (state.current()?, &*properties);
        if !bytes.is_multiple_of(PAGE) || asked.r#type != CU_MEM_ALLOCATION_TYPE_PINNED || !asked.location.is_on(gpu) {
            return state.violation(INVALID_VALUE, "memory was created in no whole pages of this GPU".into());
        }
        let is_compressible = asked.allocFlags__compressionType == CU_MEM_ALLOCATION_COMP_GENERIC && state.config.gpus[gpu].compresses == Some(true);
        put(out, state.create(Object::Pages { is_compressible })?)
    };
    cuMemGetAllocationPropertiesFromHandle(out: *mut CUmemAllocationProp, pages: usize) => {
        put(&raw mut (*out).allocFlags__compressionType, matches!(state.object(pages)?, Object::Pages { is_compressible: true }).into())
    };
    cuMemRelease(pages: usize) => state.destroy(pages);
    // The reserved range is what holds the data here.
    cuMemAddressReserve(out: *mut usize, bytes: usize, alignment: usize, hint: usize, flags: u64) => put(out, state.allocate(bytes, false)?);
    cuMemMap(address: usize, bytes: usize, offset: usize, pages: usize, flags: u64) => {
        let gpu = state.object(pages).map(drop).and(state.current())?;
        state.check_reachable(gpu, address, bytes).map(|()| _ = state.mappings.insert(address))
    };
    cuMemSetAccess(address: usize, bytes: usize, access: *const CUmemAccessDesc, count: usize) => {
        let is_allowed = (*access).location.is_on(state.current()?) && (*access).flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        if state.mappings.contains(&address) && is_allowed { Ok(()) } else { Err(INVALID_VALUE) }
    };
    cuMemUnmap(address: usize, bytes: usize) => state.mappings.remove(&address).then_some(()).ok_or(INVALID_VALUE);
    cuMemAddressFree(address: usize, bytes: usize) => if state.mappings.contains(&address) { Err(INVALID_VALUE) } else { state.free(address) };
    cuMemsetD8Async(to: usize, value: u8, bytes: usize, stream: usize) => state.queue(stream, Work::Write { to, bytes: vec![value; bytes] });
    cuMemsetD8_v2(to: usize, value: u8, bytes: usize) => state.queue(0, Work::Write { to, bytes: vec![value; bytes] });
    cuMemcpyDtoDAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) => state.queue(stream, Work::Copy { from, to, bytes });
    cuMemcpyHtoDAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) => upload(state, from, to, bytes, stream);
    cuMemcpyDtoHAsync_v2(to: usize, from: usize, bytes: usize, stream: usize) => download(state, from, to, bytes, stream);
    cuMemcpyHtoD_v2(to: usize, from: usize, bytes: usize) => upload(state, from, to, bytes, 0);
    cuMemcpyDtoH_v2(to: usize, from: usize, bytes: usize) => download(state, from, to, bytes, 0);

    cuStreamCreateWithPriority(out: *mut usize, flags: u32, priority: i32) => put(out, state.create_stream(flags == CU_STREAM_DEFAULT)?);
    cuStreamDestroy_v2(stream: usize) => state.destroy_stream(stream);
    cuStreamSynchronize(stream: usize) => state.wait(stream);
    cuStreamQuery(stream: usize) => state.end_of(stream).and_then(|end| state.query(end));
    cuStreamWriteValue32_v2(stream: usize, to: usize, value: u32, flags: u32) => state.queue(stream, Work::Write { to, bytes: value.to_ne_bytes().into() });
    cuStreamWaitEvent(stream: usize, event: usize, flags: u32) => state.position_of(event).and_then(|at| state.queue(stream, Work::After(at)));
    cuStreamGetCtx(stream: usize, out: *mut usize) => {
        let gpu = state.current()?;
        let gpu = state.streams.get(&stream).map_or(gpu, |stream| stream.gpu);
        put(out, gpu + 1 + state.config.gpus[gpu].green_multiprocessors.map_or(0, |_| GREEN))
    };
    cuCtxGetDevResource(context: usize, out: *mut CUdevResource, kind: u32) => {
        put(&raw mut (*out).sm__smCount, state.config.gpus[context % GREEN - 1].green_multiprocessors.ok_or(INVALID_VALUE)?)
    };

    cuEventCreate(out: *mut usize, flags: u32) => put(out, state.create(Object::Event((0, 0), None))?);
    cuEventDestroy_v2(event: usize) => state.destroy(event);
    cuEventRecord(event: usize, stream: usize) => state.record(event, stream);
    cuEventSynchronize(event: usize) => state.position_of(event).and_then(|at| state.wait_until(at));
    cuEventQuery(event: usize) => state.position_of(event).and_then(|at| state.query(at));
    cuEventElapsedTime(out: *mut f32, start: usize, stop: usize) => {
        let (gpu, seconds) = (state.current()?, time_of(state, stop)? - time_of(state, start)?);
        put(out, (seconds * 1e3 * state.config.gpus[gpu].event_time_factor) as f32)
    };

    cuModuleLoadDataEx(out: *mut usize, image: *const c_char, count: u32, options: *const u32, values: *const usize) => {
        let ptx = CStr::from_ptr(image).to_str().or(Err(INVALID_PTX))?;
        match refusal(state, ptx)? {
            None => put(out, state.create(Object::Module(ptx::entries(ptx)))?),
            Some((code, log)) if count == 2 => put_text(*values as *mut u8, *values.add(1), log).and(Err(code)),
            Some((code, _)) => Err(code),
        }
    };
    cuModuleUnload(module: usize) => state.destroy(module);
    cuModuleGetFunction(out: *mut usize, module: usize, name: *const c_char) => {
        let name = CStr::from_ptr(name).to_string_lossy().into_owned();
        if !matches!(state.object(module)?, Object::Module(entries) if entries.contains_key(&name)) {
            return Err(NOT_FOUND);
        }
        state.functions.push(Function { module, name, kernel: None, dynamic_bytes: None });
        put(out, state.functions.len())
    };
    cuFuncGetAttribute(out: *mut i32, which: u32, function: usize) => put(out, match which {
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => 1024,
        CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => declared_bytes(state, function, ".shared")? as i32,
        CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => declared_bytes(state, function, ".local")? as i32,
        CU_FUNC_ATTRIBUTE_NUM_REGS => 32,
        _ => return Err(INVALID_VALUE),
    });
    cuFuncSetAttribute(function: usize, which: u32, bytes: i32) => {
        let total = declared_bytes(state, function, ".shared")? + bytes as u32 as usize;
        if which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || total > MOST_SHARED_BYTES {
            return Err(INVALID_VALUE);
        }
        state.functions[function - 1].dynamic_bytes = Some(bytes as usize);
        Ok(())
    };

    cuLaunchKernel(
        function: usize, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32,
        shared: u32, stream: usize, arguments: *const *const u8, extra: usize
    ) => {
        let geometry = Geometry::new([gx, gy, gz], [bx, by, bz]).with_shared_bytes(shared as usize);
        let launch = Launch::new(state, function, geometry, arguments, false)?;
        state.queue(stream, Work::Launch(launch.into()))
    };
    cuLaunchKernelEx(config: *const CUlaunchConfig, function: usize, arguments: *const *const u8, extra: usize) => {
        let CUlaunchConfig { gridDimX: grid, blockDimX: block, hStream: stream, numAttrs, .. } = *config;
        let geometry = Geometry::new(grid, block).with_shared_bytes((*config).sharedMemBytes as usize);
        let launch = Launch::new(state, function, geometry, arguments, numAttrs > 0)?;
        state.queue(stream, Work::Launch(launch.into()))
    };
}

/// Understands only lists that count up from 0, which is enough to hide GPUs.
fn visible_gpus(state: &State) -> usize {
    let all = state.config.gpus.len();
    std::env::var("CUDA_VISIBLE_DEVICES").map_or(all, |list| {
        list.split(',').zip(0..all).take_while(|(entry, gpu)| *entry == gpu.to_string()).count()
    })
}

fn error_name(code: u32) -> Outcome<&'static CStr> {
    Ok(match code {
        OUT_OF_MEMORY => c"CUDA_ERROR_OUT_OF_MEMORY",
        DEVICE_UNAVAILABLE => c"CUDA_ERROR_DEVICE_UNAVAILABLE",
        NO_DEVICE => c"CUDA_ERROR_NO_DEVICE",
        ECC_UNCORRECTABLE => c"CUDA_ERROR_ECC_UNCORRECTABLE",
        ILLEGAL_ADDRESS => c"CUDA_ERROR_ILLEGAL_ADDRESS",
        SYSTEM_DRIVER_MISMATCH => c"CUDA_ERROR_SYSTEM_DRIVER_MISMATCH",
        UNKNOWN => c"CUDA_ERROR_UNKNOWN",
        _ => return Err(INVALID_VALUE),
    })
}

/// A small card: two multiprocessors, 256 KiB of L2, and a peak of 1,000 GB/s.
fn attribute(which: u32, gpu: &GpuConfig) -> Outcome<i32> {
    Ok(match which {
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK
        | CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X
        | CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y => 1024,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z => 64,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => i32::MAX,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y | CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z => 65_535,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK => 48 << 10,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT => 2,
        CU_DEVICE_ATTRIBUTE_INTEGRATED => gpu.integrated.into(),
        CU_DEVICE_ATTRIBUTE_ECC_ENABLED => 1,
        CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE => (4e9 / f64::from(gpu.bus_bits)) as i32,
        CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH => gpu.bus_bits,
        CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE => 256 << 10,
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR => 2048,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => gpu.capability as i32 / 10,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => gpu.capability as i32 % 10,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => MOST_SHARED_BYTES as _,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => 228 << 10,
        CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED => gpu.compresses.is_some().into(),
        _ => return Err(INVALID_VALUE),
    })
}

fn release_context(state: &mut State, gpu: usize) -> Outcome {
    let count = state.retains.entry(gpu).or_default();
    let Some(left) = count.checked_sub(1) else {
        return state.violation(INVALID_VALUE, "a context was released too often".into());
    };
    *count = left;
    let has_resources = state.allocations.values().any(|block| block.gpu == gpu)
        || state.objects.values().any(|(owner, _)| *owner == gpu);
    if left == 0 && has_resources {
        return state
            .violation(INVALID_VALUE, "a context was destroyed before its resources".into());
    }
    Ok(())
}

/// As in the real driver, pageable memory is read during the call, and pinned memory later.
unsafe fn upload(
    state: &mut State,
    from: usize,
    to: usize,
    bytes: usize,
    stream: usize,
) -> Outcome {
    if state.holding(from, bytes).is_some() {
        return state.queue(stream, Work::Copy { from, to, bytes });
    }
    // SAFETY: the caller's range is valid.
    let bytes = unsafe { std::slice::from_raw_parts(from as *const u8, bytes) }.to_vec();
    state.queue(stream, Work::Write { to, bytes })
}

/// As in the real driver, a copy to pageable memory waits for its stream.
unsafe fn download(
    state: &mut State,
    from: usize,
    to: usize,
    bytes: usize,
    stream: usize,
) -> Outcome {
    if state.holding(to, bytes).is_some() {
        return state.queue(stream, Work::Copy { from, to, bytes });
    }
    let gpu = state.current()?;
    state.wait(stream).and_then(|()| state.check_reachable(gpu, from, bytes))?;
    // SAFETY: the source is a live allocation, and the caller's range is valid.
    unsafe { (to as *mut u8).copy_from(from as *const u8, bytes) };
    Ok(())
}

fn time_of(state: &mut State, event: usize) -> Outcome<f64> {
    if let Object::Event(_, Some(time)) = *state.object(event)? { Ok(time) } else { Err(NOT_READY) }
}

/// The code and the log with which the driver's compiler would refuse this PTX.
fn refusal(state: &mut State, ptx: &str) -> Outcome<Option<(u32, &'static str)>> {
    let gpu = state.current()?;
    let target =
        ptx.split_once(".target sm_").and_then(|(_, rest)| rest.get(..2)?.parse::<u32>().ok());
    Ok(match target {
        None => Some((INVALID_PTX, "fatal: missing .version directive")),
        Some(target) if target > state.config.newest_target => {
            Some((UNSUPPORTED_PTX_VERSION, "fatal: unsupported .version"))
        }
        Some(target) if target > state.config.gpus[gpu].capability => Some((
            218,
            "fatal: SM version specified by .target is higher than default SM version assumed",
        )),
        Some(_) => None,
    })
}
