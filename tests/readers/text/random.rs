//! Random tables in every style give their true sum or a refusal, and never another sum.

use super::add;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use std::cell::Cell;

/// The decimal mark, and what parts thousands.
const NUMBER_STYLES: [(&str, &str); 8] =
    [(".", ""), (".", ""), (".", ","), (".", " "), (".", "'"), (",", ""), (",", "."), (",", " ")];

#[derive(Clone, Debug)]
struct Style {
    separator: &'static str,
    marks: (&'static str, &'static str),
    decimals: usize,
    title: &'static str,
    has_header: bool,
    label: Option<&'static str>,
    quotes_all: bool,
    line_end: &'static str,
}

fn style(
    marks: (&'static str, &'static str),
    label: Option<&'static str>,
) -> impl Strategy<Value = Style> {
    let titles = select(
        &["", "", "Sales by store and by month of the year\n\n", "# saved by a script\n"][..],
    );
    let parts = (
        select(&[",", ";", "\t", " "][..]),
        0..4usize,
        titles,
        any::<[bool; 2]>(),
        select(&["\n", "\r\n"][..]),
    );
    parts.prop_map(move |(separator, decimals, title, [has_header, quotes_all], line_end)| Style {
        separator,
        marks,
        decimals,
        title,
        has_header: has_header || label.is_some(),
        label,
        quotes_all,
        line_end,
    })
}

impl Style {
    /// The file, and the values that it means.
    fn write(&self, digits: &[i64], columns: usize) -> (String, Vec<f64>) {
        let scale = 10i64.pow(self.decimals as u32);
        let number = |digits: &i64| {
            let whole = (digits.abs() / scale).to_string();
            let groups = Vec::from_iter(
                whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()),
            );
            let fraction = format!("{}{:02$}", self.marks.0, digits.abs() % scale, self.decimals);
            [
                if *digits < 0 { "-" } else { "" },
                &groups.join(self.marks.1),
                if scale > 1 { &fraction } else { "" },
            ]
            .concat()
        };
        let line = |label: Option<String>, cells: Vec<String>| {
            let is_quoted = |cell: &str| {
                self.quotes_all
                    || cell.contains(self.separator) && (columns > 1 || self.label.is_some())
            };
            let cells = label
                .into_iter()
                .chain(cells)
                .map(|cell| if is_quoted(&cell) { format!("\"{cell}\"") } else { cell });
            Vec::from_iter(cells).join(self.separator) + self.line_end
        };
        let header = line(
            self.label.map(|_| "key".into()),
            (0..columns).map(|column| format!("c{column}")).collect(),
        );
        let rows = digits.chunks(columns).zip('a'..).map(|(row, letter)| {
            line(
                self.label.map(|label| format!("{label}{letter}")),
                row.iter().map(number).collect(),
            )
        });
        let file =
            [self.title, if self.has_header { &header } else { "" }, &String::from_iter(rows)]
                .concat();
        (file, digits.iter().map(|&digits| digits as f64 / scale as f64).collect())
    }
}

/// The rule's one exception: where nothing shows another style, `1.234` is just that.
fn hides_thousands(style: &Style, values: &[f64]) -> bool {
    style.marks.1 == "." && style.decimals == 0 && values.iter().all(|value| value.abs() < 1e6)
}

#[test]
fn any_style_gives_the_true_sum_or_a_refusal() {
    let labels = select(
        &[None, None, None, Some("run"), Some("New York "), Some("Paris, "), Some("# of ")][..],
    );
    let cases = (1..4usize, 1..4usize, select(&NUMBER_STYLES[..]), labels, 1..8u32, any::<bool>());
    let cases = cases.prop_flat_map(|(rows, columns, marks, label, digits, has_negatives)| {
        let most = 10i64.pow(digits);
        let file = || {
            (
                style(marks, label),
                prop::collection::vec(if has_negatives { -most } else { 0 }..most, rows * columns),
            )
        };
        (Just(columns), [file(), file()])
    });
    let (added, refused) = (Cell::new(0), Cell::new(0));
    let config = ProptestConfig { failure_persistence: None, ..crate::fixed_cases(33, 5000) };
    let outcome = TestRunner::new(config).run(&cases, |(columns, files)| {
        let [(a, in_a), (b, in_b)] =
            files.each_ref().map(|(style, digits)| style.write(digits, columns));
        match add(&a, &b) {
            _ if hides_thousands(&files[0].0, &in_a) && hides_thousands(&files[1].0, &in_b) => {}
            Ok(sums) => {
                prop_assert_eq!(
                    sums,
                    Vec::from_iter(in_a.iter().zip(in_b).map(|(a, b)| a + b)),
                    "{:?} + {:?}",
                    a,
                    b
                );
                added.set(added.get() + 1);
            }
            Err(_) => refused.set(refused.get() + 1),
        }
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(
        added.get() > 4 * refused.get() && refused.get() > 100,
        "{added:?} added, and {refused:?} refused"
    );
}
