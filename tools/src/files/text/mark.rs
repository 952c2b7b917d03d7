//! Works out a file's decimal mark from its numbers.

use super::cells::Separator;
use super::chunks::Chunk;
use super::grid::Grid;
use super::lines::lines;
use super::number::Mark;
use super::options::TextOptions;
use super::place::Place;
use crate::problem::bad_input;
use anyhow::Result;

/// What some rows show.
#[derive(Default)]
struct Evidence {
    /// The first line with a number that can be read only with a point, and the same for a comma.
    shows_point: Option<usize>,
    shows_comma: Option<usize>,
    /// The first cell such as 1.234, and the first such as 1,234.
    doubtful: [Option<Place>; 2],
}

impl Evidence {
    /// Reads rows until they settle the mark.
    fn gather(chunks: &[Chunk], grid: &Grid, options: &TextOptions) -> Self {
        let may_have_marks = |Chunk { text, .. }: &&Chunk| {
            text.contains('.')
                || (text.contains(',')
                    && (grid.separator != Separator::Comma || text.contains('"')))
        };
        let mut found = Self::default();
        for row in chunks
            .iter()
            .filter(may_have_marks)
            .flat_map(|chunk| lines(chunk.text, chunk.first_line))
        {
            for (column, cell) in grid.values(row).filter(|(_, cell)| cell.contains(['.', ','])) {
                match readings(cell) {
                    [true, true] => {
                        _ = found.doubtful[usize::from(cell.contains(','))]
                            .get_or_insert_with(|| Place::new(grid.name, row, column, cell))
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
        _ => [Mark::Point, Mark::Comma].map(|mark| mark.read(cell).is_some()),
    }
}

/// The decimal mark of the data rows, and what settled it, to follow "as".
pub fn detect(
    chunks: &[Chunk],
    grid: &Grid,
    options: &TextOptions,
    notices: &mut Vec<String>,
) -> Result<(Mark, String)> {
    if options.decimal_point {
        return Ok((Mark::Point, "--decimal-point says".into()));
    }
    let Evidence { shows_point, shows_comma, doubtful } = Evidence::gather(chunks, grid, options);
    if let Some(line) = shows_comma {
        // In the first rows, a bare comma would have been taken for the separator.
        let is_late =
            grid.separator == Separator::Space && !grid.first_row.text.contains(['"', ',']);
        if is_late && !options.decimal_comma && options.separator.is_none() {
            notices.push(format!("{}, line {line}: a comma is read as a decimal mark; if it separates, give --separator comma", grid.name));
        }
        return Ok((Mark::Comma, format!("line {line} shows")));
    }
    let shown = |line| (Mark::Point, format!("line {line} shows"));
    let guess = match (shows_point, &doubtful, grid.separator) {
        // The flag may be meant for the other input.
        (Some(line), [_, None], _) => return Ok(shown(line)),
        (_, [with_point, _], _) if options.decimal_comma => {
            notices.extend(with_point.iter().map(|place| {
                format!("{place} and its like are read as thousands, as --decimal-comma says")
            }));
            return Ok((Mark::Comma, "--decimal-comma says".into()));
        }
        (Some(line), ..) => return Ok(shown(line)),
        (_, [None, Some(place)], Separator::Semicolon) => (Mark::Comma, place, "decimal commas"),
        (_, [Some(place), _], Separator::Semicolon)
        | (_, [Some(_), Some(place)], _)
        | (_, [_, Some(place)], Separator::Tab) => {
            return Err(bad_input!(
                "{place} is ambiguous: no number in the file shows whether that marks decimals or thousands\n  give --decimal-point or --decimal-comma"
            ));
        }
        (_, [None, Some(place)], _) => (Mark::Point, place, "thousands separators"),
        (_, [_, None], _) => return Ok((Mark::Point, "is usual".into())),
    };
    let (mark, place, reading) = guess;
    let other = mark.other().name();
    notices.push(format!(
        "{place} and its like are read as having {reading}; --decimal-{other} says otherwise"
    ));
    Ok((mark, "is usual".into()))
}
