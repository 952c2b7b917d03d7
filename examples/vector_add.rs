//! The life cycle of a CUDA program. Its kernel is `plain_add`, in kernels/src/plain.rs, and its cust
//! calls are in host/src/plain.rs.

mod common;

use anyhow::{Result, ensure};
use vecadd_host::plain::PlainAdd;

fn main() -> Result<()> {
    common::require_gpu();
    // SAFETY: build.rs makes sure that this PTX is what the kernel compiles to.
    let plain = unsafe { PlainAdd::load(0, include_str!(concat!(env!("OUT_DIR"), "/plain.ptx")))? };
    let (a, b, mut sum) = ([1.0, 2.0, 3.0], [10.0, 20.0, 30.0], [0.0; 3]);
    let (found, _time) = plain.run(&a, &b, &mut sum)?;
    ensure!(found.passed(), "{found:?}");
    println!("verified: {a:?} + {b:?} = {sum:?}");
    Ok(())
}
