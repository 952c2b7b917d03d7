//! Works out a file's decimal mark from its numbers.

use super::cells::Separator;
use super::chunks::Chunk;
use super::layout::TableLayout;
use super::lines::lines;
use super::location::Location;
use super::number::DecimalMark;
use super::options::TextOptions;
use crate::shared::bad_input;
use anyhow::Result;

/// What some rows show.
#[derive(Default)]
struct Evidence {
    /// The first line with a number that can be read only with a point, and the same for a comma.
    shows_point: Option<usize>,
    shows_comma: Option<usize>,
    /// The first cell such as 1.234, and the first such as 1,234.
    ambiguous: [Option<Location>; 2],
}

impl Evidence {
    /// Reads rows until they settle the mark.
    fn gather(chunks: &[Chunk], layout: &TableLayout, options: &TextOptions) -> Self {
        let may_have_marks = |Chunk { text, .. }: &&Chunk| {
            text.contains('.')
                || (text.contains(',')
                    && (layout.separator != Separator::Comma || text.contains('"')))
        };
        let mut found = Self::default();
        for row in chunks
            .iter()
            .filter(may_have_marks)
            .flat_map(|chunk| lines(chunk.text, chunk.first_line))
        {
            for (column, cell) in layout.values(row).filter(|(_, cell)| cell.contains(['.', ','])) {
                match readings(cell) {
                    [true, true] => {
                        _ = found.ambiguous[usize::from(cell.contains(','))]
                            .get_or_insert_with(|| Location::new(layout.name, row, column, cell))
                    }
                    [false, true] => return Self { shows_comma: Some(row.number), ..found },
                    [true, false] => _ = found.shows_point.get_or_insert(row.number),
                    [false, false] => {}
                }
            }
            // Under `--decimal-comma`, points do not end the search.
            if found.shows_point.is_some() && !options.decimal_comma {
                break;
            }
        }
        found
    }
}

/// Whether it is a number with a decimal point, and whether with a decimal comma.
fn readings(cell: &str) -> [bool; 2] {
    match cell.strip_prefix('-').unwrap_or(cell).as_bytes() {
        // A file of such cells is searched to its end, so they are told quickly.
        [b'1'..=b'9', more @ .., b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']
            if more.len() < 3 && more.iter().all(u8::is_ascii_digit) =>
        {
            [true; 2]
        }
        _ => [DecimalMark::Point, DecimalMark::Comma].map(|mark| mark.read(cell).is_some()),
    }
}

/// The decimal mark of the data rows, and what settled it, to follow "as".
pub fn detect(
    chunks: &[Chunk],
    layout: &TableLayout,
    options: &TextOptions,
    notices: &mut Vec<String>,
) -> Result<(DecimalMark, String)> {
    if options.decimal_point {
        return Ok((DecimalMark::Point, "--decimal-point says".into()));
    }
    let Evidence { shows_point, shows_comma, ambiguous } =
        Evidence::gather(chunks, layout, options);
    if let Some(line) = shows_comma {
        // In the first rows, a bare comma would have been taken for the separator.
        let is_late =
            layout.separator == Separator::Space && !layout.first_row.text.contains(['"', ',']);
        if is_late && !options.decimal_comma && options.separator.is_none() {
            notices.push(format!("{}, line {line}: a comma is read as a decimal mark; if it separates, give --separator comma", layout.name));
        }
        return Ok((DecimalMark::Comma, format!("line {line} shows")));
    }
    let shown = |line| (DecimalMark::Point, format!("line {line} shows"));
    let guess = match (shows_point, &ambiguous, layout.separator) {
        // The flag may be meant for the other input.
        (Some(line), [_, None], _) => return Ok(shown(line)),
        (_, [with_point, _], _) if options.decimal_comma => {
            notices.extend(with_point.iter().map(|location| {
                format!("{location} and its like are read as thousands, as --decimal-comma says")
            }));
            return Ok((DecimalMark::Comma, "--decimal-comma says".into()));
        }
        (Some(line), ..) => return Ok(shown(line)),
        (_, [None, Some(location)], Separator::Semicolon) => {
            (DecimalMark::Comma, location, "decimal commas")
        }
        (_, [Some(location), _], Separator::Semicolon)
        | (_, [Some(_), Some(location)], _)
        | (_, [_, Some(location)], Separator::Tab) => {
            return Err(bad_input!(
                "{location} is ambiguous: no number in the file shows whether that marks decimals or thousands\n  give --decimal-point or --decimal-comma"
            ));
        }
        (_, [None, Some(location)], _) => (DecimalMark::Point, location, "thousands separators"),
        (_, [_, None], _) => return Ok((DecimalMark::Point, "is usual".into())),
    };
    let (mark, location, reading) = guess;
    let other = mark.other().name();
    notices.push(format!(
        "{location} and its like are read as having {reading}; --decimal-{other} says otherwise"
    ));
    Ok((mark, "is usual".into()))
}
