//! Reads, mends, checks and stores PTX, from either compiler.

pub mod assemble;
pub mod folder;
pub mod hoisting;
pub mod normalise;
pub mod outline;
pub mod pruning;
pub mod records;
pub mod workarounds;
