//! The progress bar. It draws on standard error, and only if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use vecadd_arrays::{Progress, Task};

/// Shows each task as a bar that clears itself at the end.
pub struct Bars;

struct Bar(ProgressBar);

impl Progress for Bars {
    fn begin(&self, steps: u64) -> Box<dyn Task + '_> {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {elapsed:>4} {msg:24}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Box::new(Bar(ProgressBar::new(steps)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear)))
    }
}

impl Task for Bar {
    fn describe(&self, activity: String) {
        self.0.set_message(activity);
    }

    fn reach(&self, step: u64) {
        self.0.set_position(step);
    }
}
