//! One run, on a GPU or on the CPU.

use super::arrays::{HostArrays, timed};
use super::on_gpu::DeviceArrays;
use super::report::RunReport;
use super::request::Request;
use crate::shared::measure::add_loop;
use crate::shared::{Fill, NOT_COMPRESSED_WARNING, Value, bad_input, data, host_memory, units};
use anyhow::{Context, Result};
use std::any::Any;
use std::time::Duration;
use vecadd_host::cpu::Simulator;
use vecadd_host::element::Number;
use vecadd_host::probe::{LoadPlain, PlainPath};
use vecadd_host::{DeviceArray, Gpu, Verification, with_dtype};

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
    with_dtype!(request.dtype, T => run_typed::<T>(request, open, load_plain, warn))
}

fn run_typed<T: Value>(
    request: &Request,
    open: Open,
    load_plain: LoadPlain,
    warn: &dyn Fn(String),
) -> Result<RunReport> {
    let simulator = Simulator::new(request.launch)?;
    require_telling_constants::<T>(request)?;
    let len = request.len;
    let what = format!("an add of {} {}", units::grouped(len as u128), T::DTYPE);
    host_memory::require(3 * len as u128 * size_of::<T>() as u128, &what)?;

    let on_gpu = open()?.map(|gpu| DeviceArrays::<T>::new(&gpu, request, &what)).transpose()?;

    if request.compress
        && !on_gpu.as_ref().is_some_and(|on| on.arrays().all(DeviceArray::is_compressible))
    {
        warn(NOT_COMPRESSED_WARNING.into());
    }
    let [a, b] = request.fill.inputs(len, request.seed)?;
    let out = data::generate(len, |i| a[i])?;
    let mut arrays = HostArrays { a, b, out, in_place: request.in_place };
    let ((), cpu_loop_seconds) = timed(|| add_loop(&arrays.a, &arrays.b, &mut arrays.out));

    let (geometry, found, gpu) = match on_gpu {
        Some(on_gpu) => {
            let gpu = on_gpu.gpu.clone();
            let (geometry, mut found, mut figures) = on_gpu.measure(&mut arrays, warn)?;
            if found.passed() && request.suits_plain_add() {
                // cust allocates for itself, and knows nothing of our spares.
                gpu.release_spare_memory();
                figures.plain_seconds = run_plain(&load_plain(&gpu)?, &mut arrays, &mut found)?;
            }
            (geometry, found, Some(figures))
        }
        None => {
            arrays.reset_output();
            arrays.add_with(&simulator)?;
            (simulator.last_geometry().context("nothing was launched")?, arrays.verify()?, None)
        }
    };
    Ok(RunReport {
        backend: if gpu.is_some() { "gpu" } else { "cpu" },
        dtype: T::DTYPE.name(),
        length: len,
        array_bytes: len * size_of::<T>(),
        shape: request.shape,
        in_place: request.in_place,
        fill: request.fill.to_string(),
        kernel: request.kernel_name,
        grid: geometry.grid,
        block: geometry.block,
        gpu,
        cpu_loop_seconds,
        sums: (len <= MOST_SUMS_SHOWN).then(|| arrays.sums()),
        verified: found.passed(),
        mismatches: found.mismatches,
        first_mismatches: data::wrong_elements(&found),
    })
}

/// `None` unless `T` is `f32`. As for the fast path, a first pass warms up.
fn run_plain<T: Value>(
    plain: &PlainPath,
    arrays: &mut HostArrays<T>,
    found: &mut Verification<T>,
) -> Result<Option<f64>> {
    let (arrays, found): (&mut dyn Any, &mut dyn Any) = (arrays, found);
    let of_f32 =
        arrays.downcast_mut::<HostArrays<f32>>().zip(found.downcast_mut::<Verification<f32>>());
    let Some((arrays, found)) = of_f32 else { return Ok(None) };
    let mut time = Duration::ZERO;
    for _ in 0..2 {
        if found.passed() {
            arrays.reset_output();
            (*found, time) = plain.run(&arrays.a, &arrays.b, &mut arrays.out)?;
        }
    }
    Ok(Some(time.as_secs_f64()))
}

fn require_telling_constants<T: Value>(request: &Request) -> Result<()> {
    if let (Some((a, b)), Fill::Constants(a_text, b_text)) =
        (request.fill.constants::<T>()?, &request.fill)
        && request.in_place
        && a.reference_sum(b).is_same(a)
    {
        return Err(bad_input!(
            "in {}, adding {b_text} leaves {a_text} as it is, so in place a skipped add would pass\n  \
             choose other constants, or leave --in-place out",
            T::DTYPE
        ));
    }
    Ok(())
}
