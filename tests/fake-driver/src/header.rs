//! Constants and structs of `cuda.h`. `scripts/check_headers.py` holds them against it.

pub const CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: u32 = 1;
pub const CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: u32 = 2;
pub const CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: u32 = 3;
pub const CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: u32 = 4;
pub const CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: u32 = 5;
pub const CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: u32 = 6;
pub const CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: u32 = 7;
pub const CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: u32 = 8;
pub const CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: u32 = 16;
pub const CU_DEVICE_ATTRIBUTE_INTEGRATED: u32 = 18;
pub const CU_DEVICE_ATTRIBUTE_ECC_ENABLED: u32 = 32;
pub const CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: u32 = 36;
pub const CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: u32 = 37;
pub const CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: u32 = 38;
pub const CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: u32 = 39;
pub const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: u32 = 75;
pub const CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: u32 = 76;
pub const CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: u32 = 81;
pub const CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: u32 = 97;
pub const CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED: u32 = 107;
pub const CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: u32 = 0;
pub const CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: u32 = 1;
pub const CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: u32 = 3;
pub const CU_FUNC_ATTRIBUTE_NUM_REGS: u32 = 4;
pub const CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: u32 = 8;
pub const CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC: u8 = 1;
pub const CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC: u8 = 1;
pub const CU_GRAPH_USER_OBJECT_MOVE: u32 = 1;
pub const CU_MEMORYTYPE_DEVICE: u32 = 2;
pub const CU_MEMORYTYPE_HOST: u32 = 1;
pub const CU_MEM_ACCESS_FLAGS_PROT_READWRITE: u32 = 3;
pub const CU_MEM_ALLOCATION_COMP_GENERIC: u8 = 1;
pub const CU_MEM_ALLOCATION_TYPE_PINNED: u32 = 1;
pub const CU_MEM_LOCATION_TYPE_DEVICE: u32 = 1;
pub const CU_POINTER_ATTRIBUTE_CONTEXT: u32 = 1;
pub const CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: u32 = 9;
pub const CU_POINTER_ATTRIBUTE_MEMORY_TYPE: u32 = 2;
pub const CU_STREAM_CAPTURE_MODE_RELAXED: u32 = 2;
pub const CU_STREAM_DEFAULT: u32 = 0;
pub const CU_USER_OBJECT_NO_DESTRUCTOR_SYNC: u32 = 1;

#[repr(C)]
pub struct CUmemLocation {
    pub r#type: u32,
    pub id: i32,
}

impl CUmemLocation {
    pub fn is_on(&self, gpu: usize) -> bool {
        (self.r#type, self.id) == (CU_MEM_LOCATION_TYPE_DEVICE, gpu as i32)
    }
}

#[repr(C)]
pub struct CUmemAllocationProp {
    pub r#type: u32,
    requestedHandleTypes: u32,
    pub location: CUmemLocation,
    win32HandleMetaData: usize,
    pub allocFlags__compressionType: u8,
}

#[repr(C)]
pub struct CUmemAccessDesc {
    pub location: CUmemLocation,
    pub flags: u32,
}

#[repr(C)]
pub struct CUdevResource {
    _start: [u64; 12],
    pub sm__smCount: u32,
    _rest: [u32; 11],
}

#[repr(C)]
pub struct CUlaunchConfig {
    pub gridDimX: [u32; 3],
    pub blockDimX: [u32; 3],
    pub sharedMemBytes: u32,
    pub hStream: usize,
    attrs: usize,
    pub numAttrs: u32,
}

#[repr(C)]
pub struct CUDA_KERNEL_NODE_PARAMS_v1 {
    pub func: usize,
    pub gridDimX: [u32; 3],
    pub blockDimX: [u32; 3],
    pub sharedMemBytes: u32,
    pub kernelParams: usize,
    extra: usize,
}

#[repr(C)]
pub struct CUgraphEdgeData {
    pub from_port: u8,
    pub to_port: u8,
    pub r#type: u8,
    _reserved: [u8; 5],
}
