//! `vecadd run`: adds generated arrays once, times each step, and verifies.

mod options;
mod text;

pub use options::Options;

use crate::cli::common::Common;
use crate::cli::{device, output};
use anyhow::Result;
use vecadd_commands::shared::Exit;

pub fn main(options: &Options, common: &Common) -> Result<Exit> {
    let open = || Ok(device::as_gpu(&device::open(common)?).cloned());
    let report =
        vecadd_commands::run::run(&options.request(), &open, device::load_plain, &output::notice)?;
    output::show(&report, common.json)
}
