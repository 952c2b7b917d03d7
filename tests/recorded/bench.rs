//! The conclusions and the renderers of `bench`, on the times of a real H200.
//!
//! It is a module of vecadd-commands, since the renderers are private to it.

use crate::bench::render::{chart, csv, text};
use crate::bench::{BenchReport, SavedRun, Selection};
use crate::cli::output::{Report, Shown};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;
use vecadd_arrays::measure::Contender;

/// From `vecadd bench --sizes 2^10,2^24 --json`.
const RECORDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/recorded/h200-bench.json");

fn part(selection: Selection) -> BenchReport {
    SavedRun::read(Path::new(RECORDING)).unwrap().report(&selection)
}

fn report() -> BenchReport {
    part(Selection::default())
}

fn short(report: &BenchReport) -> String {
    Shown { report, has_every_row: false }.to_text()
}

#[track_caller]
fn assert_has(text: &str, phrases: &[&str]) {
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    phrases.iter().for_each(|phrase| assert!(words.contains(phrase), "no {phrase:?} in\n{text}"));
}

#[test]
fn the_recorded_times_give_the_recorded_conclusions() {
    let mut saved: Value = serde_json::from_str(include_str!("h200-bench.json")).unwrap();
    saved["conclusions"][0]["smallest_length"] = json!(1024);
    assert_eq!(json!(report().conclusions), saved["conclusions"]);
}

#[test]
fn the_answer_is_a_ratio_and_most_rows_come_only_on_request() {
    let report = &report();
    let answer = "399× faster than the CPU loop without transfers, and 4.93× faster with them.";
    let (short, long) = (short(report), Shown { report, has_every_row: true }.to_text());
    assert_has(&short, &[answer, "between 2^10 and 2^24", "built for any processor", "under 82.8"]);
    assert!(short.find("At 2^24").unwrap() < short.find("GB/s").unwrap(), "{short}");
    assert!(short.lines().count() <= 30 && !short.contains("one launch"), "{short}");
    assert_has(&long, &["tuned, one launch", "tuned, holding inputs"]);
    assert_has(&chart::draw(report).unwrap(), &[answer, "GPU, with transfers", "Bands"]);
}

#[test]
fn a_break_even_outside_the_sizes_is_stated_as_such() {
    let at = |length| part(Selection { sizes: vec![length], ..Selection::default() });
    assert_has(&short(&at(1 << 24)), &["without transfers below 2^24 below 2^24"]);
    assert_has(&short(&at(1 << 10)), &["with transfers above 2^10, if ever", "slower"]);
    assert_has(&chart::draw(&at(1 << 24)).unwrap(), &["GPU, without transfers", "Whiskers"]);
}

#[test]
fn each_contender_alone_is_shown_in_every_form_and_concludes_nothing() {
    for contender in BTreeSet::<Contender>::from_iter(report().rows.iter().map(|row| row.contender))
    {
        let report = &part(Selection { contenders: vec![contender], ..Selection::default() });
        let markdown = text::markdown(&Shown { report, has_every_row: false });
        for form in [short(report), markdown, chart::draw(report).unwrap()] {
            assert!(form.contains("2^24") && form.contains("GB/s"), "{form}");
            assert!(!form.contains("× faster") && !form.contains("breaks even"), "{form}");
        }
    }
}

#[test]
fn a_gpus_name_stays_text_in_every_form() {
    let (name, mut report) = ("=1+1,\"</text><script>&\u{2}", report());
    report.machine.gpu.as_mut().unwrap().name = vecadd_arrays::Name::of(name);
    let text = csv::render(&report).unwrap();
    let mut reader = ::csv::Reader::from_reader(text.as_bytes());
    let header = "dtype,length,contender,seconds,spread,samples,gb_per_s,percent_of_peak,speedup_over_cpu_loop,mismatches,gpu,cpu,op,clock,created,fill,compressed,least_seconds,greatest_seconds";
    assert_eq!(reader.headers().unwrap(), &header.split(',').collect::<Vec<_>>());
    let gpus: Vec<String> = reader.records().map(|record| record.unwrap()[10].into()).collect();
    assert_eq!(
        (gpus.len(), gpus[0].as_str(), &gpus[2]),
        (28, "", &format!("'{}", name.replace('\u{2}', r"\u{2}")))
    );

    let markdown = text::markdown(&Shown { report: &report, has_every_row: false });
    assert_has(
        &markdown,
        &[r#"=1+1,"\</text\>\<script\>\&\\u{2},"#, "| 2^24 f32 add |", "| --- | ---: |"],
    );

    let svg = chart::draw(&report).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let mut texts = document.descendants().filter_map(|node| node.text());
    assert!(texts.any(|text| text.contains("=1+1,\"</text><script>&")));
    assert!(document.descendants().all(|node| !node.has_tag_name("script")));
}
