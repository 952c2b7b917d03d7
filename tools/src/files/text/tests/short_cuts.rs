//! The quick way through a plain row gives just what the thorough way does.

use super::words_of;
use crate::files::text::read::read_in_one_way;
use crate::files::text::{Separator, TextOptions};
use crate::progress::Unwatched;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// All that comes of reading a file.
fn outcome(file: &str, options: &TextOptions, takes_short_cuts: bool) -> Result<String, String> {
    let mut notices = Vec::new();
    let table = read_in_one_way("f", file, options, takes_short_cuts, &mut notices, &Unwatched)
        .map_err(|error| error.to_string())?;
    let values =
        (table.array_type, table.shape(), words_of(&table), table.bounds(), &table.first_inexact);
    let zeros = Vec::from_iter(table.negative_zeros(0, table.shape().len()));
    let layout =
        (Vec::from_iter(table.labels()), Vec::from_iter(table.empty_rows()), &table.empty_columns);
    Ok(format!("{values:?} {zeros:?} {layout:?} {notices:?}"))
}

fn cell() -> impl Strategy<Value = String> {
    let number = prop_oneof![
        12 => "-?[0-9]{1,10}",
        2 => "[-+]?[0-9]{15,21}",
        1 => "-0{1,2}",
        5 => "-?(0|[0-9]{0,3})\\.0{0,4}[0-9]{1,20}([eE][-+]?[0-9]{1,3})?",
        3 => "[0-9]{1,4}([,. ][0-9]{3}){1,7}([.,]5)?(e2)?",
        1 => "nan|-inf|1\\+2j|1e|1e5|1\\.|\\.|-|a#b|é|1,5",
    ];
    let around = prop::sample::select(
        &[
            ("", ""),
            ("", ""),
            ("", ""),
            ("", ""),
            ("\"", "\""),
            (" ", ""),
            ("", " "),
            (" \"", " \" "),
        ][..],
    );
    (number, around).prop_map(|(number, (before, after))| format!("{before}{number}{after}"))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), cases: 3000, ..Default::default() })]

    #[test]
    fn both_ways_agree(
        cells in prop::collection::vec(cell(), 6),
        columns in 1..4usize,
        separator in prop::sample::select(&[Separator::Comma, Separator::Semicolon, Separator::Tab, Separator::Space][..]),
        ends in prop::collection::vec("(||||\r|,|;|\t|,,| # note|\n|\n,|\"\")\n(|||||||\u{feff})", 6),
        (is_labelled, decimal_comma, starts_empty) in any::<(bool, bool, bool)>(),
    ) {
        let between = char::from(separator.byte()).to_string();
        let start = if starts_empty { &between[..] } else { "" };
        let mut file: String = cells.chunks(columns).zip(&ends).map(|(row, end)| format!("{start}{}{end}", row.join(&between))).collect();
        if decimal_comma && separator != Separator::Comma {
            file = file.replace('.', ",");
        }
        let options = TextOptions { separator: Some(separator), row_labels: Some(is_labelled.into()), ..TextOptions::default() };
        prop_assert_eq!(outcome(&file, &options, true), outcome(&file, &options, false), "{:?}", file);
    }
}
