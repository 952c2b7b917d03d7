//! Two tables give their true sums, or are refused.

use super::{add_with, flags};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use std::cell::Cell;

/// The flag settles that `1,2` is two cells.
fn add(a: &str, b: &str) -> Result<Vec<f64>, String> {
    add_with(&flags("--decimal-point"), a, b).map(|(sums, _)| sums)
}

#[test]
fn what_would_shift_one_table_is_refused_in_either_order() {
    for (a, b, words) in [
        ("x\ty\n\t1\n\t2\n", "y,x\n,10\n,20\n", "another order"),
        ("1\n\n3\n4\n", "10\n20\n\n40\n", "line 2 is an empty row"),
        ("1\n\n3\n4\n", "10\n20\n\n40\n\n\n", "line 3 is an empty row"),
        ("1\r\n\r\n3\r\n", "10\r\n20\r\n\r\n", "line 3 is an empty row"),
        ("x\n\n2\n3\n", "x\n10\n20\n\n", "line 4 is an empty row"),
        ("1\t2\n\t\n3\t4\n", "\t\n10\t20\n30\t40\n", "line 1 is an empty row"),
        ("1\n#2\n3\n", "#10\n20\n30\n", "line 2 is an empty row"),
        (",1,2\n,3,4\n", "10,20,\n30,40,\n", "column 3 is an empty column"),
        ("\t1\n\t2\n", "10\t\n20\t\n", "column 1 is an empty column"),
        (";1\n;2\n", "10;\n20;\n", "column 2 is an empty column"),
        ("1\t\t3\n4\t\t6\n", "10\t20\t\n40\t50\t\n", "column 2 is an empty column"),
        ("x y z\n1  3\n4  6\n", "x y z\n10 20 \n40 50 \n", "the cell is empty"),
        ("x,y,z\n,1,2\n", "x,y,z\n10,20\n", "column 3 is an empty column"),
        (",1,2\n", "10\n20\n\n", "line 3 is an empty row"),
        ("x,y,z\n,1,2\n", "x,y\n10,20\n", "shifted by skipping"),
        ("x,y,z\n1,2,\n", "x,z\n10,20\n", "shifted by skipping"),
        (",x,y\n0,1,\n1,3,\n", ",y\n0,10\n1,30\n", "shifted by skipping"),
        ("t,T\n1,2\n", "T,t\n20,10\n", "another order"),
        ("Item #,Qty\n1,2\n", "Qty,Item #\n20,10\n", "another order"),
        ("\"a\nm\",\"b\nm\"\n1,2\n", "\"b\nm\",\"a\nm\"\n20,10\n", "another order"),
        ("x,y\n1.5,2.5\n", "k,v\ny,20\nx,10\n", "another order"),
        ("x,y\n1,2\n", "Y;X\n20;10\n", "another order"),
        ("x,y,a\n1,2,3\n", "y,x,b\n20,10,30\n", "another order"),
        ("# x, y\n1 2\n", "y,x\n20,10\n", "another order"),
        (",0,1\n0,1.5,2.5\n", ",1,0\n0,2.5,1.5\n", "another order"),
        ("\"x\" \"y\"\n\"1\" 1 2\n", "y,x\n20,10\n", "another order"),
        (",x\n0,1\n1,2\n", ",x\n1,20\n0,10\n", "row labels differ: row 1"),
        ("city,x\nOslo,1\nRome,2\n", "city,x\nOslo,10\nBern,20\n", "row labels differ: row 2"),
    ] {
        for error in [add(a, b), add(b, a)].map(|sums| sums.expect_err(a)) {
            assert!(error.contains(words), "{a:?} + {b:?}: {error}");
        }
    }
}

#[test]
fn spacers_other_names_and_labels_in_one_file_change_nothing() {
    for (a, b) in [
        ("1,2\n\n3,4\n", "10,20\n30,40\n"),
        ("1,2\n,\n3,4\n", "10,20\n\n30,40\n\n"),
        ("\n1,2\n\n\n3,4\n\n", "10,20\n30,40\n\n"),
        ("1,2\n# a remark\n3,4\n", "10,20\n30,40\n\n"),
        ("Title\n\nx,y\n1,2\n3,4\n", "10,20\n30,40\n\n"),
        (",1,2\n,3,4\n", ",10,20,\n,30,40,\n"),
        (",1,2\n,3,4\n", "10,20,\n30,40\n"),
        ("x,y\n1,2\n3,4\n", "u,v\n10,20\n30,40\n"),
        ("t1,t2\n1,2\n3,4\n", "t2,t3\n10,20\n30,40\n"),
        (",x,y\n7,1,2\n9,3,4\n", "x,y\n10,20\n30,40\n"),
        (",x,y\n\na,1,2\nb,3,4\n", "\"x\" \"y\"\n\"a\" 10 20\n\n\"b\" 30 40\n"),
    ] {
        assert_eq!(
            [add(a, b), add(b, a)],
            [(); 2].map(|()| Ok(vec![11.0, 22.0, 33.0, 44.0])),
            "{a:?} + {b:?}"
        );
    }
}

#[test]
fn skipped_names_in_another_order_get_a_notice() {
    let (_, notices) =
        add_with(&flags("--skip-lines 1"), "2020,2021\n1.5,2.5\n", "2021,2020\n2.5,1.5\n").unwrap();
    assert!(notices[0].contains("paired by their places"), "{notices:?}");
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Labels {
    None,
    Pandas,
    Words,
    RCsv,
    RTable,
}

/// How one file shows a table.
#[derive(Clone, Debug)]
struct Form {
    separator: &'static str,
    labels: Labels,
    has_header: bool,
    /// The table's rows and columns, in the file's order.
    rows: Vec<usize>,
    columns: Vec<usize>,
    /// The places of those that are left empty.
    missing_row: Option<usize>,
    missing_column: Option<usize>,
    is_missing_row_blank: bool,
    has_fractions: bool,
    line_end: &'static str,
}

fn form(
    rows: usize,
    columns: usize,
    [lacks_row, lacks_column]: [bool; 2],
) -> impl Strategy<Value = Form> {
    use prop::sample::select;
    let order = |len: usize| prop_oneof![3 => Just(Vec::from_iter(0..len)), 1 => Just(Vec::from_iter(0..len)).prop_shuffle()];
    let labels = select(
        &[
            Labels::None,
            Labels::None,
            Labels::None,
            Labels::Pandas,
            Labels::Words,
            Labels::RCsv,
            Labels::RTable,
        ][..],
    );
    (
        select(&[",", ";", "\t"][..]),
        labels,
        any::<[bool; 3]>(),
        order(rows),
        order(columns),
        0..rows,
        0..columns,
        select(&["\n", "\r\n"][..]),
    )
        .prop_map(
            move |(
                separator,
                labels,
                [has_header, is_missing_row_blank, has_fractions],
                rows,
                columns,
                row,
                column,
                line_end,
            )| Form {
                separator,
                labels,
                has_header: has_header || labels != Labels::None,
                rows,
                columns,
                missing_row: lacks_row.then_some(row),
                missing_column: lacks_column.then_some(column),
                is_missing_row_blank,
                has_fractions,
                line_end,
            },
        )
}

impl Form {
    /// A value shows its own row and column: in the first file in its last digits, and in the second before those.
    fn write(&self, scale: usize, spacer: Option<usize>) -> String {
        let label = |row: usize| match self.labels {
            Labels::None => None,
            Labels::Pandas => Some(row.to_string()),
            Labels::Words => Some(format!("row{row}")),
            Labels::RCsv | Labels::RTable => Some(format!("\"{row}\"")),
        };
        let corner = match self.labels {
            Labels::None | Labels::RTable => None,
            Labels::Pandas => Some(""),
            Labels::Words => Some("name"),
            Labels::RCsv => Some("\"\""),
        };
        let names = corner
            .map(String::from)
            .into_iter()
            .chain(self.columns.iter().map(|column| format!("c{column}")));
        let mut lines =
            Vec::from_iter(self.has_header.then(|| Vec::from_iter(names).join(self.separator)));
        for (place, &row) in self.rows.iter().enumerate() {
            let is_missing = Some(place) == self.missing_row;
            let value = |(place, column)| match is_missing || Some(place) == self.missing_column {
                true => String::new(),
                false => format!(
                    "{}{}",
                    scale * (10 * (row + 1) + column),
                    if self.has_fractions { ".0" } else { "" }
                ),
            };
            let cells = Vec::from_iter(
                label(row).into_iter().chain(self.columns.iter().copied().enumerate().map(value)),
            );
            lines.extend((Some(place) == spacer).then(String::new));
            lines.push(if is_missing && self.is_missing_row_blank {
                String::new()
            } else {
                cells.join(self.separator)
            });
        }
        lines.join(self.line_end) + self.line_end
    }
}

#[test]
fn random_gaps_labels_and_orders_give_the_true_sums_or_a_refusal() {
    let cases = (2..6usize, 1..5usize, [prop::bool::weighted(0.3), prop::bool::weighted(0.3)])
        .prop_flat_map(|(rows, columns, [lacks_row, lacks_column])| {
            let form = || form(rows, columns, [lacks_row, lacks_column && columns > 1]);
            (form(), form(), prop::option::weighted(0.3, 0..rows))
        });
    let (added, refused) = (Cell::new(0), Cell::new(0));
    let config = crate::fixed_cases(15, 5000);
    let outcome = TestRunner::new(config).run(&cases, |(a, mut b, spacer)| {
        // With no labels or names, a file's order is all that says which cell is which.
        if a.labels == Labels::None || b.labels == Labels::None {
            b.rows = a.rows.clone();
        }
        if !a.has_header || !b.has_header {
            b.columns = a.columns.clone();
        }
        // A spacer just where the other file lacks a row looks like a gap that the two share.
        let spacer = spacer.filter(|&place| {
            b.missing_row.is_none_or(|missing| place != missing && place != missing + 1)
        });
        let files = [a.write(1, spacer), b.write(100, None)];
        let is_plainly_addable = a.missing_row.or(a.missing_column).is_none()
            && (&a.rows, &a.columns) == (&b.rows, &b.columns)
            && (a.labels == Labels::Words) == (b.labels == Labels::Words);
        match add(&files[0], &files[1]) {
            Ok(sums) => {
                prop_assert!(
                    sums.iter().all(|&sum| sum as usize / 100 == sum as usize % 100),
                    "{:?} gives {:?}",
                    files,
                    sums
                );
                let kept = |len: usize, missing: Option<usize>| len - missing.iter().len();
                prop_assert_eq!(
                    sums.len(),
                    kept(a.rows.len(), a.missing_row) * kept(a.columns.len(), a.missing_column),
                    "{:?}",
                    files
                );
                added.set(added.get() + 1);
            }
            Err(error) => {
                prop_assert!(!is_plainly_addable, "{:?}: {}", files, error);
                refused.set(refused.get() + 1);
            }
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(added.get() > 1000 && refused.get() > 1000, "{added:?} added, and {refused:?} refused");
}
