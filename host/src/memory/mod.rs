//! Device arrays, views, pinned buffers and queues.

mod arguments;
mod array;
mod mailbox;
mod pinned;
mod queue;
mod scratch;
mod shared_gpu;
mod turning;
mod view;

pub use {arguments::*, array::*, mailbox::*, pinned::*, queue::*, shared_gpu::*, view::*};
