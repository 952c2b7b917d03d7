//! The report as JUnit XML: a suite for each GPU.

use super::text::{figures_text, flaw_text};
use crate::cli::output::xml_safe;
use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;
use vecadd_tools::gate::{CheckReport, GpuReport};
use vecadd_tools::problem::Problem;

pub fn render(report: &CheckReport) -> Result<String> {
    let mut document = Report::new("vecadd check");
    document.add_test_suites(report.gpus.iter().map(|gpu| gpu_suite(&report.host, gpu)));
    if let Some(problem) = &report.error {
        let mut suite = new_suite(&report.host, report.shortfall());
        suite.add_test_case(error_case("a GPU is available", problem));
        document.add_test_suite(suite);
    }
    Ok(document.to_string()?)
}

fn new_suite(host: &str, title: &str) -> TestSuite {
    let mut suite = TestSuite::new(xml_safe(&format!("{host}: {title}")));
    suite.extra.insert("hostname".into(), xml_safe(host).into());
    suite
}

fn gpu_suite(host: &str, gpu: &GpuReport) -> TestSuite {
    let mut suite = new_suite(host, &gpu.title());
    suite.set_time(seconds(gpu.seconds)).set_system_out(figures_text(&gpu.figures).to_string());
    if let Some(identity) = &gpu.identity {
        for (name, value) in [
            ("name", &identity.name),
            ("uuid", &identity.uuid),
            ("pci_address", &identity.pci_address),
        ] {
            suite.add_property((name, xml_safe(value).as_str()));
        }
    }
    let finished = gpu.tests.iter().map(|test| {
        let status = test
            .failure
            .as_ref()
            .map(|failure| red(NonSuccessKind::Failure, &flaw_text(failure).to_string()));
        let mut case = TestCase::new(&test.name, status.unwrap_or_else(TestCaseStatus::success));
        case.set_time(seconds(test.seconds));
        case
    });
    for mut case in finished
        .chain(gpu.error.iter().map(|problem| error_case("the checks run to their end", problem)))
    {
        case.set_classname(xml_safe(&format!("{host}.gpu{}", gpu.ordinal)));
        suite.add_test_case(case);
    }
    suite
}

fn error_case(name: &str, problem: &Problem) -> TestCase {
    let mut status = red(NonSuccessKind::Error, &problem.message);
    status.set_type(&problem.kind);
    let mut case = TestCase::new(name, status);
    case.set_classname("vecadd");
    case
}

fn red(kind: NonSuccessKind, text: &str) -> TestCaseStatus {
    let (mut status, text) = (TestCaseStatus::non_success(kind), xml_safe(text));
    status.set_message(text.lines().next().unwrap_or_default()).set_description(&text);
    status
}

fn seconds(count: f64) -> Duration {
    Duration::try_from_secs_f64(count).unwrap_or_default()
}
