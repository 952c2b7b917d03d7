//! One cell as a number.

use vecadd_arrays::files::text::{DecimalMark, Number};

fn real(mark: DecimalMark, cell: &str) -> Option<f64> {
    mark.read(cell, &mut String::new()).map(|number| number.real)
}

#[test]
fn numbers_are_read_as_people_and_programs_write_them() {
    for (cell, value) in [
        ("4.00E-03", 0.004),
        ("+.5", 0.5),
        ("−2.5", -2.5),
        ("1.5D+03", 1500.0),
        ("1,234,567.5", 1_234_567.5),
        ("12,34,567", 1_234_567.0),
        ("1'234.5", 1234.5),
        ("1\u{202f}234", 1234.0),
        ("-Infinity", f64::NEG_INFINITY),
        ("∞", f64::INFINITY),
    ] {
        assert_eq!(real(DecimalMark::Point, cell), Some(value), "{cell}");
    }
    assert_eq!(real(DecimalMark::Comma, "-1.234,5e1"), Some(-12345.0));
    assert!(real(DecimalMark::Comma, "NaN").unwrap().is_nan());
    assert_eq!(
        DecimalMark::Point.read("(1e-3+-2.5e+1j)", &mut String::new()),
        Some(Number { real: 0.001, imaginary: Some(-25.0), integer: None })
    );
}

#[test]
fn near_misses_are_not_numbers() {
    for cell in [
        "",
        "-",
        "--1",
        "−-1",
        "1-2",
        "1.2.3",
        "1,23",
        "0,123",
        "1234,567",
        ",123",
        "1,234 567",
        "1.234,5",
        "0x10",
        "5%",
        "$5",
        "(5)",
        "j",
        "1+j",
        "e5",
        "1e",
        "1 2",
    ] {
        assert_eq!(DecimalMark::Point.read(cell, &mut String::new()), None, "{cell}");
    }
    assert_eq!(
        ["1.5", "0.125", "1,234.5"].map(|cell| DecimalMark::Comma.read(cell, &mut String::new())),
        [None; 3]
    );
}
