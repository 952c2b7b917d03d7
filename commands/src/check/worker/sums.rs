//! Checks the kernels where adds go wrong: at the edges, off alignment, and on special values.
//!
//! A suite's cases lie end to end in three long arrays, with guard bands between them, so that it
//! takes one upload and one download.

use crate::check::figures::Flaw;
use crate::shared::data;
use anyhow::Result;
use std::fmt;
use vecadd_host::element::{Dtype, Number};
use vecadd_host::probe::default_blocks;
use vecadd_host::{Element, Gpu, Kernel, Launch, verify};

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
fn special_value<T: Element>(which: usize) -> T {
    let top = 1u64 << (8 * size_of::<T>() - 1);
    let magnitudes = match T::DTYPE.fraction_bits() {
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
    T::from_low_bits(magnitudes[which % 8] | (top * (which / 8 % 2) as u64))
}

/// Runs the cases, and describes the first that fails.
pub fn check<T: Element>(gpu: &Gpu, cases: &[Case]) -> Result<Option<Flaw>> {
    let mut end = 0;
    let mut place = |case: &Case| {
        let start = end;
        end += (case.len + 2 * GUARD).next_multiple_of(GUARD);
        (
            *case,
            start..end,
            case.offsets.map(|offset| start + GUARD + offset..start + GUARD + offset + case.len),
        )
    };
    let placed: Vec<_> = cases.iter().map(&mut place).collect();

    let [mut a, mut b] = data::generate_pair::<T>(end, |i| data::random_pair(1, i))?;
    let mut before = a.clone();
    for (case, region, [in_a, in_b, in_out]) in &placed {
        if case.is_special {
            // The last element is a pair of subnormals, so that one is also added as a tail.
            for (n, (i, j)) in in_a.clone().rev().zip(in_b.clone().rev()).enumerate() {
                (a[i], b[j]) = (special_value(n + 1), special_value(n / SPECIAL_VALUES + 1));
            }
        }
        // The guards too differ from what a kernel that ran on into them would write.
        for i in region.clone().filter(|_| !case.in_place) {
            let beside = |input: &std::ops::Range<usize>| {
                (i + input.start).saturating_sub(in_out.start).min(end - 1)
            };
            before[i] = data::poison(a[beside(in_a)], b[beside(in_b)]);
        }
    }

    let (on_a, on_b, mut on_out) = (gpu.upload(&a)?, gpu.upload(&b)?, gpu.upload(&before)?);
    for (case, _, [in_a, in_b, in_out]) in placed.iter().cloned() {
        let (gpu, second, out) =
            (gpu.with_launch(case.launch)?, on_b.view(in_b)?, on_out.view_mut(in_out)?);
        match case.in_place {
            true => gpu.add_arrays_in_place(out, second)?,
            false => gpu.add_arrays_into(on_a.view(in_a)?, second, out)?,
        }
    }
    let after = on_out.download()?;

    for (case, region, [in_a, in_b, in_out]) in placed {
        let found = verify(&a[in_a], &b[in_b], &after[in_out.clone()])?;
        let mut guards = (region.start..in_out.start).chain(in_out.end..region.end);
        let stray = guards.find(|&i| after[i].bits() != before[i].bits()).map(|i| {
            let index = i as isize - in_out.start as isize;
            Flaw::new(format!("a write outside the output, at index {index}, in {case}"), 1)
        });
        if let Some(failure) = Flaw::of(&found, case).or(stray) {
            return Ok(Some(failure));
        }
    }
    let is_intact = |was: &[T], is: Vec<T>| {
        bytemuck::cast_slice::<T, u8>(was) == bytemuck::cast_slice::<T, u8>(&is)
    };
    let are_intact = is_intact(&a, on_a.download()?) && is_intact(&b, on_b.download()?);
    Ok((!are_intact).then(|| Flaw::new("an input was overwritten".into(), 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_special_values_are_what_they_are_said_to_be() {
        let floats: [f32; 10] = std::array::from_fn(special_value);
        let expected =
            "[0.0, 1e-45, 1.1754942e-38, 1.1754944e-38, 1.0, 3.4028235e38, inf, NaN, -0.0, -1e-45]";
        assert_eq!(format!("{floats:?}"), expected);
        assert_eq!([7, 8, 15].map(special_value::<i8>), [i8::MAX, i8::MIN, -1]);
    }
}
