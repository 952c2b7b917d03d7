mod findings;
mod fleet;
mod health;
#[cfg(unix)]
mod linux;
mod reports;
mod speed;

use crate::command::finish;
use crate::machine::{Machine, at_once, with_fault, with_gpu, with_no_gpu};
use findings::junit_totals;
use serde_json::{Value, json};

fn failed_tests(report: &Value) -> Vec<&str> {
    let tests = report["gpus"][0]["tests"].as_array().unwrap();
    tests
        .iter()
        .filter(|test| test["passed"] == false)
        .map(|test| test["name"].as_str().unwrap())
        .collect()
}

#[test]
fn a_good_gpu_passes_without_nvml_and_the_report_names_it() {
    let machine = with_gpu();
    let report = machine.run("check --json --strict --junit out.xml").exits(0).json();
    let gpu = &report["gpus"][0];
    assert_eq!(json!([report["passed"], gpu["passed"], gpu["error"]]), json!([true, true, null]));
    assert!(
        (gpu["kernel_gb_per_s"].as_f64().unwrap() - 800.0).abs() < 1.0
            && gpu["upload_gb_per_s"].is_number()
    );
    let checks = [&report, gpu]
        .map(|owner| owner["findings"].as_array().unwrap().len())
        .iter()
        .sum::<usize>();
    assert_eq!(junit_totals(&machine), [12 * 9 + 5 + checks, 0, 0]);
    assert_eq!(
        [&gpu["name"], &gpu["uuid"], &gpu["pci_address"]],
        ["Fake GPU", "GPU-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0", "0000:01:00.0"]
    );
}

#[test]
fn each_planted_fault_exits_1() {
    for (fault, words) in [
        ("flip_bit", "1 wrong in an add of length 1"),
        ("skip_last", "1 wrong in an add of length 1"),
        ("nan", "got NaN"),
        ("overrun", "a write outside the output, at index 1, in an add of length 1"),
    ] {
        let machine = with_fault(json!(fault));
        machine.run("check --junit out.xml").exits(1).says(words).says("FAILED: 0 of 1");
        assert!(junit_totals(&machine)[1] > 90, "{fault}");
        let is_chain_wrong = machine.read("out.xml").contains("wrong after 100 adds");
        assert!(is_chain_wrong || fault == "overrun", "{fault}");
    }
    let report = with_fault(json!("flush_subnormals")).run("check --json").exits(1).json();
    assert_eq!(failed_tests(&report), ["tuned f32: special values", "simple f32: special values"]);
}

#[test]
fn one_gpu_that_is_wrong_busy_crashing_or_hung_hides_no_other() {
    let machine = Machine::new(json!({
        "gpus": [{ "fault": "crash" }, {}, {}, { "fault": "skip_last" }, {}],
        "fail": [
            { "call": "cuDevicePrimaryCtxRetain", "gpu": 1, "code": 46 },
            { "call": "cuDeviceGetName", "gpu": 4, "code": 999 },
        ],
    }));
    let report = machine.run("check --json --junit out.xml").exits(1).json();
    let gpus = report["gpus"].as_array().unwrap();
    let outcomes: Vec<_> =
        gpus.iter().map(|gpu| json!([gpu["passed"], gpu["error"]["kind"]])).collect();
    assert_eq!(
        json!(outcomes),
        json!([
            [false, "crash"],
            [false, "gpu_busy"],
            [true, null],
            [false, null],
            [false, "driver"]
        ])
    );
    assert_eq!(junit_totals(&machine)[2], 3);
    assert_eq!(machine.run("check --json --device 1").exits(3).json()["gpus"][0]["ordinal"], 1);
    let visible =
        finish(machine.command("check --json").env("CUDA_VISIBLE_DEVICES", "0,1")).exits(4).json();
    assert_eq!(visible["gpus"].as_array().unwrap().len(), 2);
}

#[test]
fn a_gpu_that_is_named_but_missing_fails_and_the_rest_are_still_checked() {
    let machine = with_gpu();
    let run = |command, list| finish(machine.command(command).env("CUDA_VISIBLE_DEVICES", list));
    let report = run("check --json --junit out.xml", "0,1").exits(3).says("names \"1\"").json();
    assert_eq!(json!([report["passed"], report["gpus"][0]["passed"]]), json!([false, true]));
    assert_eq!(junit_totals(&machine)[1..], [0, 1]);
    run("devices", "0,1").exits(0).says("warning: CUDA_VISIBLE_DEVICES");
    let instances = run("check --json --strict", "0,MIG-b").exits(1).json();
    assert_eq!(findings::alarms(&instances), json!([["unchecked_gpu", "warn", "configure"]]));
    for list in ["0", "0,", "0,-1,1"] {
        assert_eq!(run("devices --json", list).json()["driver"]["warnings"], json!([]));
    }
}

#[test]
fn an_exported_device_does_not_stand_for_all_that_are_expected() {
    let busy = json!([{ "call": "cuDevicePrimaryCtxRetain", "code": 46 }]);
    let machine = Machine::new(json!({ "gpus": [{}, {}], "fail": busy }));
    let count = |arguments| {
        let report = finish(machine.command(arguments).env("VECADD_DEVICE", "1")).json();
        let count = findings::finding(&report, "gpu_count");
        json!([count["status"], count["value"]])
    };
    assert_eq!(count("check --json --expect-gpus 2"), json!(["fail", 1.0]));
    assert_eq!(count("check --json --expect-gpus 2 --device 1"), json!(["pass", 2.0]));
    assert_eq!(count("--device 1 check --json --expect-gpus 2"), json!(["pass", 2.0]));
}

#[test]
fn a_crash_as_the_driver_unloads_is_a_failure() {
    let machine = Machine::new(json!({ "crashes_on_exit": true }));
    machine.run("check").exits(4).says("in: unloading the driver");
}

#[test]
fn a_hang_ends_in_a_failure() {
    let steps = [("cuInit", "starting the driver"), ("cuModuleLoadDataEx", "opening the GPU")];
    at_once(steps, |(call, step)| {
        let machine = Machine::new(json!({ "fail": [{ "call": call }] }));
        machine
            .run("check --timeout 3s --junit out.xml")
            .exits(4)
            .says(&format!("timed out after 3s, in: {step}"));
        assert_eq!(junit_totals(&machine)[1..], [0, 1]);
    });
}

#[test]
fn with_no_gpu_or_a_bad_device_every_report_is_red() {
    for (machine, flags, code) in [
        (with_no_gpu(), "", 3),
        (with_no_gpu(), "--device auto", 3),
        (with_gpu(), "--device cpu", 2),
        (with_gpu(), "--require soak_sag", 2),
    ] {
        machine.write("out.xml", "an earlier green report");
        let report =
            machine.run(&format!("check --json --junit out.xml {flags}")).exits(code).json();
        assert_eq!(report["passed"], false);
        assert_eq!(junit_totals(&machine), [1, 0, 1]);
    }
}

#[test]
fn bad_flags_exit_2_before_any_work() {
    for flags in [
        "--min-bandwidth nan",
        "--min-bandwidth -1",
        "--min-bandwidth fast",
        "--for 0",
        "--timeout x",
        "--min-link 1e99",
        "--expect-gpus 0",
        "--allow wrong_results",
        "--require no_such_kind",
        "--json-file out --junit ./out",
        "--prometheus no/such.prom",
        "--junit no/such.xml",
        "--junit .",
    ] {
        assert_eq!(with_gpu().run(&format!("check {flags}")).exits(2).stdout, "");
    }
}

#[test]
fn devices_lists_each_gpu_though_one_is_busy() {
    let busy = json!([{ "call": "cuDevicePrimaryCtxRetain", "gpu": 0, "code": 46 }]);
    let machine =
        Machine::new(json!({ "gpus": [{}, { "name": "Other", "capability": 86 }], "fail": busy }));
    machine
        .run("devices")
        .exits(3)
        .says("for CUDA 13.0")
        .says("GPU 1: Other")
        .says("1.00 GiB free of 1.00 GiB");
    let report = machine.run("devices --json --device 1").exits(0).json();
    let expected = json!([{
        "ordinal": 1, "name": "Other", "uuid": "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1", "pci_address": "0000:02:00.0",
        "compute_capability": "8.6", "peak_gb_per_s": 1000.0, "multiprocessors": 2,
        "free_memory_bytes": 1 << 30, "total_memory_bytes": 1 << 30, "l2_bytes": 256 << 10, "ecc": true,
        "max_threads_per_block": 1024, "max_block": [1024, 1024, 64], "max_grid": [i32::MAX, 65_535, 65_535],
        "shared_memory_per_block_bytes": 48 << 10, "shared_memory_per_multiprocessor_bytes": 228 << 10, "error": null,
    }]);
    assert_eq!(report["gpus"], expected);
}
