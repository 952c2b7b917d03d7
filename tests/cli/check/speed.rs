//! The number of GPUs, their speeds, and the soak.

use super::findings::{alarms, busy_machine, finding};
use crate::machine::{Machine, with_gpu};
use serde_json::{Value, json};

#[track_caller]
fn alarms_of_each(machine: &Machine, flags: &str, code: i32) -> Vec<Value> {
    let report = machine.run(&format!("check --json {flags}")).exits(code).json();
    report["gpus"].as_array().unwrap().iter().map(alarms).collect()
}

#[test]
fn another_count_of_gpus_exits_3_and_those_that_are_there_are_checked() {
    let report = with_gpu().run("check --json --expect-gpus 8").exits(3).json();
    let count = finding(&report, "gpu_count");
    assert_eq!(
        json!([count["status"], count["value"], count["limit"], report["gpus"][0]["passed"]]),
        json!(["fail", 1.0, 8.0, true])
    );
    let right = busy_machine(json!({})).run("check --json --expect-gpus 1").json();
    assert_eq!(finding(&right, "gpu_count")["status"], "pass");
}

#[test]
fn a_gpu_is_held_to_the_others_of_its_model() {
    let gpu = |name: &str, memory: u32, link: u32| json!({ "name": name, "gb_per_s": memory, "link_gb_per_s": link });
    let gpus = [
        gpu("A", 900, 50),
        gpu("A", 860, 35),
        gpu("A", 783, 50),
        gpu("A", 900, 25),
        gpu("B", 700, 12),
        json!({ "name": "B", "link_gb_per_s": 8, "event_time_factor": 0.7 }),
    ];
    assert_eq!(
        alarms_of_each(&Machine::new(json!({ "gpus": gpus })), "--strict", 1),
        [
            json!([]),
            json!([]),
            json!([["memory_behind_peers", "warn", "reset"]]),
            json!([["link_behind_peers", "warn", "configure"]]),
            json!([]),
            json!([])
        ]
    );
}

#[test]
fn a_gpu_is_held_to_its_kind_of_memory() {
    let gpus = [
        json!({ "name": "HBM", "gb_per_s": 600 }),
        json!({ "name": "GDDR with ECC", "gb_per_s": 600, "bus_bits": 256 }),
        json!({ "name": "slow GDDR", "gb_per_s": 400, "bus_bits": 256 }),
    ];
    let slow = json!([["memory_speed", "warn", "reset"]]);
    assert_eq!(
        alarms_of_each(&Machine::new(json!({ "gpus": gpus })), "", 0),
        [slow.clone(), json!([]), slow]
    );
}

#[test]
fn a_floor_with_its_percent_sign_forgotten_is_a_warning() {
    let machine = Machine::new(json!({ "gpus": [{ "gb_per_s": 8 }] }));
    let text =
        machine.run("check --strict --min-bandwidth 0.8").exits(1).says("WARNING memory_speed");
    text.says("WARNING low_floor: --min-bandwidth is 0.8 GB/s").says("with 2 warnings");
    for (flags, is_low) in [
        ("--min-bandwidth 80", true),
        ("--min-bandwidth 0.8%", true),
        ("--min-link 0.5", true),
        ("--min-bandwidth 200 --min-link 5", false),
    ] {
        assert_eq!(
            busy_machine(json!({})).run(&format!("check {flags}")).stdout.contains("low_floor"),
            is_low,
            "{flags}"
        );
    }
}

/// A fake link of PCIe 5 x16 has a peak of 63 GB/s.
#[test]
fn the_links_floor_holds_each_gpu_alone_though_they_share_a_link() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let gpus = [50, 50, 40].map(|link| json!({ "link_gb_per_s": link }));
    let machine = Machine::new(json!({ "gpus": gpus, "shared_link": file.path() }))
        .with_nvml(json!({ "gpus": [{}, {}, {}] }));
    assert_eq!(
        alarms_of_each(&machine, "--min-link 75%", 1),
        [json!([]), json!([]), json!([["link_floor", "fail", "configure"]])]
    );
}

#[test]
fn a_floor_that_cannot_be_judged_does_not_pass() {
    with_gpu().run("check --min-link 50%").exits(2).says("give --min-link in GB/s");
    let integrated = Machine::new(json!({ "gpus": [{ "integrated": true }] }));
    integrated.run("check --min-bandwidth 50%").exits(2).says("give --min-bandwidth in GB/s");
}

#[test]
fn with_no_pinned_memory_only_the_links_speed_is_skipped() {
    let machine = Machine::new(json!({ "fail": [{ "call": "cuMemAllocHost_v2", "code": 2 }] }))
        .with_nvml(json!({}));
    let report = machine.run("check --json --strict").exits(0).json();
    let statuses = ["link_speed", "link_width", "wrong_results"]
        .map(|kind| finding(&report["gpus"][0], kind)["status"].clone());
    assert_eq!(statuses, ["skip", "pass", "pass"]);
    machine
        .run("check --min-link 10")
        .exits(4)
        .says("FAILED link_floor: the link's speed needs pinned memory");
}

#[test]
fn a_soak_that_slows_down_is_a_warning_and_its_timeline_shows_why() {
    let gpus = [
        json!({ "memory": 128 << 20, "slows_down": ["fill_pattern", 12, 600] }),
        json!({ "memory": 128 << 20 }),
    ];
    let machine = Machine::new(json!({ "gpus": gpus }))
        .with_nvml(json!({ "gpus": [{ "clock_reasons": [0, 0, 0x04] }, {}] }));
    let report = machine.run("check --json --for 1us").exits(0).json();
    let [sagging, steady] = [0, 1].map(|number| &report["gpus"][number]);
    assert_eq!(
        [alarms(sagging), alarms(steady)],
        [json!([["soak_sag", "warn", "configure"]]), json!([])]
    );
    let last = sagging["soak"]["timeline"].as_array().unwrap().last().unwrap();
    assert!((last["gb_per_s"].as_f64().unwrap() - 600.0).abs() < 1.0, "{last}");
    assert_eq!(
        json!([last["temperature_celsius"], last["power_watts"], last["slowdowns"]]),
        json!([46, 350.0, ["power_cap"]])
    );
}

#[test]
fn a_soak_that_covers_less_says_so() {
    let gpu = json!({ "memory": 128 << 20 });
    let first = Machine::new(json!({ "gpus": [gpu] }));
    first.run("check --for 1us").exits(0).says("0 errors in 1.0 passes over 115 MiB");
    let all = first.calls_of("cuMemAlloc_v2");
    let machine = Machine::new(
        json!({ "gpus": [gpu], "fail": [{ "call": "cuMemAlloc_v2", "code": 2, "after": all - 4 }] }),
    );
    machine
        .run("check --for 1us --strict")
        .exits(1)
        .says("WARNING soak_coverage: the soak covered 86.4 MiB of the 128 MiB");
}

#[test]
fn an_integrated_gpu_has_no_peak_and_leaves_the_host_half_of_its_memory() {
    let machine = Machine::new(json!({ "gpus": [{ "integrated": true, "memory": 128 << 20 }] }))
        // As a DGX Spark's NVML describes the link that it does not use.
        .with_nvml(json!({ "gpus": [{ "generation": 1, "width": 1 }] }));
    let report = machine.run("check --json --strict --for 1us").exits(0).json();
    let gpu = &report["gpus"][0];
    assert_eq!(
        json!([gpu["peak_gb_per_s"], finding(gpu, "memory_speed")["status"]]),
        json!([null, "skip"])
    );
    assert_eq!(finding(gpu, "soak_coverage")["value"].as_f64().unwrap().round(), 50.0);
}

#[test]
fn a_soak_that_dies_keeps_what_it_saw() {
    // Six patterns are filled before the soak's first visit, which then fills one each time.
    let gpu = json!({ "memory": 128 << 20, "dies_at": ["fill_pattern", 6 + 13] });
    let machine = Machine::new(json!({ "gpus": [gpu] }))
        .with_nvml(json!({ "gpus": [{ "width": [16, 16, 4] }] }));
    let report = machine.run("check --json --for 1us").exits(4).json();
    let gpu = &report["gpus"][0];
    assert_eq!(gpu["soak"]["timeline"].as_array().unwrap().len(), 12);
    assert_eq!(
        ["soak_coverage", "link_width"].map(|kind| finding(gpu, kind)["status"].clone()),
        ["skip", "warn"]
    );
}
