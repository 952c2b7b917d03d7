//! Paragraphs and tables, laid out for a terminal or as Markdown.

use vecadd_arrays::escaped;

pub enum Block {
    Lines(Vec<String>),
    /// The first row is the heading, and the first column names each row.
    Table(Vec<Vec<String>>),
}

/// Each row's cells, padded to their column's width.
fn aligned(rows: &[Vec<String>]) -> impl Iterator<Item = Vec<String>> {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    rows.iter().map(move |row| {
        let pad = |(column, (cell, &width)): (usize, (&String, &usize))| match column {
            0 => format!("{cell:<width$}"),
            _ => format!("{cell:>width$}"),
        };
        row.iter().zip(&widths).enumerate().map(pad).collect()
    })
}

fn join(blocks: &[Block], lines_of: impl Fn(&Block) -> Vec<String>) -> String {
    Vec::from_iter(blocks.iter().map(|block| lines_of(block).join("\n") + "\n")).join("\n")
}

pub fn to_text(blocks: &[Block]) -> String {
    join(blocks, |block| match block {
        Block::Lines(lines) => lines.iter().map(|line| escaped(line)).collect(),
        Block::Table(rows) => aligned(rows).map(|row| row.join("   ").trim_end().into()).collect(),
    })
}

/// Tables hold only our own words and numbers, and so need no escapes.
pub fn to_markdown(blocks: &[Block]) -> String {
    let escape = |text: &str| {
        let with_escape = |c| r"\`*_[]<>&|~$@#".contains(c).then_some('\\').into_iter().chain([c]);
        escaped(text.trim_start()).chars().flat_map(with_escape).collect::<String>()
    };
    join(blocks, |block| match block {
        // Two spaces keep a line's end.
        Block::Lines(lines) => {
            vec![Vec::from_iter(lines.iter().map(|line| escape(line))).join("  \n")]
        }
        Block::Table(rows) => {
            let mut lines =
                Vec::from_iter(aligned(rows).map(|row| format!("| {} |", row.join(" | "))));
            lines.insert(1, format!("| --- |{}", " ---: |".repeat(rows[0].len() - 1)));
            lines
        }
    })
}
