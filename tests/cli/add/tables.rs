//! Small files as pandas, R and MATLAB write them, which are in tests/tables.

use crate::command::{Finished, finish};
use crate::machine::with_no_gpu;

/// One name means the file added to itself.
fn add(arguments: &str) -> Finished {
    let words: Vec<_> = arguments.split(' ').collect();
    let again = if words.get(1).is_some_and(|word| word.contains('.')) { "" } else { words[0] };
    let machine = with_no_gpu();
    let mut command = machine.command(&format!("add --device cpu {again} {arguments}"));
    finish(command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tables")))
}

#[test]
fn each_is_added_rightly_and_a_notice_is_printed_once() {
    for (arguments, sums, notice) in [
        ("trailing_tab.txt --separator space --skip-lines 0", "2 400\n6 800\n", "added 4"),
        ("matlab_rows.txt --separator space", "510 256 200\n400 300 200\n", "added 6"),
        ("pandas_index.csv", "3.0\n5.0\n", "as row labels"),
        ("r_row_names.csv", "3.0\n5.0\n", "as row labels"),
        ("pandas_unnamed.csv", "3.0 5.0\n7.0 9.0\n", "as row labels"),
        ("pandas_header.csv --skip-lines 0", "0.0 2.0\n3.0 5.0\n", "added 4"),
        ("pandas_header.csv --skip-lines 1", "3.0 5.0\n", "skipped line 1"),
        ("decimal_comma.csv", "3.0\n4.5\n", "skipped line 1"),
        ("minus_zero.txt --dtype f64", "-0.0\n", "added 1 f64"),
        ("minus_zero.txt --dtype complex64", "-0.0+0.0j\n", "added 1 complex64"),
        ("minus_zero.txt", "0\n", "added 1 i64"),
        ("pandas_index.csv --no-row-labels", "0.0 3.0\n2.0 5.0\n", "skipped line 1"),
    ] {
        let added = add(arguments).exits(0);
        assert_eq!(
            (&added.stdout[..], added.stderr.matches(notice).count()),
            (sums, 1),
            "{arguments}: {}",
            added.stderr
        );
    }
}

#[test]
fn each_is_refused_with_its_cause() {
    for (arguments, cause) in [
        ("gap_a.csv gap_b.csv", "gap_a.csv, line 2 is an empty row, and gap_b.csv, line 3"),
        ("empty_row_a.csv empty_row_b.csv", "empty_row_a.csv, line 3 is an empty row"),
        (
            "empty_column_a.csv empty_column_b.csv",
            "empty_column_a.csv, column 1 is an empty column",
        ),
        ("columns_xy.csv columns_yx.csv", "the same names in another order"),
        ("pandas_index.csv r_row_names.csv", "the row labels differ"),
        ("trailing_tab.txt", "for 1 and 200, give --separator space"),
        ("pandas_header.csv", "for a header, give --skip-lines 1"),
        ("missing_first.csv", "a missing value\n  write nan"),
        ("word_among_values.csv", "line 4, column 2: \"closed\" is not a number"),
        ("word_among_values.csv --row-labels", "line 4, column 2"),
        ("header_twice.csv", "line 4, column 2: \"rain\" is not a number\n  this line repeats"),
        ("dates.npy", "holds dates"),
        ("archive.npz --raw-dtype f32", "as .npz"),
    ] {
        assert_eq!(add(arguments).exits(2).says(cause).stdout, "");
    }
}

#[test]
fn an_input_is_replaced_only_if_that_loses_nothing() {
    let machine = with_no_gpu();
    for file in ["x\n1\n2\n", "1\n# measured\n2\n", ",x\na,1\nb,2\n"] {
        machine.prepared().write("a.csv", file);
        machine.run("add ones.txt a.csv -o ./a.csv").exits(2).says("would replace a.csv");
        assert_eq!(machine.read("a.csv"), file);
    }
    machine.run("add ones.txt a.csv -o ones.txt").exits(0);
    assert_eq!(machine.read("ones.txt"), "2\n3\n");
}
