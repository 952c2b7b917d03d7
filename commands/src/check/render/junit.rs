//! The report as JUnit XML: a suite for each GPU, with its findings and then its tests.

use super::text::{action_text, figures_text, flaw_text};
use crate::check::{CheckReport, Finding, GpuReport, Status};
use crate::cli::output::xml_safe;
use anyhow::Result;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io;
use vecadd_arrays::Exit;

pub fn render(report: &CheckReport) -> Result<String> {
    let machine = (!report.findings.is_empty()).then(|| {
        let title = if report.error.is_some() { report.shortfall() } else { "the machine" };
        let cases = report.findings.iter().map(|it| finding_case(it, "a GPU is available"));
        suite(report, title, "vecadd", cases)
    });
    let suites = machine.into_iter().chain(report.gpus.iter().map(|gpu| gpu_suite(report, gpu)));
    let document = Element::new("testsuites").with("name", "vecadd check").counting(suites);
    let mut writer = Writer::new_with_indent(Vec::new(), b' ', 4);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    document.write(&mut writer)?;
    Ok(String::from_utf8(writer.into_inner())? + "\n")
}

/// CI systems key a test's history on its class and its name, so neither names the host.
fn suite(
    report: &CheckReport,
    title: &str,
    class: &str,
    cases: impl Iterator<Item = Element>,
) -> Element {
    Element::new("testsuite")
        .with("name", &format!("{}: {title}", report.host))
        .counting(cases.map(|case| case.with("classname", class)))
        .with("hostname", &report.host)
        .with("timestamp", &humantime::format_rfc3339_seconds(report.time).to_string())
}

fn gpu_suite(report: &CheckReport, gpu: &GpuReport) -> Element {
    let findings = gpu.findings.iter().map(|it| finding_case(it, "the checks run to their end"));
    let tests = gpu.tests.iter().map(|test| {
        let failure = test.failure.iter().map(|it| outcome("failure", &flaw_text(it).to_string()));
        Element::new("testcase").with("name", &test.name).taking(test.seconds).holding(failure)
    });
    let class = format!("vecadd.gpu{}", gpu.ordinal);
    let mut suite = suite(report, &gpu.title(), &class, findings.chain(tests));
    if let Some(it) = &gpu.identity {
        let all = [("name", &it.name[..]), ("uuid", &it.uuid), ("pci_address", &it.pci_address)]
            .map(|(name, value)| Element::new("property").with("name", name).with("value", value));
        suite.children.insert(0, Element::new("properties").holding(all));
    }
    suite
        .taking(gpu.seconds)
        .holding([Element::saying("system-out", &figures_text(gpu).to_string())])
}

/// JUnit has no warnings, so one that does not fail is a pass with some output.
fn finding_case(finding: &Finding, name_of_error: &str) -> Element {
    let text = format!("{}{}", finding.message, action_text(finding));
    let tag = match finding.status {
        Status::Skip => Some("skipped"),
        _ if finding.exit == Exit::Success => None,
        _ => Some(if finding.is_error { "error" } else { "failure" }),
    };
    let output = match finding.status {
        Status::Warn => Some(Element::saying("system-out", &format!("warning: {text}"))),
        Status::Pass => Some(Element::saying("system-out", &text)),
        _ => None,
    };
    Element::new("testcase")
        .with("name", if finding.is_error { name_of_error } else { &finding.kind })
        .holding(tag.map(|tag| outcome(tag, &text).with("type", &finding.kind)))
        .holding(output)
}

fn outcome(tag: &'static str, text: &str) -> Element {
    Element::saying(tag, text).with("message", text.lines().next().unwrap_or_default())
}

/// It is held until it is whole, since its totals come before what they count.
#[derive(Default)]
struct Element {
    tag: &'static str,
    attributes: Vec<(&'static str, String)>,
    text: Option<String>,
    children: Vec<Element>,
}

impl Element {
    fn new(tag: &'static str) -> Self {
        Self { tag, ..Self::default() }
    }

    fn saying(tag: &'static str, text: &str) -> Self {
        Self { text: Some(xml_safe(text)), ..Self::new(tag) }
    }

    fn with(mut self, name: &'static str, value: &str) -> Self {
        self.attributes.push((name, xml_safe(value)));
        self
    }

    fn taking(self, seconds: f64) -> Self {
        self.with("time", &format!("{seconds:.3}"))
    }

    fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    fn counting(self, children: impl Iterator<Item = Self>) -> Self {
        let totals = [
            ("tests", "testcase"),
            ("skipped", "skipped"),
            ("errors", "error"),
            ("failures", "failure"),
        ];
        totals.into_iter().fold(self.holding(children), |all, (name, tag)| {
            let total = all.count(tag).to_string();
            all.with(name, &total)
        })
    }

    fn count(&self, tag: &str) -> usize {
        self.children.iter().map(|it| usize::from(it.tag == tag) + it.count(tag)).sum()
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = self.attributes.iter().map(|(name, value)| (*name, &value[..]));
        let start = writer.create_element(self.tag).with_attributes(attributes);
        match (&self.text, &self.children[..]) {
            (Some(text), _) => start.write_text_content(BytesText::new(text)),
            (None, []) => start.write_empty(),
            (None, all) => {
                start.write_inner_content(|to| all.iter().try_for_each(|it| it.write(to)))
            }
        }
        .map(drop)
    }
}
