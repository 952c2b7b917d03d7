//! What to add, and how.

use vecadd_arrays::Fill;
use vecadd_host::element::Dtype;
use vecadd_host::{Launch, plain};

pub struct Request {
    pub dtype: Dtype,
    pub len: usize,
    /// Rows and columns, for the report.
    pub shape: Option<[usize; 2]>,
    pub fill: Fill,
    pub seed: u64,
    pub in_place: bool,
    pub compress: bool,
    pub launch: Launch,
    /// The launch's kernel, as the report names it.
    pub kernel_name: &'static str,
}

impl Request {
    /// Whether it is the add that the plain path does too, with no launch of the user's own.
    pub fn suits_plain_add(&self) -> bool {
        (self.dtype, self.launch, self.in_place) == (Dtype::F32, Launch::default(), false)
            && (1..=plain::LONGEST).contains(&self.len)
    }
}
