//! The flags of `run`.

use crate::cli::parse;
use crate::run::Request;
use clap::{Args, ValueEnum};
use vecadd_arrays::{Fill, dtype};
use vecadd_host::element::Dtype;
use vecadd_host::{Kernel, Launch};

#[derive(Args)]
#[group(id = "run options")]
pub struct Options {
    /// Elements in each array: 1000000, 1e8, 2^24, 16Mi
    #[arg(short = 'n', long, value_name = "LEN", default_value = "2^24", value_parser = parse::length, allow_negative_numbers = true)]
    length: usize,

    /// Add two matrices of H rows and W columns, with 2-D blocks
    #[arg(long, value_name = "HxW", value_parser = parse::shape, conflicts_with = "length")]
    shape: Option<[usize; 2]>,

    /// f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32 or u64
    #[arg(long, value_name = "T", default_value = "f32", value_parser = dtype::parse)]
    dtype: Dtype,

    /// The inputs: random, ramp (i and 2i+1), or two constants A,B
    #[arg(long, default_value = "random", allow_hyphen_values = true)]
    fill: Fill,

    /// Seeds the random inputs
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// Let the GPU compress the arrays: regular data then passes the memory's peak, and random data gains nothing
    #[arg(long)]
    compress: bool,

    /// Add the second array to the first
    #[arg(long)]
    in_place: bool,

    /// The kernel [default: tuned, or with --shape the 2-D one]
    #[arg(long)]
    kernel: Option<KernelName>,

    /// Ask the L2 cache to keep the inputs: up to 1% faster, and slower for whatever runs next
    #[arg(long)]
    hold_inputs: bool,

    /// Blocks in the grid; too few still cover the data [default: enough]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse::dimensions)]
    grid: Option<[u32; 3]>,

    /// Threads in a block [default: to suit the GPU, or with --shape 16,16]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse::dimensions)]
    block: Option<[u32; 3]>,
}

#[derive(Clone, Copy, ValueEnum)]
enum KernelName {
    /// 16 bytes a thread
    Tuned,
    /// One element a thread
    Simple,
}

impl Options {
    pub fn request(&self) -> Request {
        let (kernel, kernel_name) = match (self.kernel, self.shape) {
            (Some(KernelName::Tuned), _) | (None, None) => (Kernel::Tuned, "tuned"),
            (_, Some([_, columns])) => (Kernel::Matrix { columns }, "matrix"),
            (Some(KernelName::Simple), None) => (Kernel::Simple, "simple"),
        };
        let launch = Launch::new(kernel).hold_inputs(self.hold_inputs);
        let launch = self.grid.map_or(launch, |grid| launch.grid(grid));
        Request {
            dtype: self.dtype,
            len: self.shape.map_or(self.length, |[rows, columns]| rows * columns),
            shape: self.shape,
            fill: self.fill.clone(),
            seed: self.seed,
            in_place: self.in_place,
            compress: self.compress,
            launch: self.block.map_or(launch, |block| launch.block(block)),
            kernel_name,
        }
    }
}
