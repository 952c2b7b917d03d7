//! The machine that the fake pretends to be.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub version: i32,
    pub gpus: Vec<GpuConfig>,
    pub fail: Vec<Failure>,
    /// Fails one call: of this function, counting from 1.
    pub fail_call: Option<(String, usize)>,
    /// Answers every call as the toolkit's stub library does.
    pub stub: bool,
    pub crashes_on_exit: bool,
    /// The newest `.target` that the driver's compiler knows.
    pub newest_target: u32,
    /// A file that stands for a link that all GPUs share. A copy is ten times slower while another process
    /// has it.
    pub shared_link: Option<String>,
    /// A file that a process locks when it starts to hang, and so for as long as it lives.
    pub locks_when_hung: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        let gpus = vec![GpuConfig::default()];
        Self {
            version: 13_000,
            gpus,
            fail: Vec::new(),
            fail_call: None,
            stub: false,
            crashes_on_exit: false,
            newest_target: 999,
            shared_link: None,
            locks_when_hung: None,
        }
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GpuConfig {
    pub name: String,
    pub capability: u32,
    pub memory: usize,
    /// Reported as free, but another process is always quicker to take it.
    pub contested_memory: usize,
    /// What must be free at a launch, for its threads' local memory.
    pub local_memory: usize,
    pub gb_per_s: f64,
    pub fault: Option<Fault>,
    /// Confines the fault to the kernel of this name.
    pub faulty_kernel: Option<String>,
    /// Whether it has memory pools, as most real GPUs do.
    pub pools: bool,
    /// If it claims to have compressible memory, whether it gives any.
    pub compresses: Option<bool>,
    /// Its events give this many times the true time.
    pub event_time_factor: f64,
    /// Makes every stream say that it is in a green context of this many multiprocessors.
    pub green_multiprocessors: Option<u32>,
    /// The speed of a copy to or from pinned memory.
    pub link_gb_per_s: f64,
    /// From this many launches of the kernel of this name on, the GPU has this speed.
    pub slows_down: Option<(String, usize, f64)>,
    /// This launch of the kernel of this name, counting from 1, kills the context.
    pub dies_at: Option<(String, usize)>,
    /// As a display's watchdog does, ends a launch that would take longer than this.
    pub watchdog_seconds: Option<f64>,
    /// The peak is 1,000 GB/s, whatever this is.
    pub bus_bits: i32,
    pub integrated: bool,
}

impl Default for GpuConfig {
    fn default() -> Self {
        Self {
            name: "Fake GPU".into(),
            capability: 90,
            memory: 1 << 30,
            contested_memory: 0,
            local_memory: 0,
            gb_per_s: 800.0,
            fault: None,
            faulty_kernel: None,
            pools: false,
            compresses: None,
            event_time_factor: 1.0,
            green_multiprocessors: None,
            link_gb_per_s: 50.0,
            slows_down: None,
            dies_at: None,
            watchdog_seconds: None,
            bus_bits: 4000,
            integrated: false,
        }
    }
}

/// Makes a function fail, or with no code, hang.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    pub call: String,
    pub code: Option<u32>,
    /// Only on this GPU.
    pub gpu: Option<usize>,
    /// After this many calls of it have succeeded.
    #[serde(default)]
    pub after: usize,
}

/// What is wrong with every kernel that a GPU runs.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// Leaves the last element as it was.
    SkipLast,
    /// Flips a bit of the first element.
    FlipBit,
    /// Sets every bit of the first element, which makes a float NaN.
    Nan,
    /// Flushes subnormal `f32` sums to zero.
    FlushSubnormals,
    /// Changes the byte after the output, where that is within its allocation.
    Overrun,
    /// Kills the context with this code.
    Sticky(u32),
    /// Ends the process.
    Crash,
}
