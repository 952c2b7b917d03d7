//! Checks the kernels where adds go wrong: at the edges, off alignment, and on special values.
//!
//! A suite's cases lie end to end in three long arrays, with guard bands between them, so that it
//! takes one upload and one download.

use crate::check::figures::Flaw;
use anyhow::Result;
use std::fmt;
use std::ops::Range;
use vecadd_arrays::verification::verify;
use vecadd_arrays::{Bytes, Fill, add, bytes_of, data};
use vecadd_host::element::Dtype;
use vecadd_host::probe::default_blocks;
use vecadd_host::{Gpu, Kernel, Launch};

/// Elements on each side of an output. A multiple of 256, so that offset 0 is aligned.
const GUARD: usize = 256;
const PACK_BYTES: usize = 16;
const WARP: usize = 32;
const SPECIAL_VALUES: usize = 16;

#[derive(Clone, Copy)]
pub struct Case {
    launch: Launch,
    len: usize,
    /// Of `a`, `b` and `out` from alignment, in elements.
    offsets: [usize; 3],
    in_place: bool,
    is_special: bool,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an add of length {}, at offsets {:?}", self.len, self.offsets)
    }
}

/// The named suites of one type.
pub fn suites(gpu: &Gpu, dtype: Dtype) -> Vec<(String, Vec<Case>)> {
    let lanes = PACK_BYTES / dtype.size();
    let widths = [lanes, WARP, WARP * lanes]
        .into_iter()
        .chain(default_blocks(gpu).into_iter().flat_map(|block| [block, block * lanes]));
    let lengths: Vec<usize> =
        [0, 1].into_iter().chain(widths.flat_map(|width| [width - 1, width, width + 1])).collect();
    let plain =
        |launch, len| Case { launch, len, offsets: [0; 3], in_place: false, is_special: false };

    let mut suites = Vec::new();
    for (name, kernel) in [("tuned", Kernel::Tuned), ("simple", Kernel::Simple)] {
        let launches =
            [Launch::new(kernel), Launch::new(kernel).grid([3, 1, 1]).block([1024, 1, 1])];
        let at = |offsets: &[[usize; 3]], in_place| {
            let edges = lengths.iter().map(|&len| plain(launches[0], len));
            let cases = edges.chain(launches.map(|launch| plain(launch, 70_001)));
            cases
                .flat_map(|case| {
                    offsets.iter().map(move |&offsets| Case { offsets, in_place, ..case })
                })
                .collect()
        };
        let special = |offsets| Case {
            offsets,
            is_special: true,
            ..plain(launches[0], 2 * SPECIAL_VALUES.pow(2) + 1)
        };
        let suite = |part: &str, cases: Vec<Case>| (format!("{name} {dtype}: {part}"), cases);
        suites.extend([
            suite("lengths", at(&[[0; 3]], false)),
            suite("unaligned views", at(&[[1; 3], [1, 2, 3], [0, 1, 0]], false)),
            suite("in place", at(&[[0; 3], [1, 2, 1]], true)),
            suite("special values", vec![special([0; 3]), special([1, 2, 3])]),
        ]);
    }
    let matrix = |(rows, columns): (usize, usize)| {
        plain(Launch::new(Kernel::Matrix { columns }), rows * columns)
    };
    suites.push((
        format!("matrix {dtype}: shapes"),
        [(1, 1), (16, 16), (15, 17), (33, 100)].map(matrix).into(),
    ));
    suites
}

/// Eight values and their negatives. For a float: zero, the least and greatest subnormals, the
/// least normal, one, the greatest finite, infinity and NaN. For an integer: those that overflow.
fn special_bits(dtype: Dtype, which: usize) -> u64 {
    let top = 1u64 << (8 * dtype.size() - 1);
    let magnitudes = match dtype.fraction_bits() {
        Some(bits) => {
            let (normal, infinity) = (1 << bits, top - (1 << bits));
            [
                0,
                1,
                normal - 1,
                normal,
                top / 2 - normal,
                infinity - 1,
                infinity,
                infinity | (normal / 2),
            ]
        }
        None => [0, 1, 2, top / 2 - 1, top / 2, top / 3, top - 2, top - 1],
    };
    magnitudes[which % 8] | (top * (which / 8 % 2) as u64)
}

/// Where a case lies, in bytes.
struct Place {
    case: Case,
    /// Its output, with the guards.
    region: Range<usize>,
    /// Its `a`, `b` and `out`.
    arrays: [Range<usize>; 3],
}

impl Case {
    /// Of its output with the guards, in elements.
    fn room(&self) -> usize {
        (self.len + 2 * GUARD).next_multiple_of(GUARD)
    }
}

/// Of a suite's arrays. An input's guards may start before the output's, or end after them.
fn len_for(cases: &[Case]) -> usize {
    2 * GUARD + cases.iter().map(Case::room).sum::<usize>()
}

/// Two inputs that are long enough for each of these suites.
pub fn random_inputs(dtype: Dtype, suites: &[(String, Vec<Case>)]) -> Result<[Bytes; 2]> {
    Fill::Random.inputs(dtype, suites.iter().map(|it| len_for(&it.1)).max().unwrap_or(0), 1)
}

/// Runs the cases, and describes the first that fails.
pub fn check(gpu: &Gpu, dtype: Dtype, cases: &[Case], random: &[Bytes; 2]) -> Result<Option<Flaw>> {
    let mut end = GUARD;
    let mut place = |&case: &Case| {
        let start = end;
        end += case.room();
        let firsts = case.offsets.map(|offset| start + GUARD + offset);
        let arrays = firsts.map(|first| bytes_of(dtype, &(first..first + case.len)));
        Place { case, region: bytes_of(dtype, &(start..end)), arrays }
    };
    let places: Vec<_> = cases.iter().map(&mut place).collect();
    let [mut a, mut b] = random.each_ref().map(|input| &input[..len_for(cases) * dtype.size()]);
    let special;
    if cases.iter().any(|case| case.is_special) {
        special = with_special_values(dtype, [a, b], &places)?;
        (a, b) = (&special[0], &special[1]);
    }
    let before = output_before(dtype, [a, b], &places)?;

    let (on_a, on_b, mut on_out) = (gpu.upload(a)?, gpu.upload(b)?, gpu.upload(&before)?);
    for Place { case, arrays, .. } in &places {
        let [in_a, in_b, in_out] = arrays.clone();
        let first = (!case.in_place).then(|| on_a.view(in_a)).transpose()?;
        let gpu = gpu.with_launch(case.launch)?;
        add::on_views(&gpu, dtype, first, on_b.view(in_b)?, on_out.view_mut(in_out)?)?;
    }
    let mut after = Bytes::zeros(before.len())?;
    on_out.download_into(&mut after)?;

    for Place { case, region, arrays: [in_a, in_b, in_out] } in places {
        let found = verify(dtype, &a[in_a], &b[in_b], &after[in_out.clone()]);
        let guards = [region.start..in_out.start, in_out.end..region.end].into_iter();
        let mut changed = guards.filter(|at| after[at.clone()] != before[at.clone()]).flatten();
        let stray = changed.find(|&at| after[at] != before[at]).map(|at| {
            let index = (at as isize - in_out.start as isize).div_euclid(dtype.size() as isize);
            Flaw::new(format!("a write outside the output, at index {index}, in {case}"), 1)
        });
        if let Some(failure) = Flaw::of(found, case).or(stray) {
            return Ok(Some(failure));
        }
    }
    for (on_gpu, input) in [(on_a, a), (on_b, b)] {
        on_gpu.download_into(&mut after)?;
        if *after != *input {
            return Ok(Some(Flaw::new("an input was overwritten".into(), 1)));
        }
    }
    Ok(None)
}

fn with_special_values(dtype: Dtype, [a, b]: [&[u8]; 2], places: &[Place]) -> Result<[Bytes; 2]> {
    let (mut inputs, size) = ([data::copy_of(a)?, data::copy_of(b)?], dtype.size());
    for place in places.iter().filter(|place| place.case.is_special) {
        for ((input, at), period) in inputs.iter_mut().zip(&place.arrays).zip([1, SPECIAL_VALUES]) {
            // The last element is a pair of subnormals, so that one is also added as a tail.
            for (n, element) in input[at.clone()].rchunks_mut(size).enumerate() {
                element.copy_from_slice(&special_bits(dtype, n / period + 1).to_le_bytes()[..size]);
            }
        }
    }
    Ok(inputs)
}

fn output_before(dtype: Dtype, [a, b]: [&[u8]; 2], places: &[Place]) -> Result<Bytes> {
    let mut out = data::copy_of(a)?;
    for Place { case, region, arrays: [in_a, in_b, in_out] } in places {
        if !case.in_place {
            // The guards too differ from what a kernel that ran on into them would write.
            let beside = |input: &Range<usize>| region.start + input.start - in_out.start..;
            data::fill_with_poison(
                dtype,
                &a[beside(in_a)],
                &b[beside(in_b)],
                &mut out[region.clone()],
            );
        }
    }
    Ok(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_special_values_are_what_they_are_said_to_be() {
        let floats: [f32; 10] =
            std::array::from_fn(|which| f32::from_bits(special_bits(Dtype::F32, which) as u32));
        let expected =
            "[0.0, 1e-45, 1.1754942e-38, 1.1754944e-38, 1.0, 3.4028235e38, inf, NaN, -0.0, -1e-45]";
        assert_eq!(format!("{floats:?}"), expected);
        assert_eq!(
            [7, 8, 15].map(|which| special_bits(Dtype::I8, which) as i8),
            [i8::MAX, i8::MIN, -1]
        );
    }
}
