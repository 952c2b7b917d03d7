//! What is skipped above a table, and what never is.

use super::{CLEAN, add, add_with, assert_refused, flags, notices, read_with, values};
use vecadd_arrays::files::text::TextOptions;

#[test]
fn whatever_is_skipped_is_named() {
    assert!(notices("Title\nx,y\n1,2\n").contains("skipped lines 1 to 2 as a heading"));
    assert!(notices("1\n#2\n3\n").contains("skipped comments, 1 in all, from line 2"));
    assert_eq!(notices("\n1\n\n2\n"), "");
}

#[test]
fn a_damaged_first_row_is_not_taken_for_a_heading() {
    for file in
        ["1,x\n3,4\n", "x,2\n3,4\n", "1.2.3\n4\n", "N/A\n4\n", "#N/A\n4\n", "a b\n1 x\n3 4\n"]
    {
        assert_refused(file, "is not a number");
    }
    for first in ["about 1.5", "１２．５"] {
        assert_refused(&format!("{first}\n4\n"), "line 1, column 1");
    }
    assert_refused("id,2024\n3,4\n", "--skip-lines 1");
    let options = flags("--skip-lines 1");
    assert_eq!(read_with(&options, "0,1\n3,-4\n").unwrap().1, [3.0, -4.0]);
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
    assert!(notices("Title\nx,y\n1,2\n").ends_with("which ends with \"x,y\""));
}

#[test]
fn skipping_lines_may_not_leave_nothing() {
    let error = read_with(&flags("--skip-lines 5"), "1\n2\n").unwrap_err();
    assert_eq!(error, "--skip-lines 5 leaves no numbers in f");
}

#[test]
fn the_same_rising_whole_numbers_atop_both_files_may_be_a_header() {
    for top in ["2020,2022,2024", "0,1,2"] {
        let file = &format!("{top}\n10,20,30\n");
        let error = add(file, file).unwrap_err();
        assert!(
            error.contains("line 1")
                && error.contains("--skip-lines 1")
                && error.contains("--skip-lines 0"),
            "{error}"
        );
        assert_eq!(add_with(&flags("--skip-lines 1"), file, file).unwrap().0, [20.0, 40.0, 60.0]);
        assert_eq!(add_with(&flags("--skip-lines 0"), file, file).unwrap().0.len(), 6);
        assert_eq!(add(file, "1,2,3\n4,5,6\n").unwrap()[3..], [14.0, 25.0, 36.0]);
    }
    for file in ["1,2,3\n", "3,2,1\n4,5,6\n", "1.0,2,3\n4,5,6\n", "x,y,z\n1,2,3\n4,5,6\n", "0\n1\n"]
    {
        assert!(add(file, file).is_ok(), "{file:?}");
    }
}

#[test]
fn a_first_column_that_counts_up_is_added_with_a_notice() {
    for file in ["0,1.5\n1,2.5\n", "id,x\n1,10\n2,20\n"] {
        assert!(values(file).len() == 4 && notices(file).contains("--row-labels"), "{file:?}");
    }
}

#[test]
fn no_row_is_lost_to_the_heading() {
    for file in [
        "city n\nNew York 5\nSan Jose 6\nOslo 7\n",
        "city,n\nParis, TX,5\nOslo,6\nRome,7\n",
        "Store,Sales\nOslo,Closed\nRome,5\nBern,6\n",
        "store,sales\nname,EUR\nOslo,10\n",
        "x\nabout 5\n6\n",
        "x\npending\nclosed\noffline\n5\n6\n",
    ] {
        assert_refused(file, "f, line 2");
        assert_refused(file, "--skip-lines 2");
    }
    assert_eq!(values("item,n\n# of users,5\nRevenue,6\n# a remark\nCost,7\n"), [5.0, 6.0, 7.0]);
    assert_refused("Oslo,NA\nRome,5\nBern,6\n", "line 1");
    assert_refused("1.5,2.5,outlier\n3.5,4.5\n", "line 1");
    assert_refused("k,x\nOslo,6\nRome,7\n2\n", "line ");
}

#[test]
fn a_blank_row_does_not_turn_a_header_into_a_title() {
    for (file, line) in [
        ("x\n\npending\n5\n6\n", 3),
        ("x\n\"\"\npending\n5\n6\n", 2),
        ("x\n\npending\n1,5\n2,5\n", 3),
        ("x\npending\n\n1,5\n2,5\n", 2),
        ("x,y\n\nclosed,closed\n5,6\n", 3),
        ("x,y\n,\n\nclosed,closed\n5,6\n", 4),
        ("x y\n\nclosed closed\n5 6\n", 3),
        ("x,y,z\nclosed,closed,\n5,6,\n", 2),
        ("Run,Operator\n5,Ann\n\nx,y\n10,20\n", 2),
    ] {
        assert_refused(file, &format!("f, line {line}, column"));
        assert_refused(file, &format!("--skip-lines {line}"));
    }
    for file in ["Title\n\nx\n10\n20\n", "Title\n\"\"\nx\n10\n20\n"] {
        assert_eq!(read_with(&flags("--skip-lines 2"), file).unwrap().1, [10.0, 20.0]);
    }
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
    }
}

#[test]
fn titles_that_could_not_be_rows_are_skipped() {
    for heading in
        ["Sales by store\nstore,sales", "Sales,,\n,,\nstore,sales", "Year,2024,\"a\"\nstore,sales"]
    {
        assert_eq!(values(&format!("{heading}\nOslo,10\nBergen,20\n")), [10.0, 20.0], "{heading}");
    }
    for file in [
        "Title\n\n10\n20\n",
        "\"\"\nx\n10\n20\n",
        "Title\n\nx,y\n10,20\n",
        "Rate,1000\nx,y\n10,20\n",
        "####\n# x\n####\n10\n20\n",
    ] {
        assert_eq!(values(file), [10.0, 20.0], "{file:?}");
    }
}

#[test]
fn settings_that_look_like_rows_are_refused_until_they_are_skipped() {
    for above in ["Rate,1000\nGain,2\nMode,3\n", "Author,Ann\nRate,1000\n\n"] {
        let file = format!("{above}store,sales\nOslo,10\n");
        assert_refused(&file, "--skip-lines");
        assert_eq!(read_with(&flags("--skip-lines 3"), file).unwrap().1, [10.0]);
    }
}
