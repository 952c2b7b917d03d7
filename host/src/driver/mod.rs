//! All that speaks to the CUDA driver, apart from `plain`. It goes through cust wherever cust has the call.
//!
//! What keeps it sound:
//!
//! - Every resource holds its `Context` alive, so they can be dropped in any order.
//! - A context is current per thread, so each call and each `Drop` enters it, and on leaving
//!   restores the one that the thread had.
//! - Queued work borrows nothing. Queuing is therefore `unsafe`, and a caller that lends memory
//!   holds a `Pending`, which waits for the stream however the caller leaves.
//! - A wait returns only when its work has ended or the context is dead, even if it fails.
//! - In a forked child, every call fails and nothing is released.
//!
//! What makes it a good guest: our streams do not wait for the default stream, no call waits for
//! the whole context, and no call disturbs another thread's graph capture.

mod allocator;
mod chain;
mod codes;
mod compressible;
mod context;
mod diagnosis;
mod event;
mod forwarding;
mod functions;
mod graph;
mod header;
mod info;
mod kernel;
mod library;
mod memory;
mod module;
mod order;
mod ownership;
mod replay;
mod result;
mod spares;
mod start;
mod stream;

pub(crate) use allocator::Allocator;
pub(crate) use chain::OVERLAPS_IN_GRAPHS;
pub(crate) use context::{Context, Owned};
pub(crate) use event::Event;
pub(crate) use graph::GraphLife;
pub use info::{DriverInfo, GpuInfo, Limits, driver_info, gpu_count, gpu_info};
pub(crate) use kernel::{Call, Function, Words, too_much_shared_memory};
pub(crate) use memory::{DeviceMemory, PinnedMemory};
pub(crate) use module::Module;
pub(crate) use order::{Access, Resource, Timeline, Uses};
pub(crate) use ownership::require_same_process;
pub(crate) use spares::{Allocation, Keeper, Need};
pub(crate) use stream::{Pending, Stream, on_device};
