//! The report as text.

use crate::cli::output::Report;
use crate::run::{GpuFigures, RunReport};
use crate::shared::Inputs;
use std::fmt;
use vecadd_arrays::Exit;
use vecadd_arrays::units::{
    add_gb_per_s, bytes, dimensions, gb_per_s, grouped, rounded, time, times_faster,
};

impl Report for RunReport {
    const COMMAND: &str = "run";

    fn exit(&self) -> Exit {
        Exit::verdict(self.verified)
    }

    fn write_text(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.gpu {
            Some(GpuFigures { ordinal, gpu, .. }) => writeln!(
                f,
                "GPU {ordinal}: {}, compute capability {}",
                gpu.name, gpu.compute_capability
            )?,
            None => writeln!(
                f,
                "No GPU was used: the kernel's own function ran on the CPU, thread by thread."
            )?,
        }
        let count = grouped(self.length as u128);
        let size =
            self.shape.map_or_else(|| count.clone(), |[rows, columns]| format!("{rows}×{columns}"));
        let place = if self.in_place { ", in place" } else { "" };
        writeln!(f, "{size} {}, {} an array{place}", self.dtype, bytes(self.array_bytes as u128))?;
        writeln!(
            f,
            "{} kernel, grid {}, block {}\n",
            self.kernel,
            dimensions(self.grid),
            dimensions(self.block)
        )?;
        if let Some(sums) = self.sums.as_ref().filter(|sums| !sums.is_empty()) {
            writeln!(f, "{}\n", sums.join("\n"))?;
        }
        write_times(self, f)?;

        if self.verified {
            if let Some(on) = self.gpu.as_ref().filter(|_| self.length > 0)
                && let Some(host_to_host_seconds) = on.host_to_host_seconds
            {
                let [without, with] = [on.kernel_seconds, host_to_host_seconds]
                    .map(|seconds| times_faster(self.cpu_loop_seconds.max(1e-9) / seconds));
                write!(
                    f,
                    "\nThe GPU is {without} than the CPU loop without transfers, and {with} with them."
                )?;
            }
            return writeln!(
                f,
                "\nverified: all {count} elements equal the CPU reference, bit for bit"
            );
        }
        // A wrong result ends the run, so the last stage that has a time is the one that gave it.
        let stage = match self.gpu {
            Some(GpuFigures { plain_seconds: Some(_), .. }) => ", in plain cust",
            Some(GpuFigures { host_to_host_seconds: Some(_), .. }) => ", host to host",
            _ => "",
        };
        let wrong = grouped(self.mismatches as u128);
        writeln!(f, "\nWRONG: {wrong} of {count} elements differ from the CPU reference{stage}")?;
        self.first_mismatches.iter().try_for_each(|wrong| writeln!(f, "  {wrong}"))
    }
}

fn write_times(report: &RunReport, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut line = |step: &str, seconds: f64, speed: f64, remark: &str| {
        writeln!(f, "{step:<13}{:>9}{:>9} GB/s{remark}", time(seconds), rounded(speed))
    };
    let size = report.array_bytes;
    if let Some(on) = &report.gpu {
        let share = on.percent_of_peak.zip(on.gpu.peak_gb_per_s);
        let share = share
            .map(|(percent, peak)| format!("   {percent:.0}% of the {} GB/s peak", rounded(peak)));
        let inputs = Inputs { fill: report.fill.clone(), compressed: on.compressed };
        let label = inputs.label().filter(|_| on.compressed);
        let share = share.or(label.map(|label| format!("   {label}")));
        line("upload", on.upload_seconds, gb_per_s(2 * size, on.upload_seconds), "")?;
        line("kernel", on.kernel_seconds, on.kernel_gb_per_s, &share.unwrap_or_default())?;
        line("download", on.download_seconds, gb_per_s(size, on.download_seconds), "")?;
        for (step, seconds, remark) in [
            ("host to host", on.host_to_host_seconds, "   the three steps overlapped"),
            ("plain cust", on.plain_seconds, "   the three in turn, by host/src/plain.rs"),
        ] {
            seconds.map_or(Ok(()), |seconds| {
                line(step, seconds, add_gb_per_s(size, seconds), remark)
            })?;
        }
    }
    line(
        "CPU loop",
        report.cpu_loop_seconds,
        add_gb_per_s(size, report.cpu_loop_seconds),
        "   one core",
    )
}
