//! What the commands share of the command line: flags, the choice of a device, and printing.

pub mod common;
pub mod device;
pub mod only;
pub mod out_of_memory;
pub mod output;
pub mod parse;
pub mod progress;
