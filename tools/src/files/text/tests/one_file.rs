//! One file, through the reader.

use super::read_with;
use crate::files::text::{Separator, TextOptions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: [f64; 4] = [1234.5, -2.0, 0.004, 7.0];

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
        "Table 1\n1234.5 -2\n0.004 7\n",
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
    let mut files =
        vec![marked.clone().into_bytes(), encoding_rs::WINDOWS_1252.encode(text).0.into()];
    for text in [text, &marked] {
        files.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        files.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    for file in files {
        let (_, values, notices) = read_with(&TextOptions::default(), file).unwrap();
        assert_eq!(
            (values, &*notices),
            (CLEAN.to_vec(), "f: skipped line 1 as a heading: \"Größe\"")
        );
    }
}

#[test]
fn whatever_is_skipped_is_named() {
    assert!(notices("Title\nx,y\n1,2\n").contains("skipped lines 1 to 2 as a heading"));
    assert!(notices("1\n#2\n3\n").contains("skipped line 2 as a comment"));
    assert_eq!(notices("\n1\n\n2\n"), "");
}

#[test]
fn a_damaged_first_row_is_not_taken_for_a_heading() {
    for file in
        ["1,x\n3,4\n", "x,2\n3,4\n", "1.2.3\n4\n", "N/A\n4\n", "#N/A\n4\n", "a b\n1 x\n3 4\n"]
    {
        assert_refused(file, "is not a number");
    }
    assert_refused("id,2024\n3,4\n", "--skip-lines 1");
    let options = TextOptions { skip_lines: 1, ..TextOptions::default() };
    assert_eq!(read_with(&options, "0,1\n3,4\n").unwrap().1, [3.0, 4.0]);
}

#[test]
fn a_first_row_with_a_remark_or_a_missing_value_is_refused_at_its_line() {
    for file in [
        "x,y\n1.5,2.5,outlier\n3.5,4.5,\n",
        "x,y,z\n1.5,NA,\n3,4,5\n",
        "x,y,z\n1,2,#N/A\n3,4,\n",
        "x,y\n#####,4\n5,6\n",
        "x\nErr:502\n1\n",
        "x\n¥500\n6\n",
        "x\n–5\n6\n",
        "x\n\"\"\n2\n",
    ] {
        assert_refused(file, "line 2, column");
    }
    assert!(notices("Title\nx,y\n1,2\n").ends_with("\"Title\" to \"x,y\""));
}

#[test]
fn no_value_moves_to_another_column_unnoticed() {
    for file in ["1\t\t3\t4\n5\t6\t\t8\n", "debit\tcredit\n100\t\n\t200\n"] {
        assert_refused(file, "the cell is empty");
    }
    assert!(notices("1\t\t3\n4\t\t6\n").contains("--separator tab"));
    for file in ["1\t#####\n3\t#####\n", "1 #####\n", "1\t#x\t5\n", "1;2\n#Н/Д;4\n", "1\n#Div/0!\n"]
    {
        assert_refused(file, "is not a number");
    }
    assert_eq!(values("1\t# one\n2 #two\n"), [1.0, 2.0]);
}

#[test]
fn skipping_lines_is_neither_advised_after_a_good_row_nor_allowed_to_leave_nothing() {
    let error = read_with(&TextOptions::default(), "1.5,2.5\n3.5,x\n").unwrap_err();
    assert!(!error.contains("--skip-lines"), "{error}");
    let error =
        read_with(&TextOptions { skip_lines: 5, ..TextOptions::default() }, "1\n2\n").unwrap_err();
    assert_eq!(error, "--skip-lines 5 leaves no numbers in f");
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
        ("1,2\n3,4,5\n", "line 2: the row is ragged: it has 3 values, and line 1 has 2"),
        ("1,5;2\n3.5;4\n", "the decimal mark is a comma, as line 1 shows"),
        ("words\nonly\n", "the file holds none"),
        ("1\n\0\n", "neither .npy nor text"),
    ] {
        assert_refused(file, words);
    }
}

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
fn row_labels_are_left_out_with_a_notice() {
    for file in [
        ",x,y\n5,1234.5,-2\n3,0.004,7\n",
        "\tx\ty\nNew York\t1234.5\t-2\nNA\t0.004\t7\n",
        ",0,1\n9,1234.5,-2\n4,0.004,7\n",
        ",2019,2020\n0,1234.5,-2\n1,0.004,7\n",
        ",Unnamed: 0,x,y\n0,0,1234.5,-2\n1,1,0.004,7\n",
        ",,x,y\na,1,1234.5,-2\na,2,0.004,7\n",
        "date,x,y\n2024-01-01,1234.5,-2\n2024-01-02,0.004,7\n",
        "city,code,x,y\n\"Rome, Italy\",RM,1234.5,-2\nOslo,OS,0.004,7\n",
        " x y\n0 1234.5 -2\n1 0.004 7\n",
        "\"\";\"x\";\"y\"\n\"1\";1234,5;-2\n\"2\";0,004;7\n",
        "\"\",\"1\",\"2\"\n\"4\",1234.5,-2\n\"8\",0.004,7\n",
        "\"x\" \"y\"\n\"Mazda RX4\" 1234.5 -2\n\"3\" 0.004 7\n",
        "x\ty\n1\t1234.5\t-2\n2\t0.004\t7\n",
        "\"1\" 1234.5 -2\n\"2\" 0.004 7\n",
        "Title\n\n,x,y\n0,1234.5,-2\n1,0.004,7\n",
    ] {
        assert_eq!(values(file), CLEAN, "{file:?}");
        assert!(notices(file).contains("as row labels"), "{file:?}");
    }
    let with = |row_labels| TextOptions { row_labels: Some(row_labels), ..TextOptions::default() };
    for file in [
        "a,1234.5,-2\nb,0.004,7\n",
        "id,x,y\n8,1234.5,-2\n9,0.004,7\n",
        ",5,6\n8,1234.5,-2\n9,0.004,7\n",
    ] {
        assert_eq!(read_with(&with(1), file).unwrap().1, CLEAN, "{file:?}");
    }
    assert_eq!(read_with(&with(0), ",x\n0,5\n1,6\n").unwrap().1, [0.0, 5.0, 1.0, 6.0]);
    assert!(read_with(&with(1), "1\n2\n").is_err());
    assert_refused(",x\n0,1.5\n1,\n", "line 3, column 2: the cell is empty");
    assert_refused("a,1\nb,2\n", "--row-labels");
    assert_refused("price,n\n$5,1\n$6,2\n", "\"$5\" is not a number");
}

#[test]
fn what_may_be_a_header_or_an_index_is_added_with_a_notice() {
    for (file, count, flag) in [
        ("0,1\n5,6\n", 4, "--skip-lines 1"),
        ("0\n1.5\n", 2, "--skip-lines 1"),
        ("2019,2020\n5,6\n", 4, "--skip-lines 1"),
        ("0,1.5\n1,2.5\n2,3.5\n", 6, "--row-labels"),
        ("Results\n1 10\n2 20\n", 4, "--row-labels"),
        ("\"3\" 1.5\n\"7\" 2.5\n", 4, "--row-labels"),
        ("index,x\n4,1.5\n9,2.5\n", 4, "--row-labels"),
        ("x y\n4 1.5 2\n9 2.5 3\n", 6, "--row-labels"),
    ] {
        assert!(values(file).len() == count && notices(file).contains(flag), "{file:?}");
    }
    assert_eq!(["0\n1\n2\n", "1,2\n3,4\n"].map(notices), ["", ""]);
}

#[test]
fn a_missing_value_is_never_a_heading_and_no_advice_drops_its_row() {
    for marker in [
        "NA",
        "n/a",
        "<NA>",
        "NULL",
        "None",
        "\\N",
        "NaT",
        "--",
        "?",
        ".",
        "#N/A",
        "-nan(ind)",
        "missing",
        "ND",
    ] {
        for file in [
            "@\n1\n",
            "x\n@\n1\n",
            "x\n@\n@\n1\n",
            "x,y\n@,@\n1,2\n",
            "@,2020\n1,2\n",
            "@\n1,2\n",
            "7\n@,@\n1,2\n",
            ",x\n0,@\n1,2\n",
        ] {
            let error =
                read_with(&TextOptions::default(), file.replace('@', marker)).expect_err(file);
            assert!(
                error.contains("write nan") && !error.contains("--skip"),
                "{marker} in {file:?}: {error}"
            );
        }
    }
    for file in ["1,x\n3,4\n", "x,y\nq,2020\n3,4\n", "1.5x\n2\n", "x\n5%\n6\n"] {
        assert!(
            !read_with(&TextOptions::default(), file).unwrap_err().contains("--skip"),
            "{file:?}"
        );
    }
}

#[test]
fn an_empty_cell_between_single_spaces_is_refused_under_a_header() {
    assert_refused("x y z\n1.5  7.5\n 4.5 8.5\n", "line 2, column 2: the cell is empty");
    assert_refused(" x y\n0 1.0 \n1  2.0\n", "line 2, column 3: the cell is empty");
    for aligned in [" x  y\n 1 10\n10  2\n", " x y\n 1 10\n10  2\n", "x y\n1  10\n10  2\n"] {
        assert_eq!(values(aligned), [1.0, 10.0, 10.0, 2.0], "{aligned:?}");
    }
}

#[test]
fn a_label_never_takes_a_part_of_a_number() {
    let commas = TextOptions { decimal_comma: true, ..TextOptions::default() };
    for file in ["k x\na 1,5\nb 3,25\n", "\"x\"\n\"1\" 1,5\n\"2\" 3,25\n"] {
        assert_refused(file, "--decimal-comma");
        assert_eq!(read_with(&commas, file).expect(file).1, [1.5, 3.25]);
    }
    assert_eq!(values("k,x\nRun 1,5\nRun 3,25\n"), [5.0, 25.0]);
}

#[test]
fn headers_and_indexes_of_several_levels_are_left_out_or_named() {
    for file in
        [",a,a\n,1,2\n0,1234.5,-2\n1,0.004,7\n", ",a,b\n,2020,2021\n0,1234.5,-2\n1,0.004,7\n"]
    {
        assert_eq!(values(file), CLEAN, "{file:?}");
    }
    assert_eq!(values(",x,y\n,1234.5,-2\nb,0.004,7\n"), CLEAN);
    let with = |count| TextOptions { row_labels: Some(count), ..TextOptions::default() };
    let grouped = "g,k,x\na,1,10\na,2,20\n";
    assert!(notices(grouped).contains("--row-labels=2"));
    assert_eq!(read_with(&with(2), grouped).unwrap().1, [10.0, 20.0]);
    assert!(read_with(&with(3), grouped).is_err());
    assert!(read_with(&with(1), "k,10,20\na,1.5,10\n").unwrap().2.contains("--skip-lines 1"));
}

#[test]
fn advice_about_labels_costs_no_row_and_no_column() {
    for (file, has_labels) in [
        ("Ann,1850\nBob,2400\n", true),
        ("a,1,2\nb,3,4\n", true),
        (",0\n4,1\n5,2\n", true),
        ("x,y\n#DIV/0!,2\n1,2\n", false),
    ] {
        let error = read_with(&TextOptions::default(), file).expect_err(file);
        assert!(
            error.contains("--row-labels") == has_labels && !error.contains("--skip"),
            "{error}"
        );
    }
}

#[test]
fn a_header_may_have_a_hash_or_wrapped_names() {
    for header in
        ["Item #,Qty", "Run #1,Run #2", "\"Sales\n2020\",\"Cost\r\n2020\"", "\"Stray title\nx,y"]
    {
        assert_eq!(values(&format!("{header}\n1,2\n3,4\n")), [1.0, 2.0, 3.0, 4.0], "{header}");
    }
    assert_eq!(values("\"Stray title\n1\n\"2\"\n"), [1.0, 2.0]);
    assert_eq!(values(",\"a\nb\",y\n0,1234.5,-2\n1,0.004,7\n"), CLEAN);
    assert_eq!(values("x,y\n1,2\t\n3,4\t\n"), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_first_comma_far_down_is_not_guessed_silently() {
    assert!(notices(&("7\n".repeat(1500) + "1,5\n")).contains("line 1501: a comma is read as"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), cases: 3000, ..Default::default() })]

    #[test]
    fn any_text_gives_a_whole_table_or_an_error(file in "[0-9,;.\"\t \n#eE()j+−é-]{0,24}", decimal_comma: bool) {
        let options = TextOptions { decimal_comma, ..TextOptions::default() };
        if let Ok((shape, values, _)) = read_with(&options, file) {
            prop_assert!([1, 2].map(|parts| parts * shape.iter().product::<usize>()).contains(&values.len()));
        }
    }

    #[test]
    fn one_damaged_cell_never_costs_a_row_unnoticed(cell in 0..9usize, damage in "[a-z?%]{1,3}") {
        let mut cells: Vec<String> = (1..=9).map(|n| format!("{n}.5")).collect();
        cells[cell] += &format!("x{damage}");
        let file = cells.chunks(3).map(|row| row.join(",")).collect::<Vec<_>>().join("\n");
        let place = format!("line {}, column {}", cell / 3 + 1, cell % 3 + 1);
        prop_assert!(read_with(&TextOptions::default(), file).is_err_and(|error| error.contains(&place)));
    }
}
