//! The conclusions and the renderers of `bench`, on the times of a real H200.
//!
//! It is a module of the binary, since the renderers are private to it.

use super::{csv, plot};
use crate::cli::output::{Report, Shown};
use serde::Deserialize;
use serde_json::{Value, json};
use vecadd_commands::bench::{BenchReport, Machine, SavedRow};

/// From `vecadd bench --sizes 2^10,2^24 --json`.
fn recording() -> Value {
    serde_json::from_str(include_str!("h200-bench.json")).unwrap()
}

fn report() -> BenchReport {
    let saved = recording();
    let gpu = Deserialize::deserialize(&saved["gpu"]).unwrap();
    let mut report = BenchReport::new(Machine { gpu, ..Machine::describe(None).unwrap() });
    let rows = Vec::<SavedRow>::deserialize(&saved["rows"]).unwrap();
    for case in rows.chunk_by(|x, y| x.case() == y.case()) {
        report.add_case(case.iter().map(|row| row.row().unwrap()).collect());
    }
    report.conclude();
    report
}

#[test]
fn the_recorded_times_give_the_recorded_conclusions() {
    assert_eq!(json!(report().conclusions), recording()["conclusions"]);
}

#[test]
fn the_answer_comes_first_and_most_rows_only_on_request() {
    let report = &report();
    let [short, long] =
        [false, true].map(|has_every_row| Shown { report, has_every_row }.to_text());
    for words in ["With resident data, the GPU", "With transfers, it", "the transfers."] {
        assert!(short.contains(words), "{short}");
    }
    assert!(short.find("When they are warm").unwrap() < short.find("GB/s").unwrap(), "{short}");
    assert!(short.lines().count() <= 30 && !short.contains("one launch"), "{short}");
    assert!(long.contains("tuned, one launch") && long.contains("tuned, holding inputs"), "{long}");
    let chart = plot::draw(report).unwrap();
    assert!(["CPU loop, warm", "cold: ", "warm: "].iter().all(|text| chart.contains(text)));
}

#[test]
fn a_gpus_name_stays_text_in_csv_and_svg() {
    let (name, mut report) = ("=1+1,\"</text><script>&\u{2}", report());
    report.machine.gpu.as_mut().unwrap().name = name.into();
    let text = csv::render(&report).unwrap();
    let mut reader = ::csv::Reader::from_reader(text.as_bytes());
    let header = "dtype,length,contender,seconds,spread,samples,gb_per_s,percent_of_peak,speedup_over_cpu_loop,mismatches,gpu,cpu,op,clock,created,fill,compressed";
    assert_eq!(reader.headers().unwrap(), &header.split(',').collect::<Vec<_>>());
    let gpus: Vec<String> = reader.records().map(|record| record.unwrap()[10].into()).collect();
    assert_eq!((gpus.len(), gpus[0].as_str(), &gpus[2]), (28, "", &format!("'{name}")));

    let svg = plot::draw(&report).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let mut texts = document.descendants().filter_map(|node| node.text());
    assert!(texts.any(|text| text.contains("=1+1,\"</text><script>&")));
    assert!(document.descendants().all(|node| !node.has_tag_name("script")));
}
