//! Which part of the benchmark was asked for.

use vecadd_arrays::Fill;
use vecadd_arrays::measure::{Contender, Op};
use vecadd_host::element::Dtype;

/// An empty list leaves that choice to the baseline, or to the default.
#[derive(Clone, Default)]
pub struct Selection {
    pub ops: Vec<Op>,
    pub dtypes: Vec<Dtype>,
    pub sizes: Vec<usize>,
    pub contenders: Vec<Contender>,
    pub fewest_samples: usize,
    pub fill: Fill,
    pub compress: bool,
    /// Whether the GPU's rows are left out on purpose.
    pub is_cpu_only: bool,
}

impl Selection {
    pub fn has(&self, contender: Contender) -> bool {
        (self.contenders.is_empty() || self.contenders.contains(&contender))
            && !(self.is_cpu_only && contender.uses_gpu())
    }
}
