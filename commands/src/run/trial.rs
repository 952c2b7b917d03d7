//! One run, on a GPU or on the CPU.

use super::arrays::{HostArrays, timed};
use super::on_gpu::DeviceArrays;
use super::report::RunReport;
use super::request::Request;
use anyhow::{Context, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use std::time::Duration;
use vecadd_arrays::measure::add_loop;
use vecadd_arrays::verification::{Mismatches, verify};
use vecadd_arrays::{Fill, NOT_COMPRESSED_WARNING, bad_input, data, host_memory, units};
use vecadd_host::cpu::Simulator;
use vecadd_host::probe::{LoadPlain, PlainPath};
use vecadd_host::{DeviceArray, Gpu};

const MOST_SUMS_SHOWN: usize = 16;

/// Gives the GPU to run on, or `None` for the CPU.
type Open<'a> = &'a dyn Fn() -> Result<Option<Gpu>>;

/// Bad input is refused before `open` is called, and so alike on every machine. `warn` is told of
/// a launch that will take very long, and of a clock that cannot be trusted.
pub fn run(
    request: &Request,
    open: Open,
    load_plain: LoadPlain,
    warn: &dyn Fn(String),
) -> Result<RunReport> {
    let simulator = Simulator::new(request.launch)?;
    require_telling_constants(request)?;
    let Request { dtype, len, in_place, .. } = *request;
    let what = format!("an add of {} {dtype}", units::grouped(len as u128));
    host_memory::require(3 * len as u128 * dtype.size() as u128, &what)?;

    let on_gpu = open()?.map(|gpu| DeviceArrays::new(&gpu, request, &what)).transpose()?;

    if request.compress
        && !on_gpu.as_ref().is_some_and(|on| on.arrays().all(DeviceArray::is_compressible))
    {
        warn(NOT_COMPRESSED_WARNING.into());
    }
    let [a, b] = request.fill.inputs(dtype, len, request.seed)?;
    let out = data::copy_of(&a)?;
    let mut arrays = HostArrays { dtype, a, b, out, in_place };
    let ((), cpu_loop_seconds) = timed(|| add_loop(dtype, &arrays.a, &arrays.b, &mut arrays.out));

    let (geometry, found, gpu) = match on_gpu {
        Some(on_gpu) => {
            let gpu = on_gpu.gpu.clone();
            let (geometry, mut found, mut figures) = on_gpu.measure(&mut arrays, warn)?;
            if found.count == 0 && request.suits_plain_add() {
                // cust allocates for itself, and knows nothing of our spares.
                gpu.release_spare_memory();
                figures.plain_seconds =
                    Some(run_plain(&load_plain(&gpu)?, &mut arrays, &mut found)?);
            }
            (geometry, found, Some(figures))
        }
        None => {
            arrays.reset_output();
            arrays.add_with(&simulator)?;
            (simulator.last_geometry().context("nothing was launched")?, arrays.verify(), None)
        }
    };
    Ok(RunReport {
        backend: if gpu.is_some() { "gpu" } else { "cpu" },
        dtype: dtype.name(),
        length: len,
        array_bytes: len * dtype.size(),
        shape: request.shape,
        in_place,
        fill: request.fill.to_string(),
        kernel: request.kernel_name,
        grid: geometry.grid,
        block: geometry.block,
        gpu,
        cpu_loop_seconds,
        sums: (len <= MOST_SUMS_SHOWN).then(|| arrays.sums()),
        verified: found.count == 0,
        mismatches: found.count,
        first_mismatches: found.first,
    })
}

/// The arrays hold `f32`. As for the fast path, a first pass warms up.
fn run_plain(plain: &PlainPath, arrays: &mut HostArrays, found: &mut Mismatches) -> Result<f64> {
    let mut time = Duration::ZERO;
    for _ in 0..2 {
        arrays.reset_output();
        let verification;
        (verification, time) = plain.run(
            cast_slice(&arrays.a),
            cast_slice(&arrays.b),
            cast_slice_mut(&mut arrays.out),
        )?;
        if !verification.passed() {
            *found = arrays.verify();
            break;
        }
    }
    Ok(time.as_secs_f64())
}

fn require_telling_constants(Request { dtype, fill, in_place, .. }: &Request) -> Result<()> {
    let Fill::Constants(a_text, b_text) = fill else { return Ok(()) };
    let [a, b] = fill.inputs(*dtype, 1, 0)?;
    if *in_place && verify(*dtype, &a, &b, &a).count == 0 {
        return Err(bad_input!(
            "in {dtype}, adding {b_text} leaves {a_text} as it is, so in place a skipped add would pass\n  \
             choose other constants, or leave --in-place out"
        ));
    }
    Ok(())
}
