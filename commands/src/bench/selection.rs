//! Which part of the benchmark was asked for.

use super::op::Op;
use crate::shared::Fill;
use vecadd_host::base::Dtype;

/// An empty list leaves that choice to the baseline, or to the default.
#[derive(Default)]
pub struct Selection {
    pub ops: Vec<Op>,
    pub dtypes: Vec<Dtype>,
    pub sizes: Vec<usize>,
    pub fill: Fill,
    pub compress: bool,
    /// Whether the GPU's rows are left out on purpose.
    pub is_cpu_only: bool,
}
