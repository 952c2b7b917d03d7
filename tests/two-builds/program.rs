//! The program of the projects that `scripts/test-two-builds` makes. Their one kernel gives a constant.

use kernels::{Item, probe};
use vecadd::KernelOps;

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/sm_52.ptx"));

fn main() -> vecadd::Result<()> {
    let gpu = vecadd::open_gpu(0)?.with_kernels(vecadd::include_kernels!())?;
    let on_cpu = probe::call(Item::default());
    gpu.resources(probe)?;
    // The fake driver runs only vecadd's own kernels.
    if gpu.name() == "Fake GPU" {
        assert!(PTX.contains(&format!(", {on_cpu};")), "the PTX lacks {on_cpu}");
    } else {
        assert_eq!(gpu.transform(probe, &[Item::default(); 1000])?, [on_cpu; 1000]);
    }
    println!("both give {on_cpu}");
    Ok(())
}
