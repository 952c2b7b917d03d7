//! `vecadd devices`: the driver, and what each GPU offers.

use crate::cli::common::Common;
use crate::cli::device;
use crate::cli::output::{self, Report};
use crate::devices::{self, DevicesReport, Properties};
use crate::shared::Identity;
use anyhow::Result;
use std::fmt;
use vecadd_arrays::Exit;
use vecadd_arrays::units::{bytes, rounded};

pub fn main(common: &Common) -> Result<Exit> {
    output::show(&devices::list(device::one_or_all(common, "devices")?)?, common.json)
}

impl Report for DevicesReport {
    const COMMAND: &str = "devices";

    fn exit(&self) -> Exit {
        Self::exit(self)
    }

    fn write_text(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.driver, self.driver.library)?;
        output::write_warnings(f, &self.driver.warnings)?;
        writeln!(f)?;
        for entry in &self.gpus {
            write!(f, "\nGPU {}", entry.ordinal)?;
            match entry.identity.as_ref().zip(entry.properties.as_ref()) {
                Some((gpu, properties)) => write_gpu(f, gpu, properties)?,
                None => writeln!(f)?,
            }
            if let Some(problem) = &entry.error {
                writeln!(f, "  error: {}", problem.message.replace('\n', "\n  "))?;
            }
        }
        Ok(())
    }
}

fn write_gpu(f: &mut fmt::Formatter<'_>, gpu: &Identity, has: &Properties) -> fmt::Result {
    let size = |count: usize| bytes(count as u128);
    let axes = |[x, y, z]: [u32; 3]| format!("{x} × {y} × {z}");
    let free = has.free_memory_bytes.map_or("an unknown amount".into(), size);
    let (per_block, per_multiprocessor) =
        (size(has.shared_memory_per_block_bytes), size(has.shared_memory_per_multiprocessor_bytes));
    writeln!(f, ": {}", gpu.name)?;
    let lines = [
        ("UUID", gpu.uuid.clone()),
        ("PCI address", gpu.pci_address.clone()),
        ("compute capability", gpu.compute_capability.clone()),
        ("multiprocessors", has.multiprocessors.to_string()),
        ("memory", format!("{free} free of {}", size(has.total_memory_bytes))),
        (
            "peak bandwidth",
            gpu.peak_gb_per_s.map_or("unknown".into(), |peak| format!("{} GB/s", rounded(peak))),
        ),
        ("L2 cache", size(has.l2_bytes)),
        ("ECC", if has.ecc { "on" } else { "off" }.into()),
        (
            "largest block",
            format!("{} threads, within {}", has.max_threads_per_block, axes(has.max_block)),
        ),
        ("largest grid", axes(has.max_grid)),
        ("shared memory", format!("{per_block} a block, {per_multiprocessor} a multiprocessor")),
    ];
    lines.iter().try_for_each(|(name, value)| writeln!(f, "  {name:<20}{value}"))
}
