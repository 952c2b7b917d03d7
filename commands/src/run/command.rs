//! `vecadd run`: adds generated arrays once, times each step, and verifies.

use super::options::Options;
use crate::cli::common::Common;
use crate::cli::{device, output};
use crate::embedded::Embedded;
use anyhow::Result;
use vecadd_arrays::Exit;

pub fn main(options: &Options, common: &Common, embedded: &Embedded) -> Result<Exit> {
    let open = || Ok(device::as_gpu(&device::open(common, embedded)?).cloned());
    let report = crate::run::run(&options.request(), &open, embedded.load_plain, &output::notice)?;
    output::show(&report, common.json)
}
