//! What everything uses: addresses, threads and large vectors.

pub(crate) mod fault;
pub(crate) mod fork;
mod host_vec;
mod pointer;
pub(crate) mod threads;

pub use host_vec::zeroed_vec;
pub use threads::{for_each_chunk, for_each_chunk_mut, thread_count};
pub(crate) use {fault::*, pointer::*, threads::*};

macro_rules! knob {
    ($name:literal, $default:expr) => {{
        static KNOB: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        *KNOB.get_or_init(|| {
            std::env::var(concat!("K_", $name)).map_or($default as usize, |v| v.parse().unwrap())
        })
    }};
}
pub(crate) use knob;
