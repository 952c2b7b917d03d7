//! Finds every way to read a file, and chooses one by its header, the user's flag and the other file, or refuses.

use super::cells::Separator;
use super::errors::Fault;
use super::layout::Layout;
use super::lines::{TextFile, filled_lines, is_comment, is_numeric, words};
use super::number::DecimalMark::{self, Comma, Point};
use super::rows::Stop;
use super::table::Table;
use crate::bad_input;
use crate::files::{array_type::Kind, excerpt::excerpt};
use anyhow::Result;
use itertools::Itertools;

/// The first row must be among so many lines, not counting comments and blank ones.
const LINES_SAMPLED: usize = 200;
const BYTES_SAMPLED: usize = 1 << 20;
/// A line that starts with so many words and no number is no row, and is not looked at further.
const WORDS_SAMPLED: usize = 10_000;

/// The readings under which a whole file is a table of numbers. Each gives other values, and there is at least one.
#[derive(Default)]
pub struct Readings {
    tables: Vec<Table>,
    faults: Vec<Fault>,
    /// The first row in which they differ, and its line as messages name it.
    in_doubt: (usize, String),
}

impl Readings {
    pub fn of(mut file: TextFile) -> Result<Self> {
        let rest = file.skip_preamble();
        let (sample, mut readings) = (sample(file, rest), Self::default());
        for layout in layouts(file, &sample) {
            readings.try_marks(&layout, layout.end_of_heading.map_or(rest, |it| file.below(it)))?;
        }
        readings.keep_best(file.options.mark);
        let [first, others @ ..] = &readings.tables[..] else {
            return readings.without_rows(file, &sample);
        };
        if let Some(row) = others.iter().filter_map(|it| it.first_row_unlike(first)).min() {
            let number = first.line_of(row);
            let line = excerpt(file.text.lines().nth(number - 1).unwrap_or_default().trim());
            readings.in_doubt = (row, format!("{}, line {number}: {line}", file.name));
        }
        Ok(readings)
    }

    fn try_marks(&mut self, layout: &Layout, body: &str) -> Result<()> {
        if let Some(fault) = layout.missing_between_spaces() {
            self.faults.push(fault);
            return Ok(());
        }
        let chunks = layout.file.chunks(body);
        for mark in [Point, Comma] {
            let mut table = Table::read(layout, &chunks, mark, Kind::Signed)?;
            if let Some(Stop::Fault(fault)) = table.found.stop.take() {
                self.faults.push(fault);
                continue;
            }
            let (mark, fit) = (table.mark, table.fit);
            match self.tables.iter_mut().find(|it| it.first_row_unlike(&table).is_none()) {
                Some(it) => (it.mark, it.fit) = (mark.filter(|_| it.mark == mark), fit.max(it.fit)),
                None => self.tables.push(table),
            }
            if mark.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// An error, unless the file is empty.
    fn without_rows(mut self, file: TextFile, sample: &[&str]) -> Result<Self> {
        let (name, furthest) = (file.name, self.faults.iter().rev().max_by_key(|it| it.rank));
        let message = match (furthest, sample, file.options.skip_lines, file.options.row_labels) {
            (Some(fault), ..) => &fault.message,
            (_, [_, ..], _, Some(1..)) => &format!("--row-labels leaves no numbers in {name}"),
            (_, [line, ..], ..) => &format!(
                "{name}, line {}: {} is not a number, and no row of numbers is among the first {LINES_SAMPLED} lines\n  \
                 separate columns by commas, semicolons, tabs or spaces; for a longer heading, give --skip-lines",
                file.line_of(line),
                excerpt(line.trim())
            ),
            (.., Some(n @ 1..), _) => &format!("--skip-lines {n} leaves no numbers in {name}"),
            _ => {
                let notices = &mut self.tables.push_mut(Table::default()).left_out.notices;
                notices.push(format!("{name} holds no numbers, so it is an empty array"));
                return Ok(self);
            }
        };
        Err(bad_input!("{message}"))
    }

    fn prefer(&mut self, is_better: impl Fn(&Table) -> bool) {
        if self.tables.iter().any(&is_better) {
            self.tables.retain(is_better);
        }
    }

    fn keep_best(&mut self, asked: Option<DecimalMark>) {
        if asked == Some(Comma) && self.tables.iter().any(|it| it.mark == asked) {
            return self.tables.retain(|it| it.mark == asked);
        }
        // A header's width counts even where a row further down is spoiled.
        let of_faults = self.faults.iter().map(|fault| fault.rank.0);
        let best = self.tables.iter().map(|it| it.fit).chain(of_faults).max();
        self.tables.retain(|it| Some(it.fit) == best);
        self.prefer(|it| asked != Some(Point) || it.mark != Some(Comma));
    }

    /// The table, if one reading is left.
    pub fn into_table(mut self) -> Result<Table> {
        if self.tables.len() == 1 {
            return Ok(self.tables.swap_remove(0));
        }
        let ((row, line), mut cures) = (self.in_doubt, String::new());
        for table in &self.tables {
            let more = table.row(row).nth(8).map_or("", |_| " and so on");
            cures += &format!("\n  for {}{more}, give", table.row(row).take(8).join(" and "));
            if self.tables.iter().any(|it| it.separator != table.separator) {
                cures += &format!(" --separator {:?}", table.separator).to_lowercase();
            }
            if let Some(mark) = table.mark {
                cures += &format!(" --decimal-{mark:?}").to_lowercase();
            }
        }
        Err(bad_input!("{line} can be read in more than one way{cures}"))
    }
}

/// Drops the readings that the other input rules out. That is text too, or has so many elements.
pub fn narrow(mut both: [Result<&mut Readings, usize>; 2]) {
    let lens = both.each_ref().map(|input| match input {
        Ok(text) => text.tables.iter().map(|it| it.shape().len()).collect(),
        Err(len) => vec![*len],
    });
    for (text, theirs) in both.iter_mut().zip(lens.iter().rev()) {
        text.iter_mut().for_each(|text| text.prefer(|it| theirs.contains(&it.shape().len())));
    }
    let shown = |text: &Readings| text.tables.iter().map(|it| it.mark).all_equal_value().ok()?;
    let marks = both.each_ref().map(|input| shown(input.as_ref().ok()?));
    for (text, theirs) in both.into_iter().zip(marks.into_iter().rev()) {
        let Ok(text) = text else { continue };
        let is_plain = |it: &&Table| it.mark == Some(Point) && !it.found.has_groups;
        let mut plain = text.tables.iter().filter(is_plain).map(|it| it.separator);
        match plain.find(|&it| it != Separator::Semicolon) {
            // A plain 1.234 stays in doubt only where the other file has decimal commas.
            Some(_) if theirs == Some(Comma) => {}
            Some(plain) => text.prefer(|it| it.separator != plain || it.mark == Some(Point)),
            None => text.prefer(|it| it.mark.zip(theirs).is_none_or(|(a, b)| a == b)),
        }
    }
}

/// The first lines that could be titles, the header or rows.
fn sample<'a>(file: TextFile, text: &'a str) -> Vec<&'a str> {
    let has_labels = file.options.row_labels > Some(0);
    let is_labelled = |line| has_labels && words(line).last().is_some_and(is_numeric);
    let lines = filled_lines(text).filter(|it| !is_comment(it) || is_labelled(it));
    let (mut count, mut bytes) = (0, 0);
    Vec::from_iter(lines.take_while_inclusive(|line| {
        (count, bytes) = (count + 1, bytes + line.len());
        count < LINES_SAMPLED && (bytes < BYTES_SAMPLED || count < 3)
    }))
}

fn layouts<'a>(file: TextFile<'a>, sample: &[&'a str]) -> Vec<Layout<'a>> {
    let separators = file.options.separator.map_or(Separator::ALL.to_vec(), |it| vec![it]);
    let mut first_words = sample.iter().flat_map(|line| words(line).take(WORDS_SAMPLED));
    let has_number = first_words.any(|it| is_numeric(it.trim().trim_matches(['(', ')'])));
    let find = |separator| Layout::find(file, sample, separator);
    let mut all = Vec::from_iter(separators.into_iter().filter(|_| has_number).filter_map(find));
    // A single column may not take as its heading what is a spoiled row of several.
    let top = all.iter().map(|it| it.first_row.as_ptr()).min();
    let is_low = |it: &Layout| it.separator == Separator::None && Some(it.first_row.as_ptr()) > top;
    all.retain(|it| !is_low(it) || file.options.mark == Some(Comma));
    all
}
