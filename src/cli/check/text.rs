//! The report as text.

use crate::cli::output::{Report, write_warnings};
use std::fmt::{self, Display, Formatter};
use vecadd_tools::gate::{CheckReport, Figures, Flaw, GpuReport};
use vecadd_tools::measure::{Clock, HOST_CLOCK_WARNING};
use vecadd_tools::problem::Exit;
use vecadd_tools::units::{bytes, rounded, time};

const FAILURES_SHOWN: usize = 6;

impl Report for CheckReport {
    const COMMAND: &str = "check";

    fn exit(&self) -> Exit {
        Self::exit(self)
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "host {}", self.host)?;
        if let Some(driver) = &self.driver {
            write!(f, ", {driver}")?;
            write_warnings(f, &driver.warnings)?;
        }
        self.gpus.iter().try_for_each(|gpu| write!(f, "\n\n{}", gpu_text(gpu)))?;
        let (good, all) = (self.gpus.iter().filter(|gpu| gpu.passed).count(), self.gpus.len());
        match &self.error {
            Some(problem) => {
                writeln!(f, "\n\nerror: {}\n\nFAILED: {}", problem.message, self.shortfall())
            }
            None => writeln!(
                f,
                "\n\n{}: {good} of {all} GPUs passed",
                if self.passed { "PASSED" } else { "FAILED" }
            ),
        }
    }
}

fn gpu_text(gpu: &GpuReport) -> impl Display {
    fmt::from_fn(|f| {
        write!(f, "{}{}", gpu.title(), figures_text(&gpu.figures))?;
        let failures: Vec<_> = gpu
            .tests
            .iter()
            .filter_map(|test| Some((&test.name, test.failure.as_ref()?)))
            .collect();
        for (name, failure) in failures.iter().take(FAILURES_SHOWN) {
            write!(
                f,
                "\n  FAILED {name}: {}",
                flaw_text(failure).to_string().replace('\n', "\n    ")
            )?;
        }
        if failures.len() > FAILURES_SHOWN {
            write!(
                f,
                "\n  and {} more, which --json and --junit list",
                failures.len() - FAILURES_SHOWN
            )?;
        }
        let (passed, run) = (gpu.tests.len() - failures.len(), gpu.tests.len());
        write!(f, "\n  {passed} of {run} tests passed in {}", time(gpu.seconds))?;
        gpu.error.iter().try_for_each(|problem| {
            write!(f, ", and then\n  error: {}", problem.message.replace('\n', "\n  "))
        })
    })
}

pub fn flaw_text(flaw: &Flaw) -> impl Display {
    fmt::from_fn(|f| {
        f.write_str(&flaw.message)?;
        flaw.first_mismatches.iter().take(3).try_for_each(|wrong| write!(f, "\n{wrong}"))
    })
}

/// Each line starts with its line break.
pub fn figures_text(figures: &Figures) -> impl Display {
    fmt::from_fn(|f| {
        if let Some(speed) = figures.kernel_gb_per_s {
            write!(f, "\n  memory  {} GB/s", rounded(speed))?;
            figures
                .percent_of_peak
                .iter()
                .try_for_each(|percent| write!(f, ", {percent:.0}% of peak"))?;
            figures
                .floor_gb_per_s
                .iter()
                .try_for_each(|floor| write!(f, "; the floor is {} GB/s", rounded(*floor)))?;
        }
        if figures.kernel_clock == Some(Clock::Host) {
            write!(f, "\n  warning: {HOST_CLOCK_WARNING}")?;
        }
        if let Some(link) = &figures.link {
            write!(
                f,
                "\n  link    {} GB/s up, {} GB/s down",
                rounded(link.upload_gb_per_s),
                rounded(link.download_gb_per_s)
            )?;
        }
        figures.soak.iter().try_for_each(|soak| {
            let (size, took) = (bytes(soak.bytes as u128), time(soak.seconds));
            write!(
                f,
                "\n  soak    {} errors in {:.1} passes over {size}, in {took}",
                soak.errors, soak.passes
            )
        })
    })
}
