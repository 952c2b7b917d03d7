//! `chains [--bare]` gives every chain to the driver's assembler, runs it on GPU 0, and lists those that are wrong.
//!
//! The PTX goes through the workarounds, as that of both compilers does. With `--bare` it does not, which shows what
//! faults this driver has.

mod enumeration;
#[allow(dead_code, reason = "these are integers alone")]
#[path = "../numbers.rs"]
mod numbers;
mod ptx;
mod suite;
mod values;

use cust::prelude::*;
use enumeration::{binary, Binary, Chain};
use std::error::Error;
use std::io::{self, Write};
use std::process::{Command, ExitCode, Stdio};
use std::{env, thread};
use suite::{CHAINS_IN_A_KERNEL, ROWS};
use values::Rows;
use vecadd_build::internal::work_round;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Each compiler's PTX of the chains that it is given, for each target.
const COMPILED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/chains.rs"));
const WIDTHS: [u32; 3] = [16, 32, 64];
const CHAINS_IN_A_MODULE: usize = 64 * CHAINS_IN_A_KERNEL;
/// Each has a context on the GPU.
const MOST_WORKERS: usize = 16;

fn main() -> Result<ExitCode> {
    let mut arguments = Vec::from_iter(env::args().skip(1));
    let is_bare = arguments.pop_if(|last| last == "--bare").is_some();
    if let [share, shares] = &arguments[..] {
        return work(share.parse()?, shares.parse()?, is_bare).map(|()| ExitCode::SUCCESS);
    }
    if COMPILED.is_empty() {
        return Err(
            "this was built with no CONFORMANCE_SEED, and so lacks the compilers' PTX".into()
        );
    }
    let shares = thread::available_parallelism()?.get().min(MOST_WORKERS);
    let run = |share: usize| -> Result<String> {
        let mut worker = Command::new(env::current_exe()?);
        worker
            .args([share, shares].map(|number| number.to_string()))
            .args(is_bare.then_some("--bare"));
        // This much would push all else out of the driver's cache.
        let output = worker.env("CUDA_CACHE_DISABLE", "1").stderr(Stdio::inherit()).output()?;
        match output.status.success() {
            true => Ok(String::from_utf8(output.stdout)?),
            false => Err(format!("a worker ended with {}", output.status).into()),
        }
    };
    let said = thread::scope(|scope| {
        let jobs = Vec::from_iter((0..shares).map(|share| scope.spawn(move || run(share))));
        jobs.into_iter()
            .map(|job| job.join().expect("a panic has been printed"))
            .collect::<Result<String>>()
    })?;
    let (mut wrong, mut tried) = (0, 0);
    for (faults, chains) in said.lines().filter_map(|line| line.split_once(" of ")) {
        wrong += faults.parse::<usize>()?;
        tried += chains.parse::<usize>()?;
    }
    println!("{wrong} of {tried} chains failed");
    Ok(if wrong == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Tries one share of the chains.
fn work(share: usize, shares: usize, is_bare: bool) -> Result<()> {
    vecadd::gpu_count()?;
    let _context = Context::new(Device::get_device(0)?)?;
    let mut rng = fastrand::Rng::with_seed(share as u64);
    let all_rows = WIDTHS.map(|bits| Rows::new(bits, &mut rng));

    let planted = [binary(Binary::Add, Chain::Operand(0), Chain::Operand(1))];
    let spoilt = ptx::module(&planted, &all_rows[0]).replace("add.s", "sub.s");
    if faults(&planted, &all_rows[0], &spoilt)?.is_empty() {
        return Err("a planted difference was missed".into());
    }

    for (build, ptx) in COMPILED.iter().skip(share).step_by(shares) {
        report(build, &suite::for_compilers(), &all_rows[1], ptx)?;
    }
    let mut rest = suite::for_assembler(share, shares);
    loop {
        let chains = Vec::from_iter(rest.by_ref().take(CHAINS_IN_A_MODULE));
        if chains.is_empty() {
            return Ok(());
        }
        for rows in &all_rows {
            let ptx = ptx::module(&chains, rows);
            report("written", &chains, rows, &if is_bare { ptx } else { work_round(&ptx) })?;
        }
    }
}

/// The user sees each fault at once, and the first process adds up the counts.
fn report(build: &str, chains: &[Chain], rows: &Rows, ptx: &str) -> Result<()> {
    let faults = faults(chains, rows, ptx)?;
    for fault in &faults {
        let line = format!("{build}, {} bits: {fault}\n", rows.bits);
        // In one piece, since other workers write there too.
        io::stderr().write_all(line.as_bytes())?;
    }
    println!("{} of {}", faults.len(), chains.len());
    Ok(())
}

fn faults(chains: &[Chain], rows: &Rows, ptx: &str) -> Result<Vec<String>> {
    let (module, stream) = (Module::from_ptx(ptx, &[])?, Stream::new(StreamFlags::DEFAULT, None)?);
    let operands = DeviceBuffer::from_slice(&rows.operands.concat())?;
    let results = DeviceBuffer::from_slice(&vec![0u64; chains.len() * ROWS])?;
    let scalars: [u64; CHAINS_IN_A_KERNEL] =
        std::array::from_fn(|place| rows.operands[0][ROWS - 1 - 7 * place]);
    for (number, first) in (0..chains.len()).step_by(CHAINS_IN_A_KERNEL).enumerate() {
        let kernel = module.get_function(format!("chains_{number}"))?;
        let (from, to) =
            (operands.as_device_ptr(), results.as_device_ptr().wrapping_add(first * ROWS));
        // SAFETY: the kernel takes these, and each of its chains has a row of results for each thread.
        unsafe { launch!(kernel<<<1, ROWS as u32, 0, stream>>>(from, to, scalars))? };
    }
    stream.synchronize()?;
    let results = results.as_host_vec()?;
    let all = chains.iter().zip(results.chunks(ROWS)).zip(scalars.into_iter().cycle());
    let fault = |((chain, got), scalar): ((&Chain, &[u64]), u64)| {
        let expected = rows.results(chain, scalar);
        let row = (0..ROWS).find(|&row| got[row] != expected[row])?;
        let operands = rows.operands.each_ref().map(|values| values[row]);
        Some(format!(
            "{chain:?} is {:x}, not {:x}, of {operands:x?} and {scalar:x}",
            got[row], expected[row]
        ))
    };
    Ok(all.filter_map(fault).collect())
}
