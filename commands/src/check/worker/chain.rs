//! Checks that each add sees the one before it, where launches overlap.

use crate::check::figures::Flaw;
use anyhow::Result;
use vecadd_arrays::verification::count_differing;
use vecadd_arrays::{add, bytes_of, data};
use vecadd_host::Gpu;
use vecadd_host::element::Dtype::U32;

const LEN: usize = 50_003;
const STEPS: usize = 100;

/// Each add reads the last one's output half an array along, where other blocks wrote it.
pub fn check(gpu: &Gpu) -> Result<Option<Flaw>> {
    let random = |seed| data::random(U32, LEN + LEN / 2, seed);
    let mut expected = [random(8)?, random(9)?, random(10)?];
    let mut arrays =
        [gpu.upload(&expected[0])?, gpu.upload(&expected[1])?, gpu.upload(&expected[2])?];
    let starts = (0..STEPS).map(|step| step % 2 * (LEN / 2));
    let windows = starts.map(|start| bytes_of(U32, &(start..start + LEN)));
    // Nothing comes between the launches, so that they do overlap.
    for window in windows.clone() {
        let [older, last, next] = &mut arrays;
        let (a, b) = (older.view(window.clone())?, last.view(window.clone())?);
        add::on_views(gpu, U32, Some(a), b, next.view_mut(window)?)?;
        arrays.rotate_left(1);
    }
    for window in windows {
        let [older, last, next] = &mut expected;
        data::reference_sums(U32, &older[window.clone()], &last[window.clone()], &mut next[window]);
        expected.rotate_left(1);
    }
    let mut wrong = 0;
    for (array, expected) in arrays.iter().zip(&expected) {
        wrong += count_differing(U32, &array.download()?, expected);
    }
    Ok((wrong > 0).then(|| Flaw::new(format!("{wrong} wrong after {STEPS} adds"), wrong)))
}
