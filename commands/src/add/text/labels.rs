//! Finds the columns that label the rows: pandas' index, or R's row names.

use super::cells::{Cell, Separator};
use super::heading;
use super::lines::{CELLS_SAMPLED, Line, sample};
use super::number::{
    counts_from, is_date, is_malformed_number, is_missing, is_name, is_number, is_year,
};

/// A header further down than this is not looked for.
const LONGEST_HEADING: usize = 200;

/// The first row, and how many cells at the start of each row are labels. `asked` is the user's word on that.
pub fn first_row_and_count<'a>(
    lines: impl Iterator<Item = Line<'a>> + Clone,
    separator: Separator,
    asked: Option<usize>,
) -> Option<(Line<'a>, usize)> {
    let filled = lines.clone().filter(Line::has_content);
    if asked != Some(0) {
        let mut below = filled.clone();
        for header in filled.clone().take(LONGEST_HEADING) {
            below.next();
            if below.clone().next().is_some_and(|row| ends_in_value(row, separator))
                && let Some(rows) = SampledRows::new(below.clone(), separator)
                && let Some(count) = rows.labels_under(header, asked.is_some())
                && (rows.has_only_values(count) || has_unnamed_start(header, separator))
            {
                return Some((rows.lines[0], count.max(asked.unwrap_or(0))));
            }
            if header.is_numeric() {
                break;
            }
        }
    }
    let first = heading::first_row(lines, separator, asked.unwrap_or(0))?;
    let count = asked.or_else(|| {
        let is_above = |line: &Line| line.number < first.number;
        let rows = SampledRows::new(filled.clone().skip_while(is_above), separator)?;
        // A word among the values hid the labels. The error should name that word, and not the first label.
        let hidden = (filled.take_while(is_above).last())
            .and_then(|header| rows.labels_under(header, false))
            .filter(|&count| !rows.has_only_values(count));
        // R's write.table, with no header.
        hidden.or((rows.are_labels_quoted() && counts_from(1, rows.column(0))).then_some(1))
    });
    Some((first, count.unwrap_or(0)))
}

/// Whether it has several cells, of which the last is no word.
fn ends_in_value(row: Line, separator: Separator) -> bool {
    let rest = separator.texts(row.text).skip(1).take(CELLS_SAMPLED);
    rest.clone().next().is_some()
        && !rest.filter(|cell| !cell.is_empty()).last().is_some_and(is_name)
}

fn has_unnamed_start(header: Line, separator: Separator) -> bool {
    separator.texts(header.text).next().is_some_and(is_unnamed)
}

/// pandas names an index so when it is read back as a column.
fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed: ")
}

/// The first rows of what may be a table with labels.
struct SampledRows<'a> {
    lines: Vec<Line<'a>>,
    separator: Separator,
    width: usize,
}

impl<'a> SampledRows<'a> {
    /// `None` for a single column.
    fn new(lines: impl Iterator<Item = Line<'a>>, separator: Separator) -> Option<Self> {
        let lines = sample(lines);
        let width = lines.iter().map(|row| separator.width(row.text)).max()?;
        (width > 1).then_some(Self { lines, separator, width })
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.lines
            .iter()
            .map(move |row| self.separator.texts(row.text).nth(column).unwrap_or_default())
    }

    fn values(&self, labels: usize) -> impl Iterator<Item = Cell<'a>> {
        self.lines
            .iter()
            .flat_map(move |row| self.separator.cells(row.text).skip(labels).take(CELLS_SAMPLED))
    }

    fn has_only_values(&self, labels: usize) -> bool {
        !self.values(labels).any(|cell| is_name(cell.text))
    }

    /// Words or dates. A few may look like missing values, as Namibia's NA does.
    fn is_text(&self, column: usize) -> bool {
        let is_label =
            |cell: &&str| (cell.starts_with(char::is_alphabetic) && is_name(cell)) || is_date(cell);
        !self.column(column).any(is_number)
            && 2 * self.column(column).filter(is_label).count() > self.lines.len()
    }

    /// R quotes its row names and none of its numbers. A number that needs its quotes has a mark in it.
    fn are_labels_quoted(&self) -> bool {
        let is_label = |cell: Cell| {
            cell.is_quoted && !(is_number(cell.text) && cell.text.contains([',', ' ']))
        };
        self.lines.iter().all(|row| self.separator.cells(row.text).next().is_some_and(is_label))
            && !self.values(1).any(|cell| cell.is_quoted)
    }

    /// How many columns are labels, if this line is the header and shows that any are.
    fn labels_under(&self, header: Line<'a>, is_asked: bool) -> Option<usize> {
        let cells = self.separator.cells(header.text).take(self.width.min(CELLS_SAMPLED));
        let unnamed = cells.clone().take_while(|cell| is_unnamed(cell.text)).count();
        let (header_width, names) = (self.separator.width(header.text), cells.skip(unnamed));
        // The last column may be empty.
        let full_width = self.separator.cells(self.lines[0].text).count();
        let is_short = unnamed == 0
            && (header_width + 1 == self.width
                || (header_width + 1 == full_width && self.are_labels_quoted()));
        let least = unnamed.max(1);
        let count = (least..self.width).find(|&column| !self.is_text(column))?;
        let (is_text, is_pandas_default) =
            (self.is_text(count - 1), counts_from(0, self.column(least - 1)));

        let texts = names.clone().map(|cell| cell.text);
        let is_header = match texts.clone().any(is_number) {
            _ if texts.clone().any(str::is_empty) && (unnamed > 0 || is_short) => false,
            false => !texts
                .clone()
                .all(|name| is_missing(name) || (unnamed == 0 && is_malformed_number(name))),
            // It could be a row whose first value is missing, or a row with a label.
            true if unnamed > 0 => {
                is_asked
                    || is_text
                    || is_pandas_default
                    || texts.clone().any(is_name)
                    || are_column_numbers(texts)
                    || (names.clone().all(|cell| cell.is_quoted) && self.are_labels_quoted())
            }
            true => {
                is_short
                    && (self.are_labels_quoted()
                        || (is_pandas_default && are_column_numbers(texts)))
            }
        };
        let is_shown = match unnamed {
            _ if header_width < self.width && !is_short => false,
            1.. => (0..unnamed).any(|column| self.column(column).any(|cell| !cell.is_empty())),
            0 => {
                is_text || (is_short && (self.are_labels_quoted() || self.is_counted_under(header)))
            }
        };
        let has_level_below = unnamed > 0 && self.starts_with_names(names, count);
        (is_header && is_shown && !has_level_below).then_some(count)
    }

    /// Whether the first row is a further level of pandas' header: it has no label, and holds years, or tells
    /// apart the columns that have one name above it.
    fn starts_with_names(
        &self,
        above: impl Iterator<Item = Cell<'a>> + Clone,
        labels: usize,
    ) -> bool {
        let mut cells = self.separator.texts(self.lines[0].text).take(CELLS_SAMPLED);
        let has_duplicates =
            above.clone().zip(above.skip(1)).any(|(name, next)| name.text == next.text);
        cells.by_ref().take(labels).all(str::is_empty) && (has_duplicates || cells.all(is_year))
    }

    /// Row names with no quotes. The line above may as well be a title, so they must be the default ones.
    fn is_counted_under(&self, header: Line) -> bool {
        // Over two columns, it takes less to be a title than to be the only name.
        header.number + 1 == self.lines[0].number
            && self.width > 2
            && [0, 1].iter().any(|&first| counts_from(first, self.column(0)))
    }
}

/// Whether these are pandas' default names of two columns or more, in any order.
fn are_column_numbers<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let mut numbers: Vec<Option<usize>> = names.map(|name| name.parse().ok()).collect();
    numbers.sort_unstable();
    numbers.len() > 1 && numbers.iter().enumerate().all(|(place, &number)| number == Some(place))
}
