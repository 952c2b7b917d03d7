mod bad_cells;
mod formats;
mod headings;
mod labels;
mod separators;
mod two_files;

use super::decode::decode;
use super::{Table, TextOptions, read};
use crate::add::array_type::Kind;
use crate::shared::Unwatched;

const CLEAN: [f64; 4] = [1234.5, -2.0, 0.004, 7.0];

fn bits_of(table: &Table) -> Vec<u64> {
    let mut bits = vec![0; table.shape().len() * table.array_type.parts()];
    table.copy(0, bytemuck::cast_slice_mut(&mut bits));
    bits
}

fn values_of(table: &Table) -> Vec<f64> {
    let value = |bits: u64| match table.array_type.kind() {
        Kind::Signed => bits as i64 as f64,
        Kind::Unsigned => bits as f64,
        _ => f64::from_bits(bits),
    };
    bits_of(table).into_iter().map(value).collect()
}

/// The shape, the values and the notices, or the error.
fn read_with(
    options: &TextOptions,
    file: impl AsRef<[u8]>,
) -> Result<(Vec<usize>, Vec<f64>, String), String> {
    let mut notices = Vec::new();
    let table = decode("f", file.as_ref().into())
        .and_then(|text| read("f", &text, options, &mut notices, &Unwatched))
        .map_err(|error| error.to_string())?;
    Ok((table.shape().0, values_of(&table), notices.join("\n")))
}

#[track_caller]
fn values(file: &str) -> Vec<f64> {
    read_with(&TextOptions::default(), file).expect(file).1
}

#[track_caller]
fn notices(file: &str) -> String {
    read_with(&TextOptions::default(), file).expect(file).2
}

#[track_caller]
fn assert_refused(file: &str, words: &str) {
    let error = read_with(&TextOptions::default(), file).expect_err(file);
    assert!(error.contains(words), "{file:?}: {error}");
}
