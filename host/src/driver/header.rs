//! The constants and structs of `cuda.h` that cust lacks, or keeps to itself, under their own names.
//!
//! `scripts/check_headers.py` holds them against the header.
#![allow(non_snake_case, non_camel_case_types)]

use std::ffi::c_void;

pub const CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED: u32 = 107;
pub const CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: u32 = 97;
pub const CU_DEV_RESOURCE_TYPE_SM: u32 = 1;
pub const CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: u32 = 8;
pub const CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC: u8 = 1;
pub const CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC: u8 = 1;
pub const CU_GRAPH_USER_OBJECT_MOVE: u32 = 1;
pub const CU_JIT_ERROR_LOG_BUFFER: u32 = 5;
pub const CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: u32 = 6;
pub const CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION: u32 = 6;
pub const CU_MEMORYTYPE_DEVICE: u32 = 2;
pub const CU_MEM_ACCESS_FLAGS_PROT_READWRITE: u32 = 3;
pub const CU_MEM_ALLOCATION_COMP_GENERIC: u8 = 1;
pub const CU_MEM_ALLOCATION_TYPE_PINNED: u32 = 1;
pub const CU_MEM_LOCATION_TYPE_DEVICE: u32 = 1;
pub const CU_POINTER_ATTRIBUTE_CONTEXT: u32 = 1;
pub const CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: u32 = 9;
pub const CU_POINTER_ATTRIBUTE_MEMORY_TYPE: u32 = 2;
pub const CU_STREAM_CAPTURE_MODE_RELAXED: u32 = 2;
pub const CU_STREAM_NON_BLOCKING: u32 = 1;
pub const CU_USER_OBJECT_NO_DESTRUCTOR_SYNC: u32 = 1;

#[derive(Default)]
#[repr(C)]
pub struct CUmemLocation {
    pub r#type: u32,
    pub id: i32,
}

impl CUmemLocation {
    pub fn on(device: i32) -> Self {
        Self { r#type: CU_MEM_LOCATION_TYPE_DEVICE, id: device }
    }
}

#[derive(Default)]
#[repr(C)]
pub struct CUmemPoolProps {
    pub allocType: u32,
    pub handleTypes: u32,
    pub location: CUmemLocation,
    pub _rest: [u64; 9],
}

#[derive(Default)]
#[repr(C)]
pub struct CUmemAllocationProp {
    pub r#type: u32,
    pub requestedHandleTypes: u32,
    pub location: CUmemLocation,
    pub win32HandleMetaData: usize,
    pub allocFlags__compressionType: u8,
    pub _rest: [u8; 7],
}

#[repr(C)]
pub struct CUmemAccessDesc {
    pub location: CUmemLocation,
    pub flags: u32,
}

#[derive(Default)]
#[repr(C)]
pub struct CUdevResource {
    pub _start: [u64; 12],
    pub sm__smCount: u32,
    pub _rest: [u32; 11],
}

#[repr(C)]
pub struct CUlaunchAttribute {
    pub id: u32,
    pub value: [u64; 8],
}

#[repr(C)]
pub struct CUlaunchConfig {
    pub gridDimX: [u32; 3],
    pub blockDimX: [u32; 3],
    pub sharedMemBytes: u32,
    pub hStream: *mut c_void,
    pub attrs: *const CUlaunchAttribute,
    pub numAttrs: u32,
}

#[repr(C)]
pub struct CUDA_KERNEL_NODE_PARAMS_v1 {
    pub func: *mut c_void,
    pub gridDimX: [u32; 3],
    pub blockDimX: [u32; 3],
    pub sharedMemBytes: u32,
    pub kernelParams: *mut c_void,
    pub extra: *mut c_void,
}

#[derive(Default)]
#[repr(C)]
pub struct CUgraphEdgeData {
    pub from_port: u8,
    pub to_port: u8,
    pub r#type: u8,
    pub _reserved: [u8; 5],
}
