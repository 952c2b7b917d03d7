//! Makes a report again from a saved run.

use super::report::BenchReport;
use super::row::Row;
use super::saved::{SavedRow, SavedRun};
use super::selection::Selection;

impl SavedRun {
    /// The report of the selected rows. It always has the wrong ones, lest a part look sound.
    pub fn report(&self, asked: &Selection) -> BenchReport {
        let mut report = BenchReport::new(self.machine.clone(), &self.narrow(asked));
        (report.created, report.inputs) = (self.created.clone(), self.inputs.clone());
        (report.ceilings, report.warnings) = (self.ceilings, self.warnings.clone());
        let chosen = self.rows.iter().filter(|row| row.is_in(asked) || row.mismatches > 0);
        let mut rows: Vec<Row> = chosen.clone().filter_map(SavedRow::row).collect();
        if let unknown @ 1.. = chosen.count() - rows.len() {
            report
                .warnings
                .push(format!("{unknown} rows are left out, which this version does not know"));
        }
        rows.sort_by_key(|row| (row.dtype as u8, row.op, row.length, row.contender));
        Row::cases(&rows).for_each(|case| report.add_case(case.to_vec()));
        report.conclude();
        report
    }
}
