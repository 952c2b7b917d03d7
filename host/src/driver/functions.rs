//! The driver's functions, each forwarded to its library, which is loaded at run time.
//!
//! These are also the symbols that cust links against, so the program needs no toolkit to build and
//! no driver to start. They are hidden: a program or a shared library exports none of them, and so
//! never stands between another library and the driver.
#![allow(non_snake_case, clippy::too_many_arguments)]

use super::codes::SHARED_OBJECT_SYMBOL_NOT_FOUND;
use super::{forwarding, library};
use std::ffi::c_void;
use std::mem::transmute;

type Ptr = *mut c_void;

macro_rules! functions {
    (
        for_us { $($ours:ident $our_arguments:tt;)* }
        optional { $($optional:ident $optional_arguments:tt;)* }
        for_both { $($shared:ident $shared_arguments:tt;)* }
        for_cust { $($theirs:ident $their_arguments:tt;)* }
    ) => {
        /// The functions that vecadd cannot work without.
        pub const REQUIRED: &[&str] = &[$(stringify!($ours),)* $(stringify!($shared)),*];

        $(functions!(@call $ours $our_arguments);)*
        $(functions!(@call $optional $optional_arguments);)*
        $(functions!(@call $shared $shared_arguments); functions!(@link $shared $shared_arguments);)*
        $(functions!(@call $theirs $their_arguments); functions!(@link $theirs $their_arguments);)*
    };
    (@call $name:ident ($($argument:ident: $type:ty),*)) => {
        /// # Safety
        /// As NVIDIA's documentation of the function says.
        pub unsafe fn $name($($argument: $type),*) -> u32 {
            type Signature = unsafe extern "C" fn($($type),*) -> u32;
            static FUNCTION: library::Function = library::Function::named(stringify!($name));
            // SAFETY: the table has the signatures of `cuda.h`, and the caller meets the function's
            // documented conditions.
            unsafe {
                match transmute::<Ptr, Option<Signature>>(FUNCTION.address()) {
                    Some(function) => function($($argument),*),
                    None => SHARED_OBJECT_SYMBOL_NOT_FOUND,
                }
            }
        }
    };
    (@link $name:ident ($($argument:ident: $type:ty),*)) => {
        vecadd_platform::hide_symbol!($name);

        const _: () = {
            #[unsafe(export_name = stringify!($name))]
            unsafe extern "C" fn forward($($argument: $type),*) -> u32 {
                // SAFETY: whoever calls the driver's name meets that function's conditions.
                forwarding::code_for_caller(stringify!($name), unsafe { $name($($argument),*) })
            }
        };
    };
}

// The last two lists get link names. They hold all that cust calls, so that a program can use cust
// beside us.
functions! {
    for_us {
        cuFuncSetAttribute(a: Ptr, b: u32, c: i32);
        cuGraphRetainUserObject(a: Ptr, b: Ptr, c: u32, d: u32);
        cuMemAllocFromPoolAsync(a: Ptr, b: usize, c: Ptr, d: Ptr);
        cuMemPoolCreate(a: Ptr, b: Ptr);
        cuMemPoolDestroy(a: Ptr);
        cuPointerGetAttributes(a: u32, b: Ptr, c: Ptr, d: u64);
        cuStreamGetCaptureInfo_v2(a: Ptr, b: Ptr, c: Ptr, d: Ptr, e: Ptr, f: Ptr);
        cuStreamGetCtx(a: Ptr, b: Ptr);
        cuStreamIsCapturing(a: Ptr, b: Ptr);
        cuStreamQuery(a: Ptr);
        cuThreadExchangeStreamCaptureMode(a: Ptr);
        cuUserObjectCreate(a: Ptr, b: Ptr, c: Ptr, d: u32, e: u32);
    }
    optional {
        cuCtxResetPersistingL2Cache();
        cuCtxGetDevResource(a: Ptr, b: Ptr, c: u32);
        cuGraphAddDependencies_v2(a: Ptr, b: Ptr, c: Ptr, d: Ptr, e: usize);
        cuGraphExecDestroy(a: Ptr);
        cuGraphInstantiateWithFlags(a: Ptr, b: Ptr, c: u64);
        cuGraphLaunch(a: Ptr, b: Ptr);
        cuMemAddressFree(a: u64, b: usize);
        cuMemAddressReserve(a: Ptr, b: usize, c: usize, d: u64, e: u64);
        cuMemCreate(a: Ptr, b: usize, c: Ptr, d: u64);
        cuMemGetAllocationGranularity(a: Ptr, b: Ptr, c: u32);
        cuMemGetAllocationPropertiesFromHandle(a: Ptr, b: u64);
        cuMemMap(a: u64, b: usize, c: usize, d: u64, e: u64);
        cuMemRelease(a: u64);
        cuMemSetAccess(a: u64, b: usize, c: Ptr, d: usize);
        cuMemUnmap(a: u64, b: usize);
        cuStreamWriteValue32_v2(a: Ptr, b: u64, c: u32, d: u32);
    }
    for_both {
        cuCtxGetCurrent(a: Ptr);
        cuCtxGetDevice(a: Ptr);
        cuCtxPopCurrent_v2(a: Ptr);
        cuCtxPushCurrent_v2(a: Ptr);
        cuCtxSetCurrent(a: Ptr);
        cuDeviceGet(a: Ptr, b: i32);
        cuDeviceGetAttribute(a: Ptr, b: u32, c: i32);
        cuDeviceGetCount(a: Ptr);
        cuDeviceGetName(a: Ptr, b: i32, c: i32);
        cuDeviceGetPCIBusId(a: Ptr, b: i32, c: i32);
        cuDeviceGetUuid_v2(a: Ptr, b: i32);
        cuDevicePrimaryCtxRelease_v2(a: i32);
        cuDevicePrimaryCtxRetain(a: Ptr, b: i32);
        cuDeviceTotalMem_v2(a: Ptr, b: i32);
        cuDriverGetVersion(a: Ptr);
        cuEventCreate(a: Ptr, b: u32);
        cuEventDestroy_v2(a: Ptr);
        cuEventElapsedTime(a: Ptr, b: Ptr, c: Ptr);
        cuEventQuery(a: Ptr);
        cuEventRecord(a: Ptr, b: Ptr);
        cuEventSynchronize(a: Ptr);
        cuFuncGetAttribute(a: Ptr, b: u32, c: Ptr);
        cuGetErrorName(a: u32, b: Ptr);
        cuGraphAddKernelNode(a: Ptr, b: Ptr, c: Ptr, d: usize, e: Ptr);
        cuGraphCreate(a: Ptr, b: u32);
        cuGraphDestroy(a: Ptr);
        cuInit(a: u32);
        cuLaunchKernel(a: Ptr, b: u32, c: u32, d: u32, e: u32, f: u32, g: u32, h: u32, i: Ptr, j: Ptr, k: Ptr);
        cuLaunchKernelEx(a: Ptr, b: Ptr, c: Ptr, d: Ptr);
        cuMemAllocHost_v2(a: Ptr, b: usize);
        cuMemAlloc_v2(a: Ptr, b: usize);
        cuMemFreeAsync(a: u64, b: Ptr);
        cuMemFreeHost(a: Ptr);
        cuMemFree_v2(a: u64);
        cuMemGetInfo_v2(a: Ptr, b: Ptr);
        cuMemcpyDtoDAsync_v2(a: u64, b: u64, c: usize, d: Ptr);
        cuMemcpyDtoHAsync_v2(a: Ptr, b: u64, c: usize, d: Ptr);
        cuMemcpyHtoDAsync_v2(a: u64, b: Ptr, c: usize, d: Ptr);
        cuMemsetD8Async(a: u64, b: u8, c: usize, d: Ptr);
        cuModuleGetFunction(a: Ptr, b: Ptr, c: Ptr);
        cuModuleLoadDataEx(a: Ptr, b: Ptr, c: u32, d: Ptr, e: Ptr);
        cuModuleUnload(a: Ptr);
        cuStreamCreateWithPriority(a: Ptr, b: u32, c: i32);
        cuStreamDestroy_v2(a: Ptr);
        cuStreamSynchronize(a: Ptr);
        cuStreamWaitEvent(a: Ptr, b: Ptr, c: u32);
    }
    for_cust {
        cuArray3DCreate_v2(a: Ptr, b: Ptr);
        cuArray3DGetDescriptor_v2(a: Ptr, b: Ptr);
        cuArrayDestroy(a: Ptr);
        cuCtxCreate_v2(a: Ptr, b: u32, c: i32);
        cuCtxDestroy_v2(a: Ptr);
        cuCtxGetApiVersion(a: Ptr, b: Ptr);
        cuCtxGetCacheConfig(a: Ptr);
        cuCtxGetFlags(a: Ptr);
        cuCtxGetLimit(a: Ptr, b: u32);
        cuCtxGetSharedMemConfig(a: Ptr);
        cuCtxGetStreamPriorityRange(a: Ptr, b: Ptr);
        cuCtxSetCacheConfig(a: u32);
        cuCtxSetLimit(a: u32, b: usize);
        cuCtxSetSharedMemConfig(a: u32);
        cuCtxSynchronize();
        cuDestroyExternalMemory(a: Ptr);
        cuDevicePrimaryCtxReset_v2(a: i32);
        cuDevicePrimaryCtxSetFlags_v2(a: i32, b: u32);
        cuExternalMemoryGetMappedBuffer(a: Ptr, b: Ptr, c: Ptr);
        cuFuncSetCacheConfig(a: Ptr, b: u32);
        cuFuncSetSharedMemConfig(a: Ptr, b: u32);
        cuGetErrorString(a: u32, b: Ptr);
        cuGraphDebugDotPrint(a: Ptr, b: Ptr, c: u32);
        cuGraphGetEdges(a: Ptr, b: Ptr, c: Ptr, d: Ptr);
        cuGraphGetNodes(a: Ptr, b: Ptr, c: Ptr);
        cuGraphKernelNodeGetParams(a: Ptr, b: Ptr);
        cuGraphNodeGetType(a: Ptr, b: Ptr);
        cuImportExternalMemory(a: Ptr, b: Ptr);
        cuLaunchHostFunc(a: Ptr, b: Ptr, c: Ptr);
        cuLinkAddData_v2(a: Ptr, b: u32, c: Ptr, d: usize, e: Ptr, f: u32, g: Ptr, h: Ptr);
        cuLinkComplete(a: Ptr, b: Ptr, c: Ptr);
        cuLinkCreate_v2(a: u32, b: Ptr, c: Ptr, d: Ptr);
        cuLinkDestroy(a: Ptr);
        cuMemAdvise(a: u64, b: usize, c: u32, d: i32);
        cuMemAllocAsync(a: Ptr, b: usize, c: Ptr);
        cuMemAllocManaged(a: Ptr, b: usize, c: u32);
        cuMemAllocPitch_v2(a: Ptr, b: Ptr, c: usize, d: usize, e: u32);
        cuMemPrefetchAsync(a: u64, b: usize, c: i32, d: Ptr);
        cuMemcpy2D_v2(a: Ptr);
        cuMemcpyAtoH_v2(a: Ptr, b: Ptr, c: usize, d: usize);
        cuMemcpyDtoD_v2(a: u64, b: u64, c: usize);
        cuMemcpyDtoH_v2(a: Ptr, b: u64, c: usize);
        cuMemcpyHtoA_v2(a: Ptr, b: usize, c: Ptr, d: usize);
        cuMemcpyHtoD_v2(a: u64, b: Ptr, c: usize);
        cuMemsetD16Async(a: u64, b: u16, c: usize, d: Ptr);
        cuMemsetD16_v2(a: u64, b: u16, c: usize);
        cuMemsetD32Async(a: u64, b: u32, c: usize, d: Ptr);
        cuMemsetD32_v2(a: u64, b: u32, c: usize);
        cuMemsetD8_v2(a: u64, b: u8, c: usize);
        cuModuleGetGlobal_v2(a: Ptr, b: Ptr, c: Ptr, d: Ptr);
        cuModuleLoad(a: Ptr, b: Ptr);
        cuModuleLoadData(a: Ptr, b: Ptr);
        cuOccupancyAvailableDynamicSMemPerBlock(a: Ptr, b: Ptr, c: i32, d: i32);
        cuOccupancyMaxActiveBlocksPerMultiprocessor(a: Ptr, b: Ptr, c: i32, d: usize);
        cuOccupancyMaxPotentialBlockSize(a: Ptr, b: Ptr, c: Ptr, d: Ptr, e: usize, f: i32);
        cuPointerGetAttribute(a: Ptr, b: u32, c: u64);
        cuStreamGetFlags(a: Ptr, b: Ptr);
        cuStreamGetPriority(a: Ptr, b: Ptr);
        cuSurfObjectCreate(a: Ptr, b: Ptr);
        cuSurfObjectDestroy(a: u64);
        cuSurfObjectGetResourceDesc(a: Ptr, b: u64);
        cuTexObjectCreate(a: Ptr, b: Ptr, c: Ptr, d: Ptr);
        cuTexObjectDestroy(a: u64);
        cuTexObjectGetResourceDesc(a: Ptr, b: u64);
        cuTexObjectGetResourceViewDesc(a: Ptr, b: u64);
    }
}
