//! Finds a table's header, its first row and its row labels, given the separator.

use super::cells::{Separator, Splitter};
use super::lines::{Lines, without_remark};
use super::number::{is_date, is_name, is_number};

/// A line that still has words after so many cells is no row, and is not looked at further.
const MOST_LABELS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Empty,
    Number,
    Name,
    Date,
    /// A missing value, or a spoiled number.
    Odd,
}
use Kind::*;

/// One of the file's first lines.
struct Seen<'a> {
    line: Lines<'a>,
    /// Up to the last cell that is filled.
    kinds: Vec<Kind>,
    /// With the empty ones.
    cells: usize,
    /// How many cells at the start have no name. pandas calls an index so when it is read back.
    unnamed: usize,
    /// The cells that are whole numbers.
    wholes: Vec<u64>,
}

impl<'a> Seen<'a> {
    fn of(line: Lines<'a>, splitter: &mut Splitter) -> Self {
        let (mut kinds, mut unnamed, mut wholes) = (Vec::new(), 0, Vec::new());
        splitter.each(without_remark(line.text), line.text.contains('"'), |cell| {
            if kinds.get(MOST_LABELS) == Some(&Name) && !cell.is_empty() {
                return kinds.push(Name);
            }
            unnamed += usize::from(
                unnamed == kinds.len() && (cell.is_empty() || cell.starts_with("Unnamed: ")),
            );
            wholes.extend(cell.parse::<u64>().ok());
            kinds.push(match cell {
                "" => Empty,
                _ if is_number(cell) => Number,
                _ if is_date(cell) => Date,
                _ if is_name(cell) => Name,
                _ => Odd,
            });
        });
        let cells = kinds.len();
        kinds.truncate(kinds.iter().rposition(|&kind| kind != Empty).map_or(0, |last| last + 1));
        Self { line, kinds, cells, unnamed, wholes }
    }

    fn has(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    fn width(&self) -> usize {
        self.kinds.len()
    }

    fn is_names(&self) -> bool {
        self.has(Name) && !self.has(Number)
    }

    fn is_labelled(&self) -> bool {
        self.has(Name) || self.has(Date)
    }

    fn ends_in_number(&self) -> bool {
        self.kinds.last() == Some(&Number)
    }

    /// R quotes its row names, and none of its numbers.
    fn has_quoted_label(&self) -> bool {
        self.line.text.starts_with('"')
            && self.line.text.matches('"').count() == 2
            && self.width() > 1
    }
}

pub struct Layout<'a> {
    pub separator: Separator,
    pub header: Option<Lines<'a>>,
    /// Whether the header has no cell for the labels.
    pub is_header_short: bool,
    /// The header's width, with the labels.
    pub named_columns: usize,
    /// How well the header's width bears the separator out, from 0 to 2.
    pub fit: u8,
    /// The last title, or the header. All after it is a row, a comment or a mistake.
    pub end_of_heading: Option<Lines<'a>>,
    pub first_row: Lines<'a>,
    /// How many of the first columns label the rows.
    pub labels: usize,
    /// For each column. The others hold labels, or are empty in every row.
    pub is_value: Vec<bool>,
    /// The first row, if it has no header and could be one.
    pub rising: Option<Vec<u64>>,
    /// Whether the first column is added, though it counts the rows.
    pub has_counter: bool,
}

impl<'a> Layout<'a> {
    /// `None` if these lines have no number.
    pub fn find(sample: &[Lines<'a>], separator: Separator, asked: Option<usize>) -> Option<Self> {
        let splitter = &mut Splitter::new(separator);
        let lines = Vec::from_iter(sample.iter().map(|&line| Seen::of(line, splitter)));
        let model = lines
            .iter()
            .rfind(|it| it.ends_in_number())
            .or(lines.iter().rfind(|it| it.has(Number)))?;
        let mut first =
            (0..lines.len()).find(|&place| could_be_row(&lines, place, model, asked))?;
        let has_numbered_header = names_by_number(&lines[first..], asked);
        first += usize::from(has_numbered_header);
        let (rows, width) = (&lines[first..], lines[first].width().max(1));

        let in_column =
            |column| rows.iter().map(move |row| row.kinds.get(column).copied().unwrap_or(Empty));
        let is_text = |column| {
            in_column(column).all(|kind| kind != Number)
                && 2 * in_column(column).filter(|kind| [Name, Date].contains(kind)).count()
                    > rows.len()
        };
        let counts_from = |start| {
            rows.len() > 1
                && rows.iter().zip(start..).all(|(row, n)| {
                    row.kinds.first() == Some(&Number) && row.wholes.first() == Some(&n)
                })
        };
        let (is_counted, is_quoted) = (
            width > 1 && (counts_from(0) || counts_from(1)),
            rows.iter().all(Seen::has_quoted_label),
        );

        let follows = |place: usize| {
            lines[place].line.number
                == lines[place - 1].line.number
                    + 1
                    + lines[place - 1].line.text.matches('\n').count()
        };
        let fits = |&place: &usize| lines[place].is_names() && lines[place].width() == width;
        // A second such line would be a row. Where rows have no words, a blank line parts titles from the header.
        let exact = (0..first).rfind(fits).and_then(|last| {
            ((1..=last).rfind(|&place| !follows(place) && !model.is_labelled()).unwrap_or(0)..first)
                .find(fits)
        });
        let above = first
            .checked_sub(1)
            .filter(|&place| lines[place].is_names() && (follows(first) || is_quoted));
        let short = above.filter(|&place| {
            // R's last column may be empty.
            let is_of_r =
                is_quoted && lines[place].unnamed == 0 && lines[place].width() + 1 == rows[0].cells;
            (lines[place].width() + 1 == width || is_of_r)
                && asked != Some(0)
                && (is_quoted || is_text(0) || (is_counted && width > 2))
        });
        let wide =
            above.filter(|&place| lines[place].width() > width && separator != Separator::Space);
        let place = if has_numbered_header { Some(first - 1) } else { exact.or(short).or(wide) };
        let (header, is_header_short) =
            (place.map(|place| &lines[place]), place.is_some() && place == short);

        let labels = asked.unwrap_or_else(|| match header {
            None => usize::from(is_quoted && counts_from(1)),
            Some(header) => {
                let unnamed = header.unnamed + usize::from(is_header_short);
                let count =
                    (unnamed..width - 1).find(|&column| !is_text(column)).unwrap_or(width - 1);
                if (0..count).flat_map(in_column).all(|kind| kind == Empty) { 0 } else { count }
            }
        });
        let start =
            labels + rows[0].kinds.iter().skip(labels).take_while(|&&kind| kind == Empty).count();
        // Tabs are doubled to line columns up.
        let is_spacer = |column: usize| {
            matches!(separator, Separator::Tab | Separator::Space)
                && rows[0].kinds.get(column) == Some(&Empty)
        };
        let is_value =
            Vec::from_iter((0..width).map(|column| column >= start && !is_spacer(column)));
        let fit = match header {
            _ if model.has(Odd) && labels == 0 => 0,
            Some(header)
                if header.width() > 1 && rows.iter().any(|row| row.width() == header.width()) =>
            {
                2
            }
            Some(header) if width == 1 => {
                u8::from(above.is_some() && !header.line.text.contains([',', ';', '\t']))
            }
            _ => u8::from(is_header_short),
        };
        let wholes = &rows[0].wholes;
        let could_be_header = header.is_none()
            && rows.len() > 1
            && wholes.len() > 1
            && wholes.len() == width - start.min(width);
        Some(Self {
            separator,
            header: header.map(|header| header.line),
            is_header_short,
            named_columns: header.map_or(0, |header| header.width() + usize::from(is_header_short)),
            fit,
            end_of_heading: place.or(first.checked_sub(1)).map(|place| lines[place].line),
            first_row: rows[0].line,
            labels,
            is_value,
            rising: (could_be_header && wholes.is_sorted_by(|a, b| a < b)).then(|| wholes.clone()),
            has_counter: is_counted && asked.is_none() && labels == 0,
        })
    }
}

/// Whether a line could be a row, even a spoiled one, and so is no title. The `model` is a row further down.
fn could_be_row(lines: &[Seen], place: usize, model: &Seen, labels: Option<usize>) -> bool {
    let (line, below) = (&lines[place], &lines[place + 1..]);
    let is_header = |other: &Seen| other.is_names() && other.width() == model.width();
    if !line.has(Name) {
        // A year or a date may be the title of a wider table.
        let is_title = line.width() == 1
            && model.width() > 1
            && (line.has(Date) || below.first().is_some_and(is_header));
        return !is_title;
    }
    let is_under_names =
        place > 0 && lines[place - 1].is_names() && lines[place - 1].width() == line.width();
    if line.ends_in_number()
        && (is_under_names || model.is_labelled() && line.width() == model.width())
    {
        return true;
    }
    let is_like_row = line.width() == model.width() || line.kinds[0] == Number || labels > Some(0);
    line.has(Number) && is_like_row && !below.iter().any(is_header)
}

/// Whether the first line names columns by number, beside an index that has no name, as pandas' `,0,1` does.
fn names_by_number(lines: &[Seen], labels: Option<usize>) -> bool {
    let [header, row, ..] = lines else { return false };
    let mut names = header.wholes.clone();
    names.sort_unstable();
    // It could also be a row whose first value is missing.
    let is_shown = labels > Some(0)
        || header.has(Name)
        || header.line.text.contains('"')
        || names.len() > 1 && names.iter().copied().eq(0..names.len() as u64)
        || matches!(row.kinds.first(), Some(Name | Date))
        || row.wholes.first() == Some(&0) && row.kinds.first() == Some(&Number);
    let numbers = header.kinds.iter().filter(|&&kind| kind == Number).count();
    let is_index = header.unnamed > 0 && row.unnamed == 0 && header.width() == row.width();
    is_index && is_shown && !header.has(Odd) && (numbers == names.len() || labels > Some(0))
}
