//! Fills large arrays and checks their sums on the GPU, where the CPU would take a hundred times as long.
//!
//! The GPU is not its own only judge. It must first notice sums that are known to be wrong, and the CPU
//! checks a part of every array too.

use crate::check::figures::Flaw;
use anyhow::Result;
use vecadd_arrays::data::hash;
use vecadd_arrays::verification::WrongElement;
use vecadd_host::{DeviceArray, Geometry, Gpu};
use vecadd_kernels::patterns::{
    ELEMENTS_A_THREAD, RECORD, count_wrong_sums, fill_pattern, pattern,
};

const BLOCK: u32 = 256;
const RECORDS_KEPT: usize = 8;
/// Elements of each array that the CPU checks.
const SAMPLE: usize = 4096;

fn covering(array: &DeviceArray<u64>) -> Geometry {
    Geometry::covering(array.len().div_ceil(ELEMENTS_A_THREAD), BLOCK)
}

/// The seed of the pattern with this number.
pub fn seed(number: usize) -> u64 {
    hash(4, number)
}

pub fn fill(gpu: &Gpu, array: &mut DeviceArray<u64>, seed: u64) -> vecadd_host::Result<()> {
    // SAFETY: the launch is one line of blocks that covers the array.
    unsafe { gpu.launch_on_arrays(fill_pattern, covering(array), (seed, array)) }
}

pub fn filled(gpu: &Gpu, len: usize, seed: u64) -> vecadd_host::Result<DeviceArray<u64>> {
    let mut array = gpu.zeros(len)?;
    fill(gpu, &mut array, seed).map(|()| array)
}

/// Counts the wrong elements of all the arrays that it is shown.
pub struct Checker<'a> {
    gpu: &'a Gpu,
    tally: DeviceArray<u64>,
    found_by_cpu: Vec<WrongElement>,
    count_by_cpu: usize,
    is_gpu_blind: bool,
}

impl<'a> Checker<'a> {
    pub fn new(gpu: &'a Gpu) -> Result<Self> {
        let new_tally = || gpu.zeros(1 + RECORDS_KEPT * RECORD);
        let mut checker = Self {
            gpu,
            tally: new_tally()?,
            found_by_cpu: Vec::new(),
            count_by_cpu: 0,
            is_gpu_blind: false,
        };
        checker.count_on_gpu(&filled(gpu, SAMPLE + 1, seed(0))?, [seed(0), seed(1)])?;
        checker.is_gpu_blind = checker.count()? != SAMPLE + 1;
        Ok(Self { tally: new_tally()?, ..checker })
    }

    /// Checks that `sums` holds the sum of the patterns of these seeds. The GPU's part is only queued.
    pub fn check(&mut self, sums: &DeviceArray<u64>, seeds @ [a, b]: [u64; 2]) -> Result<()> {
        let len = SAMPLE.min(sums.len());
        let start = hash(a, 0) as usize % (sums.len() - len + 1);
        let sample = sums.view(start..start + len)?.download()?;
        self.count_on_gpu(sums, seeds)?;
        let mut wrong = sample
            .into_iter()
            .zip(start..)
            .filter(|&(got, i)| got != pattern(a, i).wrapping_add(pattern(b, i)));
        self.count_by_cpu += wrong.clone().count();
        let room = RECORDS_KEPT - self.found_by_cpu.len();
        self.found_by_cpu
            .extend(wrong.by_ref().take(room).map(|(got, i)| describe([i as u64, a, b, got])));
        Ok(())
    }

    fn count_on_gpu(
        &mut self,
        sums: &DeviceArray<u64>,
        [a, b]: [u64; 2],
    ) -> vecadd_host::Result<()> {
        // SAFETY: the launch is one line of blocks that covers `sums`, and the tally is another array.
        unsafe {
            self.gpu.launch_on_arrays(
                count_wrong_sums,
                covering(sums),
                (a, b, sums, &mut self.tally),
            )
        }
    }

    /// The wrong elements so far. The CPU's are among the GPU's, if the GPU can be believed.
    pub fn count(&self) -> Result<usize> {
        Ok(self.count_by_cpu.max(self.tally.view(..1)?.download()?[0] as usize))
    }

    /// `None` if all was right. `what` names the work that was checked.
    pub fn finish(self, what: &str) -> Result<Option<Flaw>> {
        let (count, tally) = (self.count()?, self.tally.download()?);
        if count == 0 {
            let message = format!(
                "the GPU miscounted sums that were wrong on purpose, so {what} proves nothing"
            );
            return Ok(self.is_gpu_blind.then(|| Flaw::new(message, 1)));
        }
        let found_by_gpu =
            tally[1..].as_chunks().0.iter().take(tally[0] as usize).copied().map(describe);
        let first_mismatches =
            if self.found_by_cpu.is_empty() { found_by_gpu.collect() } else { self.found_by_cpu };
        Ok(Some(Flaw { first_mismatches, ..Flaw::new(format!("{count} wrong in {what}"), count) }))
    }
}

fn describe([index, first_seed, second_seed, got]: [u64; RECORD]) -> WrongElement {
    let index = index as usize;
    let [a, b] = [first_seed, second_seed].map(|seed| pattern(seed, index));
    let [a, b, expected, got] = [a, b, a.wrapping_add(b), got].map(|value| value.to_string());
    WrongElement { index, a, b, expected, got }
}
