//! Finds rows of data among the lines that were taken for a heading.
//!
//! A repeated header, or a row with words for values, looks like the header of the rows below it. The table is
//! then read from its true first row, so that the parser refuses that line.

use super::cells::Separator;
use super::lines::{CELLS_SAMPLED, Line};
use super::number::{counts_from, is_date, is_missing, is_name, is_number, is_year};

/// A heading may list settings, such as `Rate,1000`. More in a row than this are a table.
const MOST_SETTINGS: usize = 10;

pub struct DataInHeading<'a> {
    pub first_row: Line<'a>,
    /// The number of the line that looked like the header, if the lines above it may yet be settings.
    pub possible_header: Option<usize>,
}

/// `lines` are those with content, and the table was thought to start at `first_row`.
pub fn find<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    first_row: Line<'a>,
    separator: Separator,
    labels: usize,
) -> Option<DataInHeading<'a>> {
    let heading = lines.take_while(|line| line.number < first_row.number);
    let (last_paragraph, header) = heading.clone().fold(None, |found, line| match found {
        Some((start, Line { number, .. })) if number + 1 == line.number => Some((start, line)),
        _ => Some((line.number, line)),
    })?;
    let summarise = |line| Summary::of(line, separator, labels);
    let table =
        FoundTable { header: summarise(header), row: summarise(first_row), separator, labels };
    let (mut lines, mut above) = (heading.map(summarise).peekable(), None);
    while let Some(first) = lines.next() {
        let (mut last, mut len) = (first, 1);
        while let Some(next) =
            lines.next_if(|next| first.has_value && next.has_value && next.has_form_of(&first))
        {
            (last, len) = (next, len + 1);
        }
        let header_above = above.filter(|above: &Summary| above.can_head(&first));
        let touches_header = last.line.number >= last_paragraph;
        let is_header = last.line.number == header.number;
        let run = Run { first, len, header_above, touches_header, is_header };
        let is_sure = table.is_surely_data(&run);
        if is_sure || table.is_likely_data(&run) {
            let possible_header = (!is_sure).then_some(header.number);
            return Some(DataInHeading { first_row: first.line, possible_header });
        }
        above = Some(last);
    }
    None
}

/// The table as it was first found.
struct FoundTable<'a> {
    header: Summary<'a>,
    row: Summary<'a>,
    separator: Separator,
    labels: usize,
}

/// Lines of the heading that follow each other and have values in the same form, or any other one line.
struct Run<'a> {
    first: Summary<'a>,
    len: usize,
    header_above: Option<Summary<'a>>,
    /// No blank line parts it from the heading's last line.
    touches_header: bool,
    /// It includes that line.
    is_header: bool,
}

impl FoundTable<'_> {
    fn is_surely_data(&self, run: &Run) -> bool {
        let (first, header) = (&run.first, &self.header);
        let is_like_rows = first.has_form_of(&self.row);
        let Some(above) = run.header_above else {
            return self.labels == 0 && is_like_rows && first.has_only_values;
        };
        let is_header_repeated = above.line.text == header.line.text
            || (self.labels > 0
                && first.has_value
                && !above.label.is_empty()
                && above.label == header.label);
        let is_table = run.len > MOST_SETTINGS || (run.len > 1 && is_date(first.label));
        // Between spaces, a row that starts with a word was taken for a title such as "Table 1".
        let is_damaged_row = self.labels == 0
            && run.is_header
            && first.width == self.row.width
            && first.is_mostly_numbers
            && self.row.line.number - header.line.number <= first.line.number - above.line.number;
        (is_header_repeated && !run.is_header && first.line.text != header.line.text)
            || is_table
            || is_damaged_row
            || (is_like_rows && (first.has_only_values || (first.has_value && run.touches_header)))
    }

    /// In a table with labels, a row is like a setting, a title or a header. Doubt must not cost a row.
    fn is_likely_data(&self, run: &Run) -> bool {
        let (first, label) = (&run.first, self.row.label);
        if self.labels == 0 || !first.has_form_of(&self.row) {
            return false;
        }
        if is_date(label) || differ_only_in_digits(first.label, label) {
            return true;
        }
        if !first.has_value {
            return run.header_above.is_some_and(|above| self.is_capitalised_as_row(first, &above));
        }
        let is_title = run.len == 1
            && (first.has_numbers_as_names
                || (first.line.text.contains(", ") && !self.row.line.text.contains(", "))
                || (self.separator == Separator::Space
                    && first.width == 2
                    && run.header_above.is_none()));
        let is_beside_table = run.touches_header && !self.header.has_numbers_as_names;
        !is_title && (run.header_above.is_some() || is_beside_table || run.len > MOST_SETTINGS)
    }

    /// Only capitals tell `Oslo,closed` from a line of units, or from a header under a title.
    fn is_capitalised_as_row(&self, words: &Summary, above: &Summary) -> bool {
        let is_capital = |cell: &str| cell.starts_with(char::is_uppercase);
        let ends_in_capital = |summary: &Summary| {
            self.separator
                .texts(summary.line.text)
                .nth(summary.width.saturating_sub(1))
                .is_some_and(is_capital)
        };
        is_capital(words.label)
            && is_capital(self.row.label)
            && (above.label.starts_with(char::is_lowercase)
                || (ends_in_capital(above) && !ends_in_capital(words)))
    }
}

/// As `Run 9` and `Run 10` do.
fn differ_only_in_digits(a: &str, b: &str) -> bool {
    let [stem_a, stem_b] = [a, b].map(|label| label.replace(|c: char| c.is_ascii_digit(), ""));
    stem_a == stem_b && stem_a != a && stem_b != b && is_name(a)
}

#[derive(Clone, Copy)]
struct Summary<'a> {
    line: Line<'a>,
    width: usize,
    /// Its first cell.
    label: &'a str,
    has_only_names: bool,
    /// After the labels it has a number, or only missing values.
    has_value: bool,
    /// It has no label, and only numbers and missing values.
    has_only_values: bool,
    is_mostly_numbers: bool,
    /// Years, or pandas' `0,1,2`.
    has_numbers_as_names: bool,
}

impl<'a> Summary<'a> {
    fn of(line: Line<'a>, separator: Separator, labels: usize) -> Self {
        let cells = separator.texts(line.text).take(CELLS_SAMPLED);
        let values = cells.clone().skip(labels).filter(|cell| !cell.is_empty());
        let count = |holds: fn(&str) -> bool| values.clone().filter(|cell| holds(cell)).count();
        let (all, numbers, missing) = (count(|_| true), count(is_number), count(is_missing));
        Self {
            line,
            width: separator.width(line.text),
            label: cells.clone().next().unwrap_or_default(),
            has_only_names: cells.clone().all(|cell| cell.is_empty() || is_name(cell)),
            has_value: numbers > 0 || (missing > 0 && missing == all),
            has_only_values: labels == 0 && numbers > 0 && numbers + missing == all,
            is_mostly_numbers: 2 * numbers >= all,
            has_numbers_as_names: count(is_year) == all || counts_from(0, values),
        }
    }

    /// The same width, and the same kind of first cell. One such as `Rate:` names a setting.
    fn has_form_of(&self, other: &Self) -> bool {
        let kind = |label: &str| {
            [label.is_empty(), is_number(label), is_date(label), label.ends_with([':', '='])]
        };
        self.width == other.width && kind(self.label) == kind(other.label)
    }

    /// R gives its row names no name.
    fn can_head(&self, row: &Self) -> bool {
        let is_short = self.width + 1 == row.width && row.line.text.starts_with('"');
        self.has_only_names && (self.width == row.width || is_short)
    }
}
