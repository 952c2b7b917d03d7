//! How the host runs a kernel of cases.

use crate::BLOCK;
use vecadd::{Cpu, DeviceArray, Geometry, Gpu, KernelOps, Result};
use vecadd_device::{Declaration, Input, Output};

/// Where a case runs, with the bytes of its rows.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Cpu(&'a [u8]),
    Gpu(&'a Gpu, &'a DeviceArray<u8>),
}

/// The cases of one kernel.
#[derive(Clone, Copy)]
pub struct Group {
    /// Each one's name and source.
    pub cases: &'static [(&'static str, &'static str)],
    /// Runs the case of this number, and overwrites a result for each row.
    ///
    /// # Safety
    /// The rows are aligned `Operands`, as many as the results, and fill whole blocks.
    pub launch: unsafe fn(Place, usize, &mut [u64]) -> Result<()>,
}

pub unsafe fn launch<K>(kernel: K, place: Place, number: usize, results: &mut [u64]) -> Result<()>
where
    K: Declaration<Arguments = (usize, Input<u8>, Output<u64>)>,
{
    let geometry = Geometry::covering(results.len(), BLOCK as u32);
    match place {
        // SAFETY: the caller guarantees the rows, and each gets a thread.
        Place::Cpu(rows) => unsafe { Cpu::new().launch(kernel, geometry, (number, rows, results)) },
        Place::Gpu(gpu, rows) => {
            let mut on_gpu = gpu.upload(results)?;
            // SAFETY: the caller guarantees the rows, and each gets a thread.
            unsafe { gpu.launch_on_arrays(kernel, geometry, (number, rows, &mut on_gpu))? };
            on_gpu.download_into(results)
        }
    }
}
