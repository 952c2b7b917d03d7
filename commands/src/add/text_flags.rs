//! The flags about text inputs.

use vecadd_arrays::files::{DecimalMark, Separator, TextOptions};

#[derive(clap::Args)]
#[group(id = "text")]
pub struct TextFlags {
    /// A comma marks decimals, as in 1.234,5
    #[arg(long)]
    decimal_comma: bool,

    /// A point marks decimals, as in 1,234.5
    #[arg(long, conflicts_with = "decimal_comma")]
    decimal_point: bool,

    /// What stands between columns [default: as the file shows]
    #[arg(long, value_name = "NAME")]
    separator: Option<SeparatorName>,

    /// Skip this many lines first, for a heading that looks like data; 0 says that a first row of numbers is data
    #[arg(long, value_name = "N")]
    skip_lines: Option<usize>,

    /// The first column, or the first N, label the rows and are not added [default: as the header shows]
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    row_labels: Option<u8>,

    /// Add the first column, even if it looks like an index
    #[arg(long, conflicts_with = "row_labels")]
    no_row_labels: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SeparatorName {
    Comma,
    Semicolon,
    Tab,
    Space,
    /// One column
    None,
}

impl From<&TextFlags> for TextOptions {
    fn from(flags: &TextFlags) -> Self {
        let &TextFlags {
            decimal_comma,
            decimal_point,
            separator,
            skip_lines,
            row_labels,
            no_row_labels,
        } = flags;
        let row_labels = row_labels.map(usize::from).or(no_row_labels.then_some(0));
        let separator = separator.map(|name| match name {
            SeparatorName::Comma => Separator::Comma,
            SeparatorName::Semicolon => Separator::Semicolon,
            SeparatorName::Tab => Separator::Tab,
            SeparatorName::Space => Separator::Space,
            SeparatorName::None => Separator::None,
        });
        let mark = decimal_comma
            .then_some(DecimalMark::Comma)
            .or(decimal_point.then_some(DecimalMark::Point));
        Self { mark, separator, skip_lines, row_labels }
    }
}
