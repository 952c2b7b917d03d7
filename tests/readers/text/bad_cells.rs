//! A cell that is empty or no number is refused with its place.

use super::{TextOptions, assert_refused, flags, read_with, values};
use proptest::prelude::*;
use proptest::string::string_regex;

#[test]
fn no_value_moves_to_another_column_unnoticed() {
    for file in ["1\t\t3\t4\n5\t6\t\t8\n", "debit\tcredit\n100\t\n\t200\n"] {
        assert_refused(file, "the cell is empty");
    }
    assert_eq!(values("1\t\t3\n4\t\t6\n"), [1.0, 3.0, 4.0, 6.0]);
    for file in ["1\t#####\n3\t#####\n", "1 #####\n", "1\t#x\t5\n", "1;2\n#Н/Д;4\n", "1\n#Div/0!\n"]
    {
        assert_refused(file, "is not a number");
    }
    assert_eq!(values("1\t# one\n2 #two\n"), [1.0, 2.0]);
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (file, words) in [
        ("1,2\n\n3,abc\n", "line 3, column 2: \"abc\" is not a number"),
        ("1\n2\n#DIV/0!\n", "line 3, column 1: \"#DIV/0!\""),
        ("1\n2\n#####\n", "line 3, column 1: \"#####\""),
        ("1,2\n3,4\nTotal,6\n", "line 3, column 1: \"Total\""),
        ("a,1\nb,2\n", "line 1, column 1: \"a\""),
        ("1\n\"2\n", "line 2, column 1"),
        ("1\n\x1b[2J\n", "\"\\u{1b}[2J\""),
        ("1,,3\n", "line 1, column 2: the cell is empty"),
        ("1\t\t3\n4\t5\t6\n", "line 1, column 2: the cell is empty"),
        ("1,2\n3,\n", "line 2, column 2: the cell is empty"),
        ("1,\n3,4\n", "line 1, column 2: the cell is empty"),
        (",2\n3,4\n", "line 1, column 1: the cell is empty"),
        ("1\n\"\"\n3\n", "line 2, column 1: the cell is empty"),
        ("1,2\n3,4,5\n", "line 2, column 3: the row is ragged: line 1 has width 2"),
        (
            "1,5;2\n3.5;4\n",
            "line 2, column 1: \"3.5\" is not a number\n  those above it have the other decimal mark",
        ),
        ("words\nonly\n", "no row of numbers"),
        ("1\n\0\n", "neither .npy nor text"),
    ] {
        assert_refused(file, words);
    }
}

#[test]
fn a_long_line_of_words_is_refused_and_a_wide_header_is_not() {
    let names = (0..20_000).map(|_| "name").collect::<Vec<_>>().join(",");
    assert_refused(&names, "no row of numbers");
    assert_eq!(values(&format!("{names}\n{}", names.replace("name", "7"))), [7.0; 20_000]);
    assert_eq!(values("(1,5+2,5j);(0,5j)\n"), [1.5, 2.5, 0.0, 0.5]);
    assert_eq!(values("inf\n-inf\n"), [f64::INFINITY, f64::NEG_INFINITY]);
}

#[test]
fn an_empty_cell_between_single_spaces_is_refused_under_a_header() {
    assert_refused("x y z\n1.5  7.5\n 4.5 8.5\n", "line 2, column 2: the cell is empty");
    assert_refused(" x y\n0 1.0 \n1  2.0\n", "line 2, column 3: the cell is empty");
    for aligned in [" x  y\n 1 10\n10  2\n", " x y\n 1 10\n10  2\n", "x y\n1  10\n10  2\n"] {
        assert_eq!(values(aligned), [1.0, 10.0, 10.0, 2.0], "{aligned:?}");
    }
}

proptest! {
    #![proptest_config(crate::fixed_cases(6, 3000))]

    #[test]
    fn any_text_gives_a_whole_table_or_an_error(file in string_regex("[0-9,;.\"\t \n#eE()j+−é-]{0,24}").unwrap(), decimal_comma: bool) {
        let options = flags(if decimal_comma { "--decimal-comma" } else { "" });
        if let Ok((shape, values, _)) = read_with(&options, file) {
            prop_assert!([1, 2].map(|parts| parts * shape.iter().product::<usize>()).contains(&values.len()));
        }
    }

    #[test]
    fn one_damaged_cell_never_costs_a_row_unnoticed(cell in 0..9usize, damage in string_regex("[a-z?%]{1,3}").unwrap()) {
        let mut cells: Vec<String> = (1..=9).map(|n| format!("{n}.5")).collect();
        cells[cell] += &format!("x{damage}");
        let file = cells.chunks(3).map(|row| row.join(",")).collect::<Vec<_>>().join("\n");
        let place = format!("line {}, column {}", cell / 3 + 1, cell % 3 + 1);
        prop_assert!(read_with(&TextOptions::default(), file).is_err_and(|error| error.contains(&place)));
    }
}
