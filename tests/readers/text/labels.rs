//! The columns that label the rows.

use super::{CLEAN, add, assert_refused, flags, notices, read_with, values};
use vecadd_arrays::files::text::TextOptions;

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
fn a_label_never_takes_a_part_of_a_number() {
    for file in ["k x\na 1,5\nb 3,25\n", "\"x\"\n\"1\" 1,5\n\"2\" 3,25\n"] {
        assert_eq!(read_with(&flags("--decimal-comma"), file).expect(file).1, [1.5, 3.25]);
    }
    assert_refused("k;x\nOslo;x,5\nRome;2,5\n", "line 2, column 2");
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
    assert_eq!(read_with(&with(2), grouped).unwrap().1, [10.0, 20.0]);
    assert!(read_with(&with(3), grouped).is_err());
    let years = "k,10,20\na,1.5,10\n";
    assert!(super::add_with(&with(1), years, years).unwrap_err().contains("--skip-lines 1"));
}

#[test]
fn labels_are_advised_only_for_a_first_column_that_is_no_numbers() {
    for (file, has_labels) in
        [("Ann,1850\nBob,2400\n", true), ("a,1,2\nb,3,4\n", true), ("x,y\n1,#DIV/0!\n1,2\n", false)]
    {
        let error = read_with(&TextOptions::default(), file).expect_err(file);
        assert!(error.contains("--row-labels") == has_labels, "{error}");
    }
}

#[test]
fn words_and_dates_label_the_rows_in_any_column() {
    for (file, columns) in [
        ("x,y,city\n1234.5,-2,Oslo\n0.004,7,\"Rome, Italy\"\n", "column 3"),
        ("x;city;y\n1234,5;Oslo;-2\n0,004;Rome;7\n", "column 2"),
        ("x y city\n1234.5 -2 Oslo\n0.004 7 Rome\n", "column 3"),
        (",x,y,note\n0,1234.5,-2,checked\n1,0.004,7,checked\n", "column 1 and column 4"),
        ("x,y,day\n1234.5,-2,2024-03-01\n0.004,7,2024-03-02\n", "column 3"),
        ("day,x,y\n01.03.2024,1234.5,-2\n3/2/2024,0.004,7\n", "column 1"),
        ("day,x,y\n1 Mar 2024,1234.5,-2\n2024/03/02,0.004,7\n", "column 1"),
    ] {
        assert_eq!(values(file), CLEAN, "{file:?}");
        assert!(notices(file).contains(&format!("left out {columns} as row labels")), "{file:?}");
    }
    let file = "x,city\n1,Oslo\n2,Rome\n";
    assert_eq!(add(file, "town,x\nOslo,10\nRome,20\n").unwrap(), [11.0, 22.0]);
    assert!(add(file, "x,city\n20,Rome\n10,Oslo\n").unwrap_err().contains("labels differ"));
    assert_refused("x,y\n1,closed\n2,closed\n3,4\n", "line 2, column 2");
    assert_refused("1,Oslo\n2,Rome\n", "line 1, column 2");
    assert_refused("x,city\n1,\"Oslo\n2,Rome\"\n3,Bern\n", "line 2");
}

#[test]
fn a_row_of_totals_is_a_row_and_the_notice_names_it() {
    let file = "city,x\nOslo,1\nRome,2\nTotal,3\n";
    assert_eq!(add(file, file).unwrap(), [2.0, 4.0, 6.0]);
    assert!(notices(file).ends_with("from \"Oslo\" to \"Total\""));
    assert_refused("item,n\n# of users,NA\nCost,7\n", "line 2, column 2");
}
