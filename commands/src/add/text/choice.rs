//! Chooses a file's reading by what the other file shows, or refuses.

use super::cells::Separator;
use super::number::DecimalMark::{self, Comma, Point};
use super::readings::{Reading, Readings};
use super::table::Table;
use crate::add::shape::Shape;
use crate::shared::bad_input;
use anyhow::Result;

/// Drops the readings that the other input rules out. That is text too, or has this shape.
pub fn narrow(mut both: [Result<&mut Readings, &Shape>; 2]) {
    let squeezed =
        |shape: &Shape| Vec::from_iter(shape.0.iter().copied().filter(|&size| size != 1));
    let shapes = both.each_ref().map(|input| match input {
        Ok(text) => Vec::from_iter(text.all.iter().map(|it| squeezed(&it.table.shape()))),
        Err(shape) => vec![squeezed(shape)],
    });
    for (text, theirs) in both.iter_mut().zip(shapes.iter().rev()) {
        text.iter_mut()
            .for_each(|text| text.prefer(|it| theirs.contains(&squeezed(&it.table.shape()))));
    }
    let marks = both.each_ref().map(|input| input.as_ref().ok()?.shown_mark());
    for (text, theirs) in both.into_iter().zip(marks.into_iter().rev()) {
        let Ok(text) = text else { continue };
        let is_plain = |it: &Reading| {
            it.mark == Some(Point) && it.separator != Separator::Semicolon && !it.table.has_groups()
        };
        let plain = text.all.iter().find(|it| is_plain(it)).map(|it| it.separator);
        match (plain, theirs) {
            // A plain 1.234 stays in doubt only where the other file has decimal commas.
            (Some(_), Some(Comma)) => {}
            (Some(separator), _) => {
                text.prefer(|it| it.separator != separator || it.mark == Some(Point))
            }
            (None, Some(mark)) => text.prefer(|it| it.mark.is_none_or(|own| own == mark)),
            (None, None) => {}
        }
    }
}

impl Readings {
    fn prefer(&mut self, is_better: impl Fn(&Reading) -> bool) {
        if self.all.iter().any(&is_better) {
            self.all.retain(is_better);
        }
    }

    fn shown_mark(&self) -> Option<DecimalMark> {
        self.all[0].mark.filter(|&mark| self.all.iter().all(|it| it.mark == Some(mark)))
    }

    /// The table, if one reading is left.
    pub fn into_table(mut self) -> Result<Table> {
        if self.all.len() == 1 {
            return Ok(self.all.swap_remove(0).table);
        }
        let mut message = format!("{} can be read in more than one way", self.in_doubt);
        for reading in &self.all {
            let count = |is_like: fn(&Reading, &Reading) -> bool| {
                self.all.iter().filter(|it| is_like(it, reading)).count()
            };
            let alike = count(|a, b| a.separator == b.separator);
            let is_only_comma = reading.mark == Some(Comma) && count(|a, b| a.mark == b.mark) == 1;
            message += &format!("\n  for {}, give", reading.example);
            if alike < self.all.len() && !is_only_comma {
                message += &format!(" --separator {:?}", reading.separator).to_lowercase();
            }
            if alike > 1 || is_only_comma {
                message += &format!(" --decimal-{}", reading.mark.unwrap_or(Point).name());
            }
        }
        Err(bad_input!("{message}"))
    }
}
