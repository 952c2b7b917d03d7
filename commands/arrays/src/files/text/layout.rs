//! Finds a table's header, its first row and its row labels, given the separator.

use super::cells::Content::{self, Date, Empty, Name, Number, Odd};
use super::cells::{Separator, is_missing};
use super::lines::{TextFile, without_remark, words};
use super::number::is_number;

/// What a column or a line is.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Value,
    /// A column of labels, or a line of the heading.
    Label,
    Empty,
    Comment,
    CommentedRow,
}

/// How well the header's width bears the separator out.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    #[default]
    None,
    Likely,
    Exact,
}

/// One of the file's first lines.
struct Seen<'a> {
    line: &'a str,
    cells: Vec<Content>,
    /// Up to the last cell that is filled.
    width: usize,
    /// How many cells at the start have no name. pandas calls an index so when it is read back.
    unnamed: usize,
    /// The first cell, if it is a whole number.
    index: Option<usize>,
}

impl<'a> Seen<'a> {
    fn of(line: &'a str, separator: Separator) -> Self {
        let mut all = separator.cells(without_remark(line));
        let mut cells = Vec::from_iter(all.clone().map(Content::of));
        // Alone on its line, `about 1.5` is too like a value to be a header.
        let is_fraction = |word: &str| word.contains('.') && is_number(word.trim_matches('.'));
        if cells == [Name] && separator == Separator::None && words(line).any(is_fraction) {
            cells[0] = Odd;
        }
        let width = cells.iter().rposition(|&it| it != Empty).map_or(0, |last| last + 1);
        let unnamed = all.clone().take_while(|it| it.is_empty() || it.starts_with("Unnamed: "));
        let index = all.next().and_then(|cell| cell.parse().ok());
        Self { line, width, cells, unnamed: unnamed.count(), index }
    }

    fn at(&self, column: usize) -> Content {
        self.cells.get(column).copied().unwrap_or(Empty)
    }

    fn has(&self, content: Content) -> bool {
        self.cells.contains(&content)
    }

    fn is_names(&self) -> bool {
        self.has(Name) && !self.has(Number)
    }
}

pub struct Layout<'a> {
    pub file: TextFile<'a>,
    pub separator: Separator,
    pub header: Option<&'a str>,
    /// Whether the header has no cell for the labels.
    pub is_header_short: bool,
    pub fit: Fit,
    /// The last title, or the header. All after it is a row, a comment or a mistake.
    pub end_of_heading: Option<&'a str>,
    pub first_row: &'a str,
    pub columns: Vec<Role>,
    /// Whether the first column is added, though it counts the rows.
    pub has_counter: bool,
}

impl<'a> Layout<'a> {
    /// `None` if the sample has no number, or its rows lack a separator that was not asked for.
    pub fn find(file: TextFile<'a>, sample: &[&'a str], separator: Separator) -> Option<Self> {
        let asked = file.options.row_labels;
        let lines = Vec::from_iter(sample.iter().map(|line| Seen::of(line, separator)));
        let model = lines.iter().rfind(|line| line.has(Number))?;
        let first = (0..lines.len()).find(|&place| could_be_row(&lines, place, model, asked))?;
        let is_numbered = names_by_number(&lines[first..], separator, asked);
        let (above, rows) = lines.split_at(first + usize::from(is_numbered));
        let is_given = separator == Separator::None || file.options.separator.is_some();
        let own = char::from(separator.bytes()[0]);
        rows.iter().find(|row| is_given || row.cells.len() > 1 && row.line.contains(own))?;

        let (top, width) = (&rows[0], rows[0].width.max(1));
        let counts_from = |start| (start..).zip(rows).all(|(n, row)| row.index == Some(n));
        let is_counted = width > 1 && rows.len() > 1 && (counts_from(0) || counts_from(1));
        // R quotes its row names, and none of its numbers.
        let has_one_quoted = |line: &str| line.starts_with('"') && line.matches('"').count() == 2;
        let is_quoted = rows.iter().all(|row| row.width > 1 && has_one_quoted(row.line));

        // The first of the table's width, since a second such line could be a row.
        let fits = |it: &&Seen| it.is_names() && (width..=top.cells.len()).contains(&it.width);
        let exact = if is_numbered { above.last() } else { above.iter().find(fits) };
        let is_next = |it: &Seen| file.below(it.line).as_ptr() == top.line.as_ptr();
        let nearest = above.last().filter(|it| it.is_names() && (is_next(it) || is_quoted));
        let has_labels = is_quoted || is_text(rows, 0) || is_counted && width > 2;
        // R's last column may be empty.
        let widths = width..=if is_quoted { top.cells.len() } else { width };
        let short = nearest.filter(|it| widths.contains(&(it.width + 1)) && it.unnamed == 0);
        let short = short.filter(|_| has_labels && asked != Some(0));
        let wide = nearest.filter(|it| it.width > width && separator != Separator::Space);
        let header = exact.or(short).or(wide);
        let is_header_short = header.zip(short).is_some_and(|(a, b)| std::ptr::eq(a, b));

        let labels = asked.unwrap_or(match header {
            Some(header) => count_labels(rows, header.unnamed + usize::from(is_header_short)),
            None => usize::from(is_quoted && is_counted && counts_from(1)),
        });
        let start = (labels..width).find(|&column| top.at(column) != Empty || top.width == 0)?;
        // Tabs are doubled to line columns up.
        let has_spacers = matches!(separator, Separator::Tab | Separator::Space);
        let role = |column| match top.at(column) {
            _ if column < labels => Role::Label,
            _ if column == start => Role::Value,
            Empty if has_spacers || !(start..width).contains(&column) => Role::Empty,
            _ if header.is_some() && is_text(rows, column) => Role::Label,
            _ => Role::Value,
        };
        let named = header.map_or(0, |header| header.width + usize::from(is_header_short));
        let cells = rows.iter().map(|row| row.cells.len()).min()?.max(named).max(width);
        // A lone name with a blank line under it may as well be a title.
        let is_name = |it: &Seen| !it.line.contains([',', ';', '\t']) && (is_next(it) || first > 1);
        let fit = match header {
            _ if model.has(Odd) && labels == 0 => Fit::None,
            Some(it) if it.width > 1 && rows.iter().any(|row| row.width == it.width) => Fit::Exact,
            _ if !rows.iter().all(|row| row.has(Number)) => Fit::None,
            Some(it) if is_header_short || width == 1 && is_name(it) => Fit::Likely,
            _ => Fit::None,
        };
        Some(Self {
            file,
            separator,
            header: header.map(|header| header.line),
            is_header_short,
            fit,
            end_of_heading: header.or(above.last()).map(|last| last.line),
            first_row: top.line,
            columns: (0..cells).map(role).collect(),
            has_counter: is_counted && asked.is_none() && labels == 0,
        })
    }

    pub fn count(&self, role: Role) -> usize {
        self.columns.iter().filter(|&&it| it == role).count()
    }
}

/// Whether a column is mostly words or dates, and has no number.
fn is_text(rows: &[Seen], column: usize) -> bool {
    let words = rows.iter().filter(|row| matches!(row.at(column), Name | Date)).count();
    2 * words > rows.len() && rows.iter().all(|row| row.at(column) != Number)
}

/// The first columns that have no name or are text, unless they are all empty.
fn count_labels(rows: &[Seen], unnamed: usize) -> usize {
    let last = rows[0].width.saturating_sub(1);
    let count = (unnamed..last).find(|&column| !is_text(rows, column)).unwrap_or(last);
    if rows.iter().any(|row| (0..count).any(|column| row.at(column) != Empty)) { count } else { 0 }
}

/// Whether a line could be a row, even a spoiled one, and so is no title. The `model` is a row further down.
fn could_be_row(lines: &[Seen], place: usize, model: &Seen, labels: Option<usize>) -> bool {
    let (above, line, below) = (&lines[..place], &lines[place], &lines[place + 1..]);
    let is_header = |other: &Seen| other.is_names() && other.width == model.width;
    if !line.has(Name) {
        // A year, a date or an empty cell may be the title of a wider table.
        let is_title = line.has(Date) || below.first().is_some_and(is_header);
        return !(is_title && line.width <= 1 && line.width < model.width);
    }
    let is_under_names = above.last().is_some_and(|it| it.is_names() && it.width == line.width);
    let is_labelled_row = line.width == model.width && (model.has(Name) || model.has(Date));
    let is_like_row = line.width == model.width || line.at(0) == Number || labels > Some(0);
    let lacks_value = line.at(1) != Name && words(line.line).last().is_some_and(is_missing);
    let is_placed = is_under_names || is_like_row && !below.iter().any(is_header);
    line.has(Number) && (is_placed || is_labelled_row) || is_labelled_row && lacks_value
}

/// Whether the first line names columns by number, beside an index that has no name, as pandas' `,0,1` does.
fn names_by_number(lines: &[Seen], separator: Separator, labels: Option<usize>) -> bool {
    let [header, row, ..] = lines else { return false };
    if header.unnamed == 0 || row.unnamed > 0 || header.width != row.width || header.has(Odd) {
        return false;
    }
    let numbers = separator.cells(header.line).filter(|cell| is_number(cell));
    let mut names = Vec::from_iter(numbers.map(|cell| cell.parse::<usize>().ok()));
    names.sort_unstable();
    // It could also be a row whose first value is missing.
    let is_shown = header.has(Name)
        || header.line.contains('"')
        || names.len() > 1 && names.iter().copied().eq((0..names.len()).map(Some))
        || matches!(row.at(0), Name | Date)
        || row.index == Some(0);
    labels > Some(0) || is_shown && !names.contains(&None)
}
