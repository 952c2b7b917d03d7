//! What the user may say about a text file, where the file itself leaves it open.

use super::cells::Separator;

#[derive(Default)]
pub struct TextOptions {
    pub decimal_comma: bool,
    pub decimal_point: bool,
    pub separator: Option<Separator>,
    pub skip_lines: usize,
    /// How many of the first columns label the rows.
    pub row_labels: Option<usize>,
}
