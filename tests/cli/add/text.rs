//! The types and shapes of text, and text as output. The reader's forms have unit tests.

use super::npy;
use crate::command::Finished;
use crate::machine::with_no_gpu;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

fn add(a: &str, b: &str, flags: &str) -> Finished {
    with_no_gpu().write("a.csv", a).write("b.TXT", b).run(&format!("add a.csv b.TXT {flags}"))
}

#[test]
fn integers_stay_exact() {
    for (a, b, sum) in [
        ("9007199254740993", "2", "9007199254740995"),
        ("9223372036854775807", "1", "9223372036854775808"),
        ("18446744073709551615", "-1", "18446744073709551614"),
        ("9223372036854775808\n0", "-9223372036854775808\n-1", "0\n-1"),
    ] {
        assert_eq!(add(a, b, "").exits(0).stdout.trim(), sum);
    }
    assert_eq!(add("300", "-250", "--dtype i8").exits(0).stdout, "50\n");
}

#[test]
fn integers_neither_wrap_nor_round_silently() {
    for (a, b, flags, cause) in [
        ("18446744073709551615", "1", "", "the sum at index 0 is 18446744073709551616"),
        ("-1\n9223372036854775807", "0\n1", "", "overflows i64"),
        ("1\n100", "1\n100", "--dtype i8", "overflows i8: the sum at index 1 is 200"),
        ("100000000000000000000", "1", "", "does not fit a 64-bit integer"),
        (
            "-1\n9223372036854775808",
            "1\n1",
            "",
            "line 2, column 1: \"9223372036854775808\" does not fit",
        ),
        ("9007199254740993", "0.5", "", "would be rounded"),
        ("1.5", "1", "--dtype i32", "lose its fractions"),
    ] {
        assert_eq!(add(a, b, flags).exits(2).says(cause).stdout, "");
    }
    assert_eq!(add("100000000000000000000", "1", "--dtype f64").exits(0).stdout, "1e20\n");
}

#[test]
fn a_long_table_keeps_its_order_its_zeros_signs_and_its_line_numbers() {
    let cell = |row: usize| if row.is_multiple_of(100_001) { "-0".into() } else { row.to_string() };
    let column: String = (0..400_000).map(|row| cell(row) + "\n").collect();
    let doubled: String = (0..400_000)
        .map(|row| format!("{:?}\n", 2.0 * cell(row).parse::<f64>().unwrap()))
        .collect();
    assert!(add(&column, &column, "--dtype f64").exits(0).stdout == doubled);
    assert!(
        add(&(column.clone() + "0.5"), &(column.clone() + "1"), "").exits(0).stdout
            == doubled + "1.5\n"
    );
    add(&(column + "x\n"), "1", "").exits(2).says("line 400001, column 1");
}

#[test]
fn json_holds_every_kind_of_value() {
    let values = |a, b| add(a, b, "--json").exits(0).json()["values"].clone();
    assert_eq!(values("nan,inf,-inf,-0", "0,0,0,-0.0"), json!(["nan", "inf", "-inf", -0.0]));
    assert_eq!(values("(1+2j)\n3", "1\n0.5-1j"), json!([[2.0, 2.0], [3.5, -1.0]]));
    assert_eq!(values("", ""), json!([]));
    let report = add("x\"</y>\\\n1", "2", "--json").exits(0).json();
    assert!(report["notices"][0].as_str().unwrap().contains("x\"</y>\\"));
}

#[test]
fn a_column_of_text_matches_a_vector_or_a_column() {
    let machine = with_no_gpu();
    machine.write("a.txt", "1\n2\n");
    for (shape, code) in [("(2,)", 0), ("(2, 1)", 0), ("(1, 2)", 2)] {
        machine.write("b.npy", npy("'|i1'", false, shape, &[1, 2]));
        machine.run("add a.txt b.npy").exits(code).says(shape);
    }
    assert_eq!(add("1,2", "3 4", "").exits(0).stdout, "4 6\n");
    add("1;2\n3;4", "1\n2\n3\n4", "").exits(2).says("(2, 2)").says("(4,)");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), cases: 60, ..Default::default() })]

    #[test]
    fn text_output_reads_back_to_the_same_bits(
        descr in prop::sample::select(&["f2", "f4", "f8", "i1", "i8", "u2", "u8", "c8", "c16"][..]),
        extension in prop::sample::select(&["csv", "tsv", "txt"][..]),
        columns in 1..4usize,
        mut bytes in prop::collection::vec(any::<u8>(), 16 * 6 * 4),
    ) {
        let size: usize = descr[1..].parse().unwrap();
        let part = if descr.starts_with('c') { size / 2 } else { size };
        // Adding -0 changes no float. A cleared exponent bit rules out NaNs, whose bits may differ.
        let mut zeros = vec![0; bytes.len()];
        if descr.starts_with(['f', 'c']) {
            for top in (part - 1..bytes.len()).step_by(part) {
                (zeros[top], bytes[top]) = (0x80, bytes[top] & !4);
            }
        }
        let shape = format!("({}, {columns})", bytes.len() / size / columns);
        let machine = with_no_gpu();
        for (name, data) in [("a.npy", &bytes), ("zeros.npy", &zeros)] {
            machine.write(name, npy(&format!("'<{descr}'"), false, &shape, data));
        }
        let report = machine.run(&format!("add a.npy zeros.npy -o t.{extension} --json")).exits(0).json();
        let dtype = report["dtype"].as_str().unwrap();
        machine.run(&format!("add t.{extension} zeros.npy --dtype {dtype} -o back.bin")).exits(0);
        prop_assert_eq!(std::fs::read(machine.path("back.bin")).unwrap(), bytes);
    }
}
