//! Turns `--device` and `--ptx` into a GPU or the CPU.

use super::common::{Choice, Common};
use super::output::notice;
use crate::embedded::Embedded;
use anyhow::Result;
use std::io::Read;
use vecadd_arrays::{Name, bad_input};
use vecadd_host::{Backend, Cpu, Gpu};

const LARGEST_PTX: u64 = 64 << 20;

/// Opens the one device that a command works on. A fall back to the CPU is announced.
pub fn open(common: &Common, embedded: &Embedded) -> Result<Backend> {
    open_choice(common.device.unwrap_or(Choice::Auto), common, embedded)
}

/// As [`open`], with `auto` meaning a GPU.
pub fn open_without_fallback(common: &Common, embedded: &Embedded) -> Result<Backend> {
    open_choice(
        common.device.filter(|&choice| choice != Choice::Auto).unwrap_or(Choice::Gpu),
        common,
        embedded,
    )
}

fn open_choice(choice: Choice, common: &Common, embedded: &Embedded) -> Result<Backend> {
    let ptx = read_ptx(common)?;
    let ptx = ptx.as_deref();
    match choice {
        Choice::All => Err(bad_input!(
            "--device all is only for check and devices\n  give auto, gpu, cpu, or a GPU's number"
        )),
        Choice::Cpu if ptx.is_some() => Err(bad_input!("--ptx needs a GPU, and the device is cpu")),
        Choice::Cpu => Ok(Backend::Cpu(Cpu::new())),
        Choice::Gpu => Ok(Backend::Gpu(open_gpu(embedded, 0, ptx)?)),
        Choice::Numbered(ordinal) => Ok(Backend::Gpu(open_gpu(embedded, ordinal, ptx)?)),
        Choice::Auto => match open_gpu(embedded, 0, ptx) {
            // Falling back would pass PTX that never ran.
            Err(error) if error.is_gpu_absent() && ptx.is_none() => {
                notice(format_args!("no GPU is used, because {error}"));
                Ok(Backend::Cpu(Cpu::new()))
            }
            opened => Ok(Backend::Gpu(opened?)),
        },
    }
}

/// The GPU that `check` or `devices` is confined to. Neither has a CPU to fall back on.
pub fn one_or_all(common: &Common, command: &str) -> Result<Option<usize>> {
    match common.device {
        Some(Choice::Cpu) => Err(bad_input!(
            "{command} is about GPUs, and the device is cpu\n  give --device all, or a GPU's number"
        )),
        Some(Choice::Numbered(ordinal)) => Ok(Some(ordinal)),
        _ => Ok(None),
    }
}

pub fn as_gpu(backend: &Backend) -> Option<&Gpu> {
    if let Backend::Gpu(gpu) = backend { Some(gpu) } else { None }
}

pub fn open_gpu(
    embedded: &Embedded,
    ordinal: usize,
    ptx: Option<&str>,
) -> vecadd_host::Result<Gpu> {
    match ptx {
        // SAFETY: whoever passes `--ptx` asks us to run that code, as with any program they run.
        Some(ptx) => unsafe { vecadd_host::gpu::open(ordinal, &[], ptx) },
        None => (embedded.open_gpu)(ordinal),
    }
}

pub fn read_ptx(common: &Common) -> Result<Option<String>> {
    let Some(path) = &common.ptx else { return Ok(None) };
    let (mut ptx, name) = (String::new(), Name::of(path));
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_PTX).read_to_string(&mut ptx))
        .map_err(|error| bad_input!("cannot read {name} as PTX text: {error}"))?;
    if ptx.len() as u64 == LARGEST_PTX {
        return Err(bad_input!("{name} is too large for PTX: the limit is 64 MiB"));
    }
    Ok(Some(ptx))
}
