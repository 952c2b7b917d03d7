//! What the commands, the tests and the benchmarks measure and ask, beyond the public API.

mod bare_copies;
mod inspect;
mod plain_path;

pub use crate::cpu::{built_for_this_processor, instruction_set};
pub use crate::memory::{cast_view, cast_view_mut};
pub use crate::ops::{Stopwatch, geometry_of_add};
pub use bare_copies::{copy_across_link, queue_device_copy};
pub use inspect::*;
pub use plain_path::{LoadPlain, PlainPath};
