//! What is skipped above a table, and what never is.

use super::{CLEAN, assert_refused, notices, read_with, values};
use crate::add::text::TextOptions;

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
fn skipping_lines_is_neither_advised_after_a_good_row_nor_allowed_to_leave_nothing() {
    let error = read_with(&TextOptions::default(), "1.5,2.5\n3.5,x\n").unwrap_err();
    assert!(!error.contains("--skip-lines"), "{error}");
    let error =
        read_with(&TextOptions { skip_lines: 5, ..TextOptions::default() }, "1\n2\n").unwrap_err();
    assert_eq!(error, "--skip-lines 5 leaves no numbers in f");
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

/// A header, and 180 rows of each kind of label.
fn labelled_tables(separator: &str, columns: usize) -> Vec<Vec<String>> {
    let labels: [fn(u8) -> String; 4] = [
        |row| format!("Town{}{}", char::from(b'a' + row / 26), char::from(b'a' + row % 26)),
        |row| format!("2024-{:02}-{:02}", row / 28 + 1, row % 28 + 1),
        |row| format!("run{row}"),
        |row| format!("\"Site {row}\""),
    ];
    let header = ["key", "x", "y"][..=columns].join(separator);
    let table = |label: fn(u8) -> String| {
        let rows = (0..180).map(|row| label(row) + &format!("{separator}{row}").repeat(columns));
        [header.clone()].into_iter().chain(rows).collect()
    };
    labels.map(table).into()
}

#[test]
fn a_word_or_a_repeated_header_in_a_labelled_table_is_refused_at_its_place() {
    for (separator, columns) in [(",", 1), (",", 2), (";", 1), ("\t", 2), (" ", 1), (" ", 2)] {
        for lines in labelled_tables(separator, columns) {
            assert_eq!(values(&lines.join("\n")).len(), 180 * columns);
            for (line, blank) in
                [2, 3, 4, 152, 181].into_iter().flat_map(|line| [(line, ""), (line, "\n")])
            {
                let (index, number) = (line - 1, line + blank.len());
                let (mut with_word, mut with_header) = (lines.clone(), lines.clone());
                let (start, _) = lines[index].rsplit_once(separator).unwrap();
                with_word[index] = format!("{blank}{start}{separator}closed");
                let place = format!("line {number}, column {}: \"closed\"", columns + 1);
                assert_refused(&with_word.join("\n"), &place);
                with_header.insert(line, format!("{blank}{}", lines[0]));
                assert_refused(
                    &with_header.join("\n"),
                    &format!("line {}, column 2: \"x\"", number + 1),
                );
            }
        }
    }
}

#[test]
fn no_other_row_of_data_is_skipped_as_a_heading() {
    let long = "store,sales\n".to_string() + &"Oslo,10\n".repeat(11);
    for (file, place) in [
        ("Store,Sales\nOslo,closed\nBergen,20\n", "line 2, column 2"),
        ("day,rain\n2024-03-01,trace\n2024-03-02,0\n", "line 2, column 2"),
        ("store,sales\nOslo,NA\nTromso,closed\nBodo,40\n", "line 2, column 2"),
        ("store,sales\nOslo,10\nTromso,closed\nBodo,40\nMolde,closed\n", "line 3, column 2"),
        ("store,sales\nOslo,10\n\nstore,low,high\nOslo,1,2\n", "line 4, column 2"),
        ("\"x\" \"y\"\n\"a\" 1 2\n\"x\" \"y\"\n\"b\" 3 4\n", "line 3, column 2"),
        ("day,rain\n2024-03-01,1\n2024-03-02,3\n\nwhat,value\nmean,2\n", "line 5, column 2"),
        (&(long + "\nx,y,z\n1,2,3\n"), "line 2, column 1"),
        ("store sales\nOslo 10\nBergen 20\n7 30\n", "line 2, column 1"),
        ("x y\nclosed 2\n3 4\n", "line 2, column 1"),
        ("x,y\n1,closed\nx,y\n3,4\n", "line 2, column 2"),
        ("1,NA\nx,y\n3,4\n", "line 1, column 2"),
    ] {
        assert_refused(file, place);
        let error = read_with(&TextOptions::default(), file).unwrap_err();
        assert!(!error.contains("--skip"), "{file:?}: {error}");
    }
}

#[test]
fn titles_settings_and_units_above_a_labelled_table_are_still_a_heading() {
    for heading in [
        "Sales, 2024\nstore,sales",
        "Report, part 2\nStore,Sales",
        "Year,2024\nstore,sales",
        "Author,Ann\nYear,2024\n\nstore,sales",
        "Rate,1000\nGain,2\n\nstore,sales",
        "Rate:,1000\nGain:,2\nstore,sales",
        "Author,Ann\nStore,Sales",
        "store,sales\nname,EUR",
    ] {
        assert_eq!(values(&format!("{heading}\nOslo,10\nBergen,20\n")), [10.0, 20.0], "{heading}");
    }
    for file in [
        "Table 1\nstore sales\nOslo 10\nBergen 20\n",
        "Site,Oslo\nHeight,94\nday,rain\n2024-03-01,10\n2024-03-02,20\n",
        "Author Ann\nRate 1000\n\n10 20\n",
        "Run,Operator\n5,Ann\n\nx,y\n10,20\n",
    ] {
        assert_eq!(values(file), [10.0, 20.0], "{file:?}");
    }
}

#[test]
fn settings_that_look_like_rows_are_refused_until_they_are_skipped() {
    for above in ["Rate,1000\nGain,2\nMode,3\n", "Author,Ann\nRate,1000\n\n"] {
        let file = format!("{above}store,sales\nOslo,10\n");
        assert_refused(&file, "--skip-lines 3");
        let options = TextOptions { skip_lines: 3, ..TextOptions::default() };
        assert_eq!(read_with(&options, file).unwrap().1, [10.0]);
    }
}
