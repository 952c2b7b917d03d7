//! The forms of the report, and the files that it goes to.

use super::findings::{alarms, busy_machine, junit_totals, metrics};
use crate::machine::{Machine, with_no_gpu};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const GUIDE: &str = concat!(
    include_str!("../../../docs/ci.md"),
    include_str!("../../../docs/fleets.md"),
    include_str!("../../../docs/reference.md")
);

#[track_caller]
pub fn assert_documented<'a>(names: impl IntoIterator<Item = &'a str>) {
    let lacking = names.into_iter().filter(|name| !GUIDE.contains(&format!("`{name}`")));
    assert_eq!(BTreeSet::from_iter(lacking), BTreeSet::new());
}

pub fn keys_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, inner)| keys_in(inner).into_iter().chain([&key[..]]))
            .collect(),
        Value::Array(items) => items.iter().flat_map(keys_in).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn a_slow_card_and_a_corrupting_one_are_told_apart_in_every_form_and_all_is_documented() {
    let gpus = [
        json!({ "gb_per_s": 700, "memory": 128 << 20 }),
        json!({ "fault": "skip_last", "memory": 128 << 20 }),
    ];
    let machine = Machine::new(json!({ "gpus": gpus }))
        .with_nvml(json!({ "gpus": [{}, { "corrected": 7, "remapped_rows": 1 }] }));
    let flags = "--min-bandwidth 75% --min-link 2 --for 1ms --expect-gpus 2 --junit out.xml --prometheus out.prom";
    let report = machine.run(&format!("check --json {flags}")).exits(1).json();
    let [slow, wrong] = [0, 1].map(|number| &report["gpus"][number]);
    assert_eq!(
        alarms(slow),
        json!([["memory_floor", "fail", "retry"], ["memory_behind_peers", "warn", "reset"]])
    );
    assert_eq!(alarms(wrong), json!([["wrong_results", "fail", "replace"]]));
    assert_eq!(
        [&slow["findings"][0]["kind"], &wrong["findings"][0]["kind"]],
        ["memory_floor", "wrong_results"]
    );
    assert_eq!(super::failed_tests(&report), ["memory bandwidth"]);
    assert!(slow["soak"]["errors"] == 0 && wrong["soak"]["errors"].as_u64().unwrap() >= 14);

    let xml = machine.read("out.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let suites = document.descendants().filter(|node| node.has_tag_name("testsuite"));
    let first_cases = suites.map(|suite| {
        assert_eq!(suite.attribute("timestamp"), report["time"].as_str());
        let case = suite.children().find(|node| node.has_tag_name("testcase")).unwrap();
        ["classname", "name"].map(|name| case.attribute(name).unwrap())
    });
    assert!(
        first_cases.eq([
            ["vecadd", "gpu_count"],
            ["vecadd.gpu0", "memory_floor"],
            ["vecadd.gpu1", "wrong_results"]
        ]),
        "{xml}"
    );

    let metrics = metrics(&machine);
    let labels = "gpu=\"1\",uuid=\"GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1\",model=\"Fake GPU\"";
    for line in [
        "vecadd_check_passed 0",
        "vecadd_check_exit_code 1",
        "vecadd_driver_info{version=\"580.99\",cuda_version=\"13.0\"} 1",
        &format!("vecadd_gpu_sm_clock_hertz{{{labels}}} 1980000000"),
        &format!("vecadd_gpu_ecc_corrected_errors{{{labels}}} 7"),
        &format!("vecadd_gpu_remapped_rows{{{labels}}} 2"),
        &format!("vecadd_finding_status{{{labels},kind=\"wrong_results\"}} 3"),
    ] {
        assert!(metrics.lines().any(|written| written == line), "{line} is not in {metrics}");
    }

    let kinds = [&report, slow]
        .into_iter()
        .flat_map(|owner| owner["findings"].as_array().unwrap())
        .map(|finding| finding["kind"].as_str().unwrap());
    let names =
        metrics.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.strip_suffix(" gauge"));
    let named = keys_in(&report)
        .into_iter()
        .chain(kinds)
        .chain(vecadd_commands::check::all_kinds().map(|kind| kind as &str))
        .chain(names);
    assert_documented(named);
}

#[test]
fn the_text_starts_each_gpu_with_its_gravest_finding_and_junit_fails_a_warning_only_under_strict() {
    let machine = busy_machine(json!({ "gpus": [{ "remap_pending": 1, "uncorrectable": 2 }] }));
    for (flags, code, failures) in [("", 4, 1), ("--strict", 1, 2)] {
        let text = machine
            .run(&format!("check --junit out.xml {flags}"))
            .exits(code)
            .says(", at 20")
            .stdout;
        let lines = text.lines().skip_while(|line| !line.starts_with("GPU 0")).skip(1);
        let starts: Vec<_> = lines
            .filter(|line| !line.starts_with("    "))
            .filter_map(|line| line.trim().split(':').next())
            .collect();
        assert_eq!(
            starts[..3],
            ["error gpu_busy", "FAILED row_remap_pending", "WARNING old_uncorrectable_errors"]
        );
        assert_eq!(junit_totals(&machine)[1..], [failures, 1]);
    }
}

#[test]
fn a_usage_error_leaves_no_green_file() {
    let machine = with_no_gpu();
    for flags in [
        "check --min-bandwidth= --junit out.xml --prometheus out.prom",
        "check --min-bandwidth --junit=out.xml --prometheus=out.prom",
        "check --junit out.xml --no-such-flag --prometheus out.prom",
        "--device x check --junit out.xml --prometheus out.prom",
    ] {
        machine.write("out.xml", "green").write("out.prom", "vecadd_check_passed 1\n");
        machine.run(flags).exits(2);
        assert_eq!(junit_totals(&machine), [1, 0, 1], "{flags}");
        assert!(metrics(&machine).contains("\nvecadd_check_passed 0\n"), "{flags}");
    }
    for flags in ["--junit no/such.xml", "--junit out.prom"] {
        machine.write("out.prom", "").run(&format!("check --prometheus out.prom {flags}")).exits(2);
        assert!(metrics(&machine).contains("\nvecadd_check_passed 0\n"), "{flags}");
    }
    machine.write("out.xml", "green").run("check --junit out.xml --help").exits(0);
    assert_eq!(machine.read("out.xml"), "green");
}

#[test]
fn a_check_that_is_killed_leaves_no_verdict_in_the_metrics() {
    let machine = Machine::new(json!({ "fail": [{ "call": "cuInit" }] }));
    machine.write("out.prom", "vecadd_check_passed 1\n");
    let mut check = machine.command("check --prometheus out.prom").spawn().unwrap();
    while !machine.read("out.prom").contains("finished") && check.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    check.kill().and_then(|()| check.wait()).unwrap();
    let metrics = metrics(&machine);
    assert!(
        metrics.contains("\nvecadd_check_finished 0\n") && !metrics.contains("passed"),
        "{metrics}"
    );
}

#[test]
fn two_runners_on_one_host_share_no_series() {
    let machine = busy_machine(json!({}));
    let [first, second] = ["first.prom", "second.prom"].map(|name| {
        machine.run(&format!("check --prometheus {name}")).exits(3);
        let text = machine.read(name);
        let series = text.lines().filter(|line| !line.starts_with('#'));
        BTreeSet::from_iter(series.map(|line| line.rsplit_once(' ').unwrap().0.to_owned()))
    });
    assert!(first.len() > 20 && first.is_disjoint(&second));
}

#[test]
fn one_run_gives_text_and_a_json_file_that_compare_reads() {
    let machine = busy_machine(json!({}));
    machine
        .run("check --json-file out.json")
        .exits(3)
        .says("; GPU 0 at 0000:01:00.0 failed gpu_busy\n");
    machine.run("compare out.json").exits(1).says("GPU 0 (out.json): gpu_busy");
    machine.run("check --json-file out.json --no-such-flag").exits(2);
    machine.run("compare out.json").exits(1).says("(out.json): bad_input");
}
