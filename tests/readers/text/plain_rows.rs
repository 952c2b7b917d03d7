//! Plain rows take a quicker way than others, which must change nothing.

use super::{flags, readings_of};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::string::string_regex;

const CELLS: &str = r#"0 7 -12 +3 007 -0 9007199254740991 9007199254740993 -9223372036854775808 18446744073709551615
    1.5 1,5 -0.0 .5 5. ,5 5, 1e3 1E-400 1e400 1.234 1,234 nan -inf "4" "2.5" "2,5" "6 "" - + . 1e 1-2 --1 0x1 1j"#;

/// All that the sum takes from a file.
fn read(file: &str, options: &str) -> Option<impl PartialEq + std::fmt::Debug + use<>> {
    let table = readings_of("f", file, &flags(options)).ok()?.into_table().ok()?;
    let found = table.found;
    Some((table.array_type, table.bits, found.labels, found.negative_zeros, found.first_inexact))
}

proptest! {
    #![proptest_config(crate::fixed_cases(33, 4000))]

    #[test]
    fn a_row_is_read_alike_either_way(
        cells in prop::collection::vec(select(Vec::from_iter(CELLS.split_whitespace())), 1..4),
        label in select(&["", "a", " b ", "c d", "5", "é"][..]),
        (separator, name) in select(&[(",", "comma"), (", ", "comma"), (";", "semicolon"), ("\t", "tab"), (" ", "space")][..]),
        mark in select(&["point", "comma"][..]),
        end in select(&["\n", "\r\n"][..]),
    ) {
        let labels = usize::from(!label.is_empty());
        let options = format!("--separator {name} --decimal-{mark} --row-labels={labels}");
        let row = |cells: &[&str]| [&[label][..labels], cells].concat().join(separator);
        // Spaces at its end send a row the slower way.
        let [quick, slow] = ["", " "].map(|space| {
            [row(&vec!["1"; cells.len()]), row(&cells)].map(|row| row + space + end).concat()
        });
        prop_assert_eq!(read(&quick, &options), read(&slow, &options), "{:?}", quick);
    }

    #[test]
    fn floats_are_rounded_as_rust_rounds_them(cell in string_regex("-?[0-9]{1,25}\\.[0-9]{1,25}(e-?[0-9]{1,3})?").unwrap()) {
        let table = readings_of("f", &format!("{cell}\n0.5\n"), &flags("")).unwrap().into_table();
        prop_assert_eq!(table.unwrap().bits[0], cell.parse::<f64>().unwrap().to_bits());
    }
}
