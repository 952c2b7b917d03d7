//! Device arrays, views, pinned buffers and queues.

pub(crate) mod arguments;
pub(crate) mod array;
pub(crate) mod pinned;
pub(crate) mod queue;
pub(crate) mod scratch;
pub(crate) mod shared_gpu;
pub(crate) mod view;
