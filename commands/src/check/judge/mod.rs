//! Turns what was seen into findings. Nothing here touches a GPU.

mod health;
mod machine;
mod policy;
mod rules;
mod sensors;
mod soak;
mod speed;
mod verdict;

pub use machine::Machine;
pub use policy::{Policy, warning_kinds};
pub use verdict::judge_gpu;
