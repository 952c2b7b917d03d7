//! The host side of vecadd. Depend on `vecadd`, which adds the PTX and re-exports the lasting API.
//!
//! The modules are grouped from the bottom up, and no group imports from a later one. Nothing here
//! prints.

// What everything uses.
mod element;
mod error;
mod fault;
mod fork;
mod host_vec;
mod pointer;
mod threads;

// The one module that speaks to CUDA.
mod driver;

// Launches: their shape, their arguments, their order, and the code that they run.
mod call;
mod kernels;
mod launch;
mod limits;
mod operands;
mod order;
mod program;
mod signatures;

// Element-wise work, and the ways to do it on host memory.
mod add;
mod compare;
mod cpu;
mod operation;
mod pipeline;
mod reference;
mod stream_functions;
mod verify;

// Memory and queues.
mod array;
mod device;
mod pass;
mod pinned;
mod queue;
mod scratch;
mod view;

// What users call.
mod adder;
mod all_cores;
mod backend;
mod dot;
mod engine;
mod gpu;
#[cfg(feature = "cust")]
mod interop;
mod kernel_ops;
mod stream_ops;

// What the tools, the examples and the tests call.
mod bare_copies;
mod inspect;
mod simulator;
mod stopwatch;

pub use adder::Adder;
pub use all_cores::Cpu;
pub use array::DeviceArray;
pub use backend::Backend;
pub use compare::{Difference, Differences};
pub use driver::gpu_count;
pub use element::{Element, Float};
pub use error::{Error, ErrorKind, Result};
pub use gpu::Gpu;
pub use kernel_ops::KernelOps;
pub use kernels::Kernels;
pub use launch::{Kernel, Launch};
pub use operands::Source;
pub use pinned::PinnedBuffer;
pub use queue::Queue;
pub use stream_ops::StreamOps;
pub use vecadd_device::Geometry;
pub use verify::{Mismatch, Verification, verify, verify_map, verify_map_within};
pub use view::{DeviceView, DeviceViewMut};
#[cfg(feature = "cust")]
pub use {cust_half, interop::CustElement};

/// What vecadd's own tools, examples, tests and benchmarks use. It changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::bare_copies::{copy_across_link, queue_device_copy};
    pub use crate::compare::{compare, compare_within};
    pub use crate::cpu::instruction_set;
    pub use crate::driver::{DriverInfo, GpuInfo, Limits, driver_info, gpu_info};
    pub use crate::element::{Dtype, Number, Wide};
    pub use crate::gpu::{open, open_embedded};
    pub use crate::host_vec::zeroed_vec;
    pub use crate::inspect::{
        default_blocks, free_memory_of, geometry_of_add, info_of, jobs_by_copy_engines,
        release_held_inputs,
    };
    pub use crate::launch::ValidLaunch;
    pub use crate::program::Build;
    pub use crate::reference::{reference_add, reference_dot};
    pub use crate::simulator::Simulator;
    pub use crate::stopwatch::Stopwatch;
    pub use crate::threads::{for_each_chunk, for_each_chunk_mut, thread_count};
    pub use crate::verify::verify_against;
    pub use half::{bf16, f16};
}
