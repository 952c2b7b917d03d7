//! What `run` found.

use crate::shared::Identity;
use serde::Serialize;
use vecadd_arrays::measure::Clock;
use vecadd_arrays::verification::WrongElement;

#[derive(Serialize)]
pub struct RunReport {
    pub backend: &'static str,
    pub dtype: &'static str,
    pub length: usize,
    #[serde(skip)]
    pub array_bytes: usize,
    pub shape: Option<[usize; 2]>,
    pub in_place: bool,
    pub fill: String,
    pub kernel: &'static str,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    #[serde(flatten)]
    pub gpu: Option<GpuFigures>,
    pub cpu_loop_seconds: f64,
    /// Each element's add, if there are only a few.
    #[serde(skip)]
    pub sums: Option<Vec<String>>,
    pub verified: bool,
    pub mismatches: usize,
    pub first_mismatches: Vec<WrongElement>,
}

#[derive(Serialize)]
pub struct GpuFigures {
    pub ordinal: usize,
    pub gpu: Identity,
    /// Whether any of the arrays was in compressible memory.
    pub compressed: bool,
    pub upload_seconds: f64,
    pub kernel_seconds: f64,
    pub kernel_clock: Clock,
    pub kernel_gb_per_s: f64,
    pub percent_of_peak: Option<f64>,
    pub download_seconds: f64,
    /// `None` if the add of device arrays was already wrong.
    pub host_to_host_seconds: Option<f64>,
    /// `None` if the plain add did not run.
    pub plain_seconds: Option<f64>,
}
