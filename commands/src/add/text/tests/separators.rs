//! Commas, points and spaces: which separate, and which are part of a number.

use super::{assert_refused, notices, read_with, values};
use crate::add::text::{Separator, TextOptions};

#[test]
fn a_comma_separates_unless_something_says_otherwise() {
    assert_eq!(values("1,5\n2,5\n"), [1.0, 5.0, 2.0, 5.0]);
    for file in ["1,05\n2,5\n", "1.234,56\n", "4,00E-03\n", "1,050.5\n"] {
        assert!(notices(file).contains("--decimal-comma"), "{file}");
    }
    assert_eq!(notices("1.234,56\n7.5,8\n"), "");
    assert_refused("1,5\n2\n", "--decimal-comma");
    assert_refused("1,5 200,5\n", "--decimal-comma");
    let commas = TextOptions { decimal_comma: true, ..TextOptions::default() };
    for file in ["1,5\n2,5\n", "1,5 2,5\n", "\"1,5\",\"2,5\"\n", "1.5\n2.5\n", "1.5,2.5\n"] {
        assert_eq!(read_with(&commas, file).expect(file).1, [1.5, 2.5]);
    }
    assert!(read_with(&commas, "1.500\n").unwrap().2.contains("read as thousands"));
    let one_column = TextOptions { separator: Some(Separator::None), ..TextOptions::default() };
    assert_eq!(read_with(&one_column, "1,234.5\n999\n").unwrap().1, [1234.5, 999.0]);
}

#[test]
fn three_digits_after_a_mark_are_never_guessed_silently() {
    for file in ["1.234;5\n", "1,234\t5\n"] {
        assert_refused(file, "--decimal-point or --decimal-comma");
    }
    for (file, first) in [("1,234;5\n", 1.234), ("\"1,234\",5\n", 1234.0)] {
        assert!(values(file)[0] == first && notices(file).contains("says otherwise"), "{file}");
    }
    assert_eq!(values("1.234;5\n6;0,5\n")[0], 1234.0);
    let points = TextOptions { decimal_point: true, ..TextOptions::default() };
    assert_eq!(read_with(&points, "1.234;1,234\n").unwrap().1, [1.234, 1234.0]);
}

#[test]
fn one_name_over_two_columns_that_may_be_one_is_refused_until_a_flag_says() {
    for file in ["x\n12,5\n", "Wert in m\n1,5\n2,25\n", "n\n1,234\n2,345\n"] {
        assert_refused(file, "--decimal-comma");
    }
    for file in [
        "Title\n\n1,5\n2,25\n",
        "Title\n1,5\n2,-25\n",
        "Title\n1,5\n7,20\n",
        "# Title\n1,5\n2,25\n",
    ] {
        assert_eq!(values(file).len(), 4, "{file}");
    }
    let columns = TextOptions { separator: Some(Separator::Comma), ..TextOptions::default() };
    assert_eq!(read_with(&columns, "x\n12,5\n").unwrap().1, [12.0, 5.0]);
}

#[test]
fn a_stray_separator_at_the_end_of_any_row_changes_nothing() {
    for rows in [
        ["1 200", "3 400"],
        ["1,200", "3,400"],
        ["1,5", "2,5"],
        ["1 200.5", "3 400.5"],
        ["1.234", "2.345"],
        ["1\t200", "3\t400"],
        ["255,128,100", "200,150,100"],
        ["1;2,5", "3;4"],
    ] {
        let clean = values(&rows.join("\n"));
        for stray in [";", "\t", ",", " ", "; ", " ;", "\u{a0}"] {
            let [first, second] = rows;
            for file in
                [format!("{first}{stray}\n{second}\n"), format!("{first}\n{second}{stray}\n")]
            {
                assert_eq!(values(&file), clean, "{file:?}");
            }
            assert_eq!(values(&format!("{first}{stray}")).len(), clean.len() / 2, "{first}{stray}");
        }
    }
}

#[test]
fn a_separator_that_ends_every_row_joins_nothing_and_a_second_reading_is_named() {
    for (file, expected, flag) in [
        ("1 200;\n3 400;\n", &[1.0, 200.0, 3.0, 400.0][..], "--separator none"),
        ("1 200.5,\n3 400.5,\n", &[1.0, 200.5, 3.0, 400.5], "--separator none"),
        ("1,200\t\n3,400\t\n", &[1.0, 200.0, 3.0, 400.0], "--separator none"),
        ("1,5;\n2,25;\n", &[1.5, 2.25], "--separator comma"),
        (";1 200\n;3 400\n", &[1200.0, 3400.0], "--separator space"),
        ("1 200\t300\n", &[1200.0, 300.0], "--separator space"),
    ] {
        assert_eq!(values(file), expected, "{file:?}");
        assert!(notices(file).contains(flag), "{file:?}: {}", notices(file));
    }
}

#[test]
fn a_first_comma_far_down_is_not_guessed_silently() {
    assert!(notices(&("7\n".repeat(1500) + "1,5\n")).contains("line 1501: a comma is read as"));
}
