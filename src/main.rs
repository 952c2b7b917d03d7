//! The `vecadd` command. It is all in commands/, apart from the files that are embedded here.

mod starter;

use std::process::ExitCode;
use vecadd_commands::{Embedded, ReportingAllocator};
use vecadd_host::probe::PlainPath;

#[global_allocator]
static ALLOCATOR: ReportingAllocator = ReportingAllocator;

const PLAIN: &str = include_str!(concat!(env!("OUT_DIR"), "/plain.ptx"));

fn main() -> ExitCode {
    let embedded = Embedded {
        open_gpu: vecadd::open_gpu,
        // SAFETY: build.rs makes sure that this PTX is what the plain kernel compiles to.
        load_plain: |gpu| unsafe { PlainPath::load(gpu, PLAIN) },
        starter: starter::STARTER,
    };
    vecadd_commands::main(&embedded).into()
}
