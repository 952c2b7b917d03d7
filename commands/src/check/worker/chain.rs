//! Checks that each add sees the one before it, where launches overlap.

use crate::check::figures::Flaw;
use crate::shared::data;
use anyhow::Result;
use vecadd_host::Gpu;

const LEN: usize = 50_003;
const STEPS: usize = 100;

/// Each add reads the last one's output half an array along, where other blocks wrote it.
pub fn check(gpu: &Gpu) -> Result<Option<Flaw>> {
    let random = |seed| data::generate(LEN + LEN / 2, move |i| data::hash(seed, i) as u32);
    let mut expected = [random(8)?, random(9)?, random(10)?];
    let mut arrays =
        [gpu.upload(&expected[0])?, gpu.upload(&expected[1])?, gpu.upload(&expected[2])?];
    let windows = (0..STEPS).map(|step| step % 2 * (LEN / 2)).map(|start| start..start + LEN);
    // Nothing comes between the launches, so that they do overlap.
    for window in windows.clone() {
        let [older, last, next] = &mut arrays;
        let (a, b) = (older.view(window.clone())?, last.view(window.clone())?);
        gpu.add_arrays_into(a, b, next.view_mut(window)?)?;
        arrays.rotate_left(1);
    }
    for window in windows {
        let [older, last, next] = &mut expected;
        window.for_each(|i| next[i] = older[i].wrapping_add(last[i]));
        expected.rotate_left(1);
    }
    let mut wrong = 0;
    for (array, expected) in arrays.iter().zip(&expected) {
        wrong += array.download()?.iter().zip(expected).filter(|(got, sum)| got != sum).count();
    }
    Ok((wrong > 0).then(|| Flaw::new(format!("{wrong} wrong after {STEPS} adds"), wrong)))
}
