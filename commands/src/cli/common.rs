//! The flags that every command takes.

use clap::Args;
use std::path::PathBuf;
use std::str::FromStr;

#[derive(Args)]
pub struct Common {
    /// Print one JSON document, also on failure
    #[arg(long, global = true)]
    pub json: bool,

    /// auto, gpu, cpu, or a GPU's number; check and devices also take all [default: auto, or there all]
    #[arg(long, global = true, env = "VECADD_DEVICE")]
    pub device: Option<Choice>,

    /// Whether `device` is from the environment, and not from the flag.
    #[arg(skip)]
    pub is_device_exported: bool,

    /// Load this PTX in place of the embedded kernels
    #[arg(long, global = true, value_name = "FILE")]
    pub ptx: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Auto,
    Gpu,
    Cpu,
    All,
    Numbered(usize),
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            // CI systems often set a variable to nothing in place of unsetting it.
            "auto" | "" => Ok(Self::Auto),
            "gpu" => Ok(Self::Gpu),
            "cpu" => Ok(Self::Cpu),
            "all" => Ok(Self::All),
            number => {
                number.parse().map(Self::Numbered).or(Err("give auto, gpu, cpu, or a GPU's number"))
            }
        }
    }
}
