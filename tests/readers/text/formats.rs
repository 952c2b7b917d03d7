//! Each way of saving a table gives the same numbers.

use super::{CLEAN, read_with, values};
use vecadd_arrays::files::text::TextOptions;

#[test]
fn each_form_of_a_table_gives_the_clean_one() {
    for file in [
        "1234.5,-2\n0.004,7\n",
        "1234.5, -2\r\n4.00E-03, +7",
        "1234.5,\t-2\r.004,\t7\r",
        "1234.5\t-2\n0.004\t7\n",
        "1234.5\t\t-2\n0.004\t\t7\n",
        "  1234.5   -2\n   0.004    7  \n",
        "1234.5 -2\n0.004\t7\n",
        "1234,5;-2\n0,004;7\n",
        "1.234,5\t-2\n0,004\t7\n",
        "1 234,5;-2;\n0,004;7;;\n",
        "1,234.5;-2\n0.004;7\n",
        "1 234.5,-2\n0.004,7\n",
        "\"1,234.5\",\"-2\"\n\"0.004\", \"7\"\n",
        "\"1234,5\",-2\n\"0,004\",7\n",
        "\"1,234.5\" -2\n0.004 7\n",
        "\n,,\n1234.5,-2,\n\n,,\n0.004,7,\n \n\x1a",
        ",1234.5,-2\n,0.004,7\n",
        "sep=;\n1234,5;-2\n0,004;7\n",
        "Results; 5\" disks, 2024\n\nleft,right\n1234.5,-2\n0.004,7\n",
        "Table 1\n\nx y\n1234.5 -2\n0.004 7\n",
        "2024\nleft,right\n1234.5,-2\n0.004,7\n",
        "\"length\n(mm)\",width\n1234.5,-2\n0.004,7\n",
        "# 1,2\n1234.5,-2 # first\n# between\n0.004,7\n",
    ] {
        let (shape, values, _) = read_with(&TextOptions::default(), file).expect(file);
        assert_eq!((shape, values), (vec![2, 2], CLEAN.to_vec()), "{file:?}");
    }
}

#[test]
fn each_encoding_gives_the_same_numbers() {
    let text = "Größe\r\n1\u{a0}234.5\r\n-2\r\n0.004\r\n7\r\n";
    let marked = format!("\u{feff}{text}");
    let in_1252 = |text: &str| encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    for file in [
        text.into(),
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        in_1252(&text.replace('\u{a0}', "")),
    ] {
        let (_, values, notices) = read_with(&TextOptions::default(), file).unwrap();
        assert!(
            values == CLEAN && notices.starts_with("f: skipped line 1 as a heading: \"Gr"),
            "{notices}"
        );
    }
    let unmarked = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, cause) in [
        (in_1252(text), "line 2, column 1: \"1\u{fffd}234.5\" is not a number, and is not UTF-8"),
        (unmarked, "byte order mark"),
    ] {
        let error = read_with(&TextOptions::default(), file).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_wider_value_in_any_row_changes_no_other() {
    let integers =
        ["-0", "7", "-3", "9007199254740992", "9223372036854775808", "18446744073709551616"];
    for (wider, parts) in [("0.5", 1), ("0.5+0j", 2)] {
        // Each order has its own mix of types within a chunk, and between chunks.
        for (turn, place) in (0..6).flat_map(|turn| (0..=6).map(move |place| (turn, place))) {
            let mut cells = integers.to_vec();
            cells.rotate_left(turn);
            cells.insert(place, wider);
            let expected = cells.iter().flat_map(|cell| {
                let real: f64 = cell.trim_end_matches("+0j").parse().unwrap();
                [real.to_bits(), 0].into_iter().take(parts)
            });
            for separator in ["\n", ";"] {
                let read = values(&cells.join(separator));
                assert!(
                    read.iter().map(|value| value.to_bits()).eq(expected.clone()),
                    "{cells:?}: {read:?}"
                );
            }
        }
    }
}
