//! The report as JUnit XML: a suite for each GPU, with its findings and then its tests.

use super::text::{action_text, figures_text, flaw_text};
use crate::check::{CheckReport, Finding, GpuReport, Status};
use crate::cli::output::xml_safe;
use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;
use vecadd_arrays::Exit;

pub fn render(report: &CheckReport) -> Result<String> {
    let mut document = Report::new("vecadd check");
    if !report.findings.is_empty() {
        let mut suite = new_suite(
            report,
            if report.error.is_some() { report.shortfall() } else { "the machine" },
        );
        add_cases(
            &mut suite,
            "vecadd",
            report.findings.iter().map(|finding| finding_case(finding, "a GPU is available")),
        );
        document.add_test_suite(suite);
    }
    document.add_test_suites(report.gpus.iter().map(|gpu| gpu_suite(report, gpu)));
    Ok(document.to_string()?)
}

fn new_suite(report: &CheckReport, title: &str) -> TestSuite {
    let mut suite = TestSuite::new(xml_safe(&format!("{}: {title}", report.host)));
    suite.extra.insert("hostname".into(), xml_safe(&report.host).into());
    let time = humantime::format_rfc3339_seconds(report.time).to_string();
    suite.extra.insert("timestamp".into(), time.into());
    suite
}

/// CI systems key a test's history on its class and its name, so neither names the host.
fn add_cases(suite: &mut TestSuite, class: &str, cases: impl Iterator<Item = TestCase>) {
    for mut case in cases {
        case.set_classname(class);
        suite.add_test_case(case);
    }
}

fn gpu_suite(report: &CheckReport, gpu: &GpuReport) -> TestSuite {
    let mut suite = new_suite(report, &gpu.title());
    suite.set_time(seconds(gpu.seconds)).set_system_out(figures_text(gpu).to_string());
    if let Some(identity) = &gpu.identity {
        for (name, value) in [
            ("name", &identity.name[..]),
            ("uuid", &identity.uuid),
            ("pci_address", &identity.pci_address),
        ] {
            suite.add_property((name, xml_safe(value).as_str()));
        }
    }
    let findings =
        gpu.findings.iter().map(|finding| finding_case(finding, "the checks run to their end"));
    let tests = gpu.tests.iter().map(|test| {
        let red = test.failure.as_ref().map(|flaw| {
            saying(
                TestCaseStatus::non_success(NonSuccessKind::Failure),
                &flaw_text(flaw).to_string(),
            )
        });
        let mut case = TestCase::new(&test.name, red.unwrap_or_else(TestCaseStatus::success));
        case.set_time(seconds(test.seconds));
        case
    });
    add_cases(&mut suite, &format!("vecadd.gpu{}", gpu.ordinal), findings.chain(tests));
    suite
}

/// JUnit has no warnings, so one that does not fail is a pass with some output.
fn finding_case(finding: &Finding, name_of_error: &str) -> TestCase {
    let text = format!("{}{}", finding.message, action_text(finding));
    let mut status = match finding.status {
        Status::Skip => saying(TestCaseStatus::skipped(), &text),
        _ if finding.exit == Exit::Success => TestCaseStatus::success(),
        _ if finding.is_error => saying(TestCaseStatus::non_success(NonSuccessKind::Error), &text),
        _ => saying(TestCaseStatus::non_success(NonSuccessKind::Failure), &text),
    };
    status.set_type(&finding.kind);
    let mut case =
        TestCase::new(if finding.is_error { name_of_error } else { &finding.kind }, status);
    match finding.status {
        Status::Warn => case.set_system_out(xml_safe(&format!("warning: {text}"))),
        Status::Pass => case.set_system_out(xml_safe(&text)),
        _ => &mut case,
    };
    case
}

fn saying(mut status: TestCaseStatus, text: &str) -> TestCaseStatus {
    let text = xml_safe(text);
    status.set_message(text.lines().next().unwrap_or_default()).set_description(&text);
    status
}

fn seconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count).unwrap_or_default()
}
