//! What the worker measures: the speeds, and the soak.

use super::findings::{alarms, finding};
use crate::machine::Machine;
use serde_json::json;

/// A fake link of PCIe 5 x16 has a peak of 63 GB/s.
#[test]
fn the_links_floor_holds_each_gpu_alone_though_they_share_a_link() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let gpus = [50, 40].map(|link| json!({ "link_gb_per_s": link }));
    let machine = Machine::new(json!({ "gpus": gpus, "shared_link": file.path() }))
        .with_nvml(json!({ "gpus": [{}, {}] }));
    let report = machine.run("check --json --min-link 75%").exits(1).json();
    assert_eq!(
        [0, 1].map(|number| alarms(&report["gpus"][number])),
        [json!([]), json!([["link_floor", "fail", "configure"]])]
    );
}

#[test]
fn with_no_pinned_memory_only_the_links_speed_is_skipped() {
    let machine = Machine::new(json!({ "fail": [{ "call": "cuMemAllocHost_v2", "code": 2 }] }))
        .with_nvml(json!({}));
    let report = machine.run("check --json --strict").exits(0).json();
    let statuses = ["link_speed", "link_width", "wrong_results"]
        .map(|kind| finding(&report["gpus"][0], kind)["status"].clone());
    assert_eq!(statuses, ["skip", "pass", "pass"]);
}

#[test]
fn any_other_error_while_pinning_fails() {
    Machine::new(json!({ "fail": [{ "call": "cuMemAllocHost_v2", "code": 999 }] }))
        .run("check")
        .exits(4)
        .says("cuMemAllocHost_v2 returned 999");
}

#[test]
fn a_gpu_on_c2c_is_not_judged_by_its_one_pcie_lane() {
    Machine::new(json!({ "gpus": [{ "link_gb_per_s": 300 }] }))
        .with_nvml(json!({ "gpus": [{ "c2c": 1, "width": 1, "generation": 4 }] }))
        .run("check --strict --min-link 50%")
        .exits(0)
        .says("on NVLink-C2C");
}

#[test]
fn a_soak_that_slows_down_is_a_warning_and_its_timeline_shows_why() {
    let gpu = json!({ "memory": 128 << 20, "slows_down": ["fill_pattern", 12, 600] });
    let machine = Machine::new(json!({ "gpus": [gpu] }))
        .with_nvml(json!({ "gpus": [{ "clock_reasons": [0, 0, 0x04] }] }));
    let report = machine.run("check --json --for 1us").exits(0).json();
    let sagging = &report["gpus"][0];
    assert_eq!(alarms(sagging), json!([["soak_sag", "warn", "configure"]]));
    let last = sagging["soak"]["timeline"].as_array().unwrap().last().unwrap();
    assert!((last["gb_per_s"].as_f64().unwrap() - 600.0).abs() < 1.0, "{last}");
    assert_eq!(
        json!([last["temperature_celsius"], last["power_watts"], last["slowdowns"]]),
        json!([46, 350.0, ["power_cap"]])
    );
}

#[test]
fn a_soak_covers_most_of_the_memory_or_says_that_it_did_not() {
    let first = Machine::new(json!({ "gpus": [{ "memory": 128 << 20 }] }));
    first.run("check --for 1us --strict").exits(0).says("0 errors in 1.0 passes over 115 MiB");
    // Neither the soak's slabs nor the timed add's arrays, which are the only ones this long, turn round.
    assert!(first.most("/most_packs_backwards") < (8 << 20) / 16);
    Machine::new(json!({ "gpus": [{ "memory": 128 << 20, "contested_memory": 28 << 20 }] }))
        .run("check --for 1us --strict")
        .exits(1)
        .says("WARNING soak_coverage: the soak covered 93.6 MiB of the 128 MiB");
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
    machine.run("check --min-bandwidth 50%").exits(2).says("give --min-bandwidth in GB/s");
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
