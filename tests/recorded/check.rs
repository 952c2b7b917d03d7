//! The judge and the renderers of `check`, on what a real H200 showed and on changes to that.
//!
//! It is a module of vecadd-commands, since the renderers are private to it.

#[path = "sound_machines.rs"]
mod sound_machines;
#[path = "xids.rs"]
mod xids;

use super::Options;
use crate::check::render::{github, junit, prometheus};
use crate::check::{CheckReport, Finding, GpuReport, Machine, Observations, Status};
use crate::cli::output::Report;
use crate::shared::nvml::{Health, Sample, Slowdown};
use clap::{Args, FromArgMatches};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use vecadd_arrays::{Exit, Name};

/// From `vecadd check --strict --for 1s --json`.
fn recording() -> Value {
    serde_json::from_str(include_str!("h200-check.json")).unwrap()
}

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn h200(change: impl FnOnce(&mut Observations)) -> Observations {
    let saved = &recording()["gpus"][0];
    let mut gpu = Observations {
        identity: read(saved),
        tests: read(&saved["tests"]),
        figures: read(saved),
        under_memory_load: read(&saved["under_load"]),
        under_link_load: read(&saved["under_load"]),
        timeline: read(&saved["soak"]["timeline"]),
        seconds: read(&saved["seconds"]),
        ..Observations::default()
    };
    (gpu.nvml.before, gpu.nvml.after) = (read(&saved["health"]), read(&saved["health"]));
    (gpu.memory.bus_bits, gpu.memory.has_ecc, gpu.memory.bytes) = (6016, true, 140 << 30);
    change(&mut gpu);
    gpu
}

/// Changes both of NVML's readings.
fn reading(gpu: &mut Observations, change: impl Fn(&mut Health)) {
    gpu.nvml.before.iter_mut().chain(&mut gpu.nvml.after).for_each(change);
}

/// A card of another model, whose memory has a peak of 1,000 GB/s.
fn card(name: &str, memory_gb_per_s: f64, link_gb_per_s: f64) -> Observations {
    h200(|gpu| {
        let identity = gpu.identity.as_mut().unwrap();
        (identity.name, identity.peak_gb_per_s) = (Name::of(name), Some(1000.0));
        gpu.figures.kernel_gb_per_s = Some(memory_gb_per_s);
        gpu.figures.percent_of_peak = identity.percent_of_peak(memory_gb_per_s);
        gpu.figures.link.as_mut().unwrap().upload_gb_per_s = link_gb_per_s;
    })
}

#[track_caller]
fn judge(gpus: impl IntoIterator<Item = Observations>, flags: &str, exit: Exit) -> CheckReport {
    let command = Options::augment_args(clap::Command::new("check").no_binary_name(true));
    let matches = command.try_get_matches_from(flags.split_whitespace()).unwrap();
    let options = Options::from_arg_matches(&matches).unwrap();
    let mut gpus = Vec::from_iter(gpus);
    for (ordinal, gpu) in gpus.iter_mut().enumerate() {
        let peak = gpu.identity.as_ref().unwrap().peak_gb_per_s;
        gpu.ordinal = ordinal;
        gpu.figures.floor_gb_per_s = options.min_bandwidth.and_then(|floor| floor.gb_per_s(peak));
    }
    let driver = read(&recording()["driver"]);
    let machine = Machine { driver, visible: gpus.len(), ..Machine::default() };
    let report = CheckReport::new(machine, gpus, &options.settings(None), &options.policy());
    assert_eq!(report.exit(), exit, "{}", report.to_text());
    report
}

/// Each GPU's warnings and failures, as "kind status action".
fn alarms(report: &CheckReport) -> Vec<String> {
    let of_gpu = |gpu: &GpuReport| {
        let alarms = gpu.findings.iter().filter(|finding| finding.is_alarm());
        let words = alarms.map(|alarm| json!([alarm.kind, alarm.status, alarm.action]));
        Vec::from_iter(words.map(|words| read::<[String; 3]>(&words).join(" "))).join(", ")
    };
    report.gpus.iter().map(of_gpu).collect()
}

fn finding<'a>(report: &'a CheckReport, kind: &str) -> &'a Finding {
    report.all_findings().find(|finding| finding.kind == kind).expect(kind)
}

#[track_caller]
fn assert_says(report: &CheckReport, phrases: &[&str]) {
    let text = report.to_text();
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in\n{text}");
    }
}

#[test]
fn the_recorded_gpu_gets_its_recorded_findings_and_every_form_names_it_and_the_host() {
    let report = judge([h200(|_| ())], "--strict --for 1s", Exit::Success);
    assert_eq!(json!(report.gpus[0].findings), recording()["gpus"][0]["findings"]);
    assert_says(&report, &["PASSED: 1 of 1", "92% of peak"]);
    let uuid = "GPU-00000000-0000-0000-0000-000000000000";
    for form in [report.to_text(), junit::render(&report).unwrap(), json!(report).to_string()] {
        for name in [&report.host[..], "NVIDIA H200", uuid, "0000:00:06.0"] {
            assert!(form.contains(name), "no {name} in {form}");
        }
    }
}

#[test]
fn another_count_of_gpus_exits_3_and_those_that_are_there_are_judged() {
    let report = judge([h200(|_| ())], "--expect-gpus 8", Exit::NoGpu);
    let count = finding(&report, "gpu_count");
    assert_eq!((count.status, count.value, count.limit), (Status::Fail, Some(1.0), Some(8.0)));
    assert!(report.gpus[0].passed);
    let right = judge([h200(|_| ())], "--expect-gpus 1", Exit::Success);
    assert_eq!(finding(&right, "gpu_count").status, Status::Pass);
}

#[test]
fn the_floor_is_in_gb_per_s_or_a_share_of_the_peak() {
    let gpu = || [card("A", 800.0, 50.0)];
    for floor in ["790", "79%"] {
        judge(gpu(), &format!("--min-bandwidth {floor}"), Exit::Success);
    }
    for floor in ["810", "81%"] {
        let report = judge(gpu(), &format!("--min-bandwidth {floor}"), Exit::Wrong);
        assert_eq!(alarms(&report), ["memory_floor fail retry"]);
    }
}

#[test]
fn a_floor_with_its_percent_sign_forgotten_is_a_warning() {
    assert_says(
        &judge([card("A", 8.0, 50.0)], "--strict --min-bandwidth 0.8", Exit::Wrong),
        &[
            "WARNING memory_speed",
            "WARNING low_floor: --min-bandwidth is 0.8 GB/s",
            "with 2 warnings",
        ],
    );
    for (flags, is_low) in [
        ("--min-bandwidth 80", true),
        ("--min-bandwidth 0.8%", true),
        ("--min-link 0.5", true),
        ("--min-bandwidth 200 --min-link 5", false),
    ] {
        let text = judge([h200(|_| ())], flags, Exit::Success).to_text();
        assert_eq!(text.contains("low_floor"), is_low, "{flags}");
    }
}

/// A link of PCIe 5 x16 has a peak of 63 GB/s.
#[test]
fn the_links_floor_is_a_share_of_its_peak_and_does_not_pass_where_that_is_unknown() {
    let gpus = [50.0, 50.0, 40.0].map(|link| card("A", 800.0, link));
    let report = judge(gpus, "--min-link 75%", Exit::Wrong);
    assert_eq!(alarms(&report), ["", "", "link_floor fail configure"]);

    let without_nvml = h200(|gpu| gpu.nvml = Default::default());
    let report = judge([without_nvml], "--min-link 50%", Exit::BadInput);
    assert_says(&report, &["give --min-link in GB/s"]);
    let unmeasured = h200(|gpu| {
        (gpu.figures.link, gpu.pinning_failure) = (None, Some("nothing can be pinned".into()));
    });
    let report = judge([unmeasured], "--min-link 10", Exit::Failed);
    assert_says(&report, &["FAILED link_floor: nothing can be pinned"]);
}

#[test]
fn a_gpu_is_held_to_the_others_of_its_model() {
    let with_a_broken_timer = card("B", 1140.0, 18.0);
    let gpus = [
        card("A", 900.0, 50.0),
        card("A", 860.0, 35.0),
        card("A", 783.0, 50.0),
        card("A", 900.0, 25.0),
        card("B", 700.0, 22.0),
        with_a_broken_timer,
    ];
    assert_eq!(
        alarms(&judge(gpus, "--strict", Exit::Wrong)),
        ["", "", "memory_behind_peers warn reset", "link_behind_peers warn configure", "", ""]
    );
}

#[test]
fn a_gpu_is_held_to_its_kind_of_memory_unless_it_has_only_a_part() {
    let mut gpus = [("HBM", 600.0), ("GDDR", 600.0), ("slow GDDR", 400.0), ("MIG", 100.0)]
        .map(|(name, speed)| card(name, speed, 50.0));
    (gpus[1].memory.bus_bits, gpus[2].memory.bus_bits) = (256, 256);
    gpus[3].memory.is_partitioned = true;
    let slow = "memory_speed warn reset";
    assert_eq!(alarms(&judge(gpus, "", Exit::Success)), [slow, "", slow, ""]);
}

/// The uploads are the extremes of twenty runs on one H200.
#[test]
fn uploads_that_vary_as_a_sound_cards_do_are_not_behind() {
    judge([32.9, 50.3, 50.3].map(|link| card("A", 800.0, link)), "--strict", Exit::Success);
}

#[test]
fn a_slow_link_or_a_slowdown_under_load_is_a_warning() {
    let sampled = |of_memory: &[Slowdown], of_link: &[Slowdown], generation, width| {
        h200(|gpu| {
            gpu.under_memory_load.as_mut().unwrap().slowdowns = Some(of_memory.into());
            gpu.under_link_load = Some(Sample {
                slowdowns: Some(of_link.into()),
                pcie_generation: Some(generation),
                pcie_width: Some(width),
                ..Sample::default()
            });
        })
    };
    let gpus = [
        sampled(&[], &[], 1, 1),
        sampled(&[Slowdown::Thermal], &[], 3, 16),
        sampled(&[Slowdown::Hardware], &[Slowdown::Hardware], 5, 16),
        sampled(&[], &[Slowdown::PowerBrake], 5, 16),
        sampled(&[Slowdown::PowerCap, Slowdown::Hardware], &[Slowdown::PowerCap], 5, 16),
    ];
    let report = judge(gpus, "", Exit::Success);
    assert_eq!(
        alarms(&report),
        [
            "link_width warn configure, link_generation warn configure",
            "thermal_slowdown warn configure, link_generation warn configure",
            "hardware_slowdown warn configure",
            "hardware_slowdown warn configure",
            ""
        ]
    );
    let width = finding(&report, "link_width");
    assert_eq!([width.value, width.limit], [Some(1.0), Some(16.0)]);
}

#[test]
fn a_card_whose_nvml_reports_nothing_passes_with_its_health_skipped() {
    let silent = h200(|gpu| {
        (gpu.nvml.before, gpu.nvml.after) = (Some(Default::default()), Some(Default::default()));
        gpu.under_memory_load = Some(Sample::default());
        (gpu.under_link_load, gpu.timeline) = (Some(Sample::default()), Vec::new());
    });
    let report = judge([silent], "--strict", Exit::Success);
    let judged = report.gpus[0].findings.iter().filter(|finding| finding.status != Status::Skip);
    assert_eq!(
        Vec::from_iter(judged.map(|finding| &finding.kind)),
        ["wrong_results", "gpu_lost", "memory_speed", "link_speed"]
    );
}

#[test]
fn a_gpus_name_stays_text_in_every_form() {
    let name = "<b a=\"1\">&amp; ]]> 'é' \\ \u{1}\u{ffff}";
    let report = judge([card(name, 800.0, 50.0)], "", Exit::Success);
    assert_eq!(json!(report)["gpus"][0]["name"], name);
    let xml = junit::render(&report).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let property = document.descendants().find(|node| node.attribute("name") == Some("name"));
    assert_eq!(
        property.unwrap().attribute("value").unwrap(),
        name.replace(['\u{1}', '\u{ffff}'], "\u{fffd}")
    );

    let report = judge([card("a\"} 1\nb\\", 800.0, 50.0)], "", Exit::Success);
    let metrics = prometheus::render(&report, "a\"b.prom".as_ref(), true);
    assert!(metrics.contains(r#"model="a\"} 1\nb\\"} 1"#) && metrics.contains(r#"a\"b.prom"} 1"#));

    let report = judge([card("50%\r# a\n::stop-commands::b", 100.0, 50.0)], "", Exit::Success);
    let annotations = Vec::from_iter(github::annotations(&report));
    assert!(annotations[0].contains(r"50%25\r# a\n::stop") && !annotations[0].contains('\n'));
    let summary = github::summary(&report);
    assert!(
        summary.split(['\r', '\n']).skip(1).all(|line| line.is_empty() || line.starts_with("    "))
    );
}

#[test]
fn a_crawling_link_a_held_clock_and_an_impossible_speed_each_warn() {
    let held = h200(|gpu| gpu.under_memory_load.as_mut().unwrap().sm_clock_mhz = Some(345));
    let gpus = [card("A", 800.0, 3.15), held, card("B", 3000.0, 50.0)];
    let report = judge(gpus, "--strict", Exit::Wrong);
    assert_eq!(
        alarms(&report),
        ["link_speed warn configure", "low_clock warn configure", "impossible_speed warn reset"]
    );
    assert_says(&report, &["it runs at 345 of 1980 MHz"]);
    assert_eq!(
        report.to_text().lines().last().unwrap(),
        "FAILED: 0 of 3 GPUs passed, with 3 warnings; GPU 0 at 0000:00:06.0 failed link_speed; \
         GPU 1 at 0000:00:06.0 failed low_clock; GPU 2 at 0000:00:06.0 failed impossible_speed"
    );
    let report = judge([card("B", 3000.0, 50.0)], "--min-bandwidth 70%", Exit::Wrong);
    assert_says(&report, &["impossible meets no floor"]);
}

#[test]
fn work_or_much_memory_shows_a_process_that_nvml_hides() {
    use Status::*;
    for (mebibytes, busy, kind, status) in [
        (Some(4), Some(0), "", Pass),
        (Some(116), Some(0), "", Pass),
        (Some(211), Some(4), "", Pass),
        (Some(116), Some(30), "", Warn),
        (Some(520), Some(0), "", Warn),
        (Some(211), None, "", Skip),
        (None, None, "", Skip),
        (Some(333), Some(0), "vgpu", Pass),
        (Some(2000), Some(0), "vgpu", Pass),
        (Some(333), Some(90), "vgpu", Warn),
        (Some(520), Some(30), "desktop", Pass),
        (Some(520), Some(90), "desktop", Warn),
        (Some(100 << 10), Some(0), "desktop", Warn),
        (Some(520), Some(0), "c2c", Pass),
        (Some(520), Some(90), "c2c", Warn),
        (Some(40), None, "mig", Pass),
        (Some(150), None, "mig", Warn),
    ] {
        let mut gpu = h200(|gpu| gpu.memory.is_partitioned = kind == "mig");
        reading(&mut gpu, |it| {
            (it.used_memory_bytes, it.busy_percent) =
                (mebibytes.map(|count: u64| count << 20), busy);
            [it.desktop, it.c2c, it.vgpu] = ["desktop", "c2c", "vgpu"].map(|it| Some(it == kind));
        });
        let report = judge([gpu], "", Exit::Success);
        assert_eq!(
            finding(&report, "other_processes").status,
            status,
            "{mebibytes:?} {busy:?} {kind}"
        );
    }
}

#[test]
fn a_required_check_may_not_be_skipped() {
    judge([h200(|_| ())], "--require nvml,link_width,row_remap_pending", Exit::Success);
    let report = judge([h200(|_| ())], "--require link_width,memory_behind_peers", Exit::Failed);
    assert_eq!(alarms(&report), ["memory_behind_peers fail configure"]);
    assert_says(&report, &["--require asks for it, but no other GPU"]);
}

#[test]
fn github_is_shown_a_warning_as_an_error_only_if_it_fails_the_job() {
    for (flags, exit, level, verdict) in
        [("", Exit::Success, "warning", "PASSED"), ("--strict", Exit::Wrong, "error", "FAILED")]
    {
        let report = judge([h200(|_| ()), card("A", 100.0, 50.0)], flags, exit);
        let [annotation] = &Vec::from_iter(github::annotations(&report))[..] else { panic!() };
        assert!(annotation.starts_with(&format!("::{level} title=vecadd memory_speed::")));
        assert!(annotation.contains("GPU 1: A") && annotation.ends_with("%0A  action: reset"));
        let summary = github::summary(&report);
        assert!(
            summary.starts_with(&format!("### vecadd check {verdict}"))
                && summary.contains("WARNING memory_speed")
        );
    }
}
