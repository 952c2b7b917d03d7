//! What NVML says: each alarm, and each thing that must not be one.

use super::findings::{alarms, busy_machine, finding};
use crate::command::finish;
use crate::machine::{Machine, at_once, with_gpu};
use serde_json::{Value, json};
use vecadd_platform::library::NVML;

const TIMEOUT: u32 = 10;
const LOST: u32 = 15;

fn is_busy(alarm: &Value) -> bool {
    alarm[0] == "gpu_busy"
}

/// The alarms that NVML's script adds to a busy GPU's, and the report.
#[track_caller]
fn check_busy(gpu: Value, flags: &str, code: i32) -> (Vec<Value>, Value) {
    let report = busy_machine(json!({ "gpus": [gpu] }))
        .run(&format!("check --json {flags}"))
        .exits(code)
        .json();
    let mut found = alarms(&report["gpus"][0]).as_array().unwrap().clone();
    found.retain(|alarm| !is_busy(alarm));
    (found, report)
}

#[test]
fn each_fault_of_the_card_fails_with_4_and_says_what_to_do() {
    for (gpu, kind, action, value, limit) in [
        (json!({ "remap_pending": 1 }), "row_remap_pending", "reset", 1, 0),
        (json!({ "remap_pending": [0, 1] }), "row_remap_pending", "reset", 1, 0),
        (json!({ "remap_failed": 1 }), "row_remap_failed", "replace", 1, 0),
        (json!({ "retirement_pending": 1 }), "page_retirement_pending", "reset", 1, 0),
        (json!({ "retired_pages": 63 }), "page_retirement_failed", "replace", 63, 62),
        (json!({ "repair_pending": 1 }), "repair_pending", "reset", 1, 0),
        (json!({ "unrepairable": 1 }), "unrepairable_memory", "replace", 1, 0),
        (json!({ "unrepairable_after_version": [1] }), "unrepairable_memory", "replace", 1, 0),
        (json!({ "sram_threshold": 1 }), "sram_threshold", "replace", 1, 0),
        (json!({ "recovery_action": 1 }), "recovery_action", "reset", 1, 0),
        (json!({ "recovery_action": 2 }), "recovery_action", "reboot", 2, 0),
        (json!({ "recovery_action": 5 }), "recovery_action", "configure", 5, 0),
        (json!({ "recovery_action": 9 }), "recovery_action", "reset", 9, 0),
        (json!({ "corrected": { "error": 16 } }), "recovery_action", "reset", 1, 0),
        (json!({ "process_query": { "error": 16 } }), "recovery_action", "reset", 1, 0),
        (json!({ "remap_pending": [1, { "error": 999 }] }), "row_remap_pending", "reset", 1, 0),
        (json!({ "uncorrectable": [0, 2] }), "uncorrectable_errors", "reset", 2, 0),
        (json!({ "xids": [13, 48, 119, 48] }), "hardware_xid", "reset", 2, 0),
        (json!({ "xids": [79] }), "hardware_xid", "reboot", 1, 0),
        (json!({ "replays": [0, { "error": LOST }] }), "gpu_lost", "reboot", 1, 0),
        (json!({ "open": { "error": LOST } }), "gpu_lost", "reboot", 1, 0),
    ] {
        let (found, report) = check_busy(gpu.clone(), "", 4);
        assert_eq!(found, [json!([kind, "fail", action])], "{gpu}");
        let finding = finding(&report["gpus"][0], kind);
        assert_eq!([&finding["value"], &finding["limit"]], [f64::from(value), f64::from(limit)]);
    }
}

#[test]
fn each_warning_fails_only_under_strict_and_can_be_allowed() {
    for (gpu, kind, action) in [
        (json!({ "uncorrectable": 3 }), "old_uncorrectable_errors", "reset"),
        (json!({ "replays": [1000, 1081] }), "link_replays", "configure"),
        (json!({ "nvlinks": [1, 0, 1] }), "nvlinks_down", "reset"),
        (json!({ "nvlinks": [1, 3, 1] }), "nvlinks_down", "reset"),
        (json!({ "nvlinks": [1, { "error": 27 }] }), "nvlinks_down", "reset"),
        (json!({ "nvlinks": [1, { "error": 28 }] }), "nvlinks_down", "reset"),
        (json!({ "nvlinks": [1, { "error": 29 }] }), "nvlinks_down", "reset"),
        (json!({ "xids": [13, 149] }), "suspect_xid", "reset"),
        (json!({ "xids": [999] }), "suspect_xid", "reset"),
        (json!({ "processes": [4_999_999] }), "other_processes", "retry"),
        (json!({ "used_mib": 520 }), "other_processes", "retry"),
        (
            json!({ "processes": [7, 4_999_999], "graphics_processes": [7] }),
            "other_processes",
            "retry",
        ),
        (json!({ "inforom": { "error": 14 } }), "corrupt_inforom", "replace"),
    ] {
        for (flags, code) in [("", 3), ("--strict", 1)] {
            assert_eq!(check_busy(gpu.clone(), flags, code).0, [json!([kind, "warn", action])]);
        }
        assert_eq!(
            check_busy(gpu, &format!("--strict --allow soak_sag,{kind}"), 3).0,
            [] as [Value; 0]
        );
    }
}

#[test]
fn what_sound_cards_show_is_no_alarm() {
    let ordinary = json!({
        "corrected": [500, 900], "remapped_rows": 4, "retired_pages": 62, "retirement_pending": 0,
        "replays": [100_000, 100_080], "xids": [13, 31, 43, 45, 63, 68, 92], "nvlinks": [1, 2, 1],
        "uncorrectable": 1,
        // The power cap, idle, a user's clock setting, and a moment's change of clock.
        "clock_reasons": [0x04 | 0x08, 0x01 | 0x02 | 0x04], "clock": 990,
        // A desktop's compositor, and half the lanes in a virtual machine.
        "processes": [4_999_999], "graphics_processes": [4_999_999], "used_mib": 300, "virtualization": 1, "width": 8,
        "unrepairable_after_version": [0],
        // The link sleeps until it is loaded.
        "generation": [1, 5],
    });
    let machine = Machine::new(json!({ "gpus": [{ "bus_bits": 256, "link_gb_per_s": 25 }] }))
        .with_nvml(json!({ "gpus": [ordinary] }));
    let report = machine.run("check --json --strict --min-link 50%").exits(0).json();
    let gpu = &report["gpus"][0];
    assert_eq!(report["driver"]["version"], "580.99");
    let skipped = gpu["findings"].as_array().unwrap().iter().filter(|it| it["status"] == "skip");
    assert!(skipped.map(|it| &it["kind"]).eq(["memory_behind_peers", "link_behind_peers"]));
    assert_eq!(
        [&gpu["health"]["corrected_errors"], &gpu["under_load"]["pcie_generation"]],
        [900, 5]
    );
}

#[test]
fn what_a_card_does_not_have_or_report_is_skipped() {
    let (found, unbridged) = check_busy(json!({ "nvlinks": [0, 0] }), "--strict", 3);
    assert!(found.is_empty(), "{found:?}");
    assert_eq!(finding(&unbridged["gpus"][0], "nvlinks_down")["status"], "skip");
    let (found, silent) = check_busy(json!({ "others": { "error": 3 }, "open": 0 }), "--strict", 3);
    assert!(found.is_empty(), "{found:?}");
    assert_eq!(
        finding(&silent["gpus"][0], "row_remap_pending")["message"],
        "NVML does not report this for the card"
    );
}

#[test]
fn a_hidden_process_is_found_by_its_work_and_work_that_has_ended_is_not() {
    let hidden = check_busy(json!({ "used_mib": 116, "busy": 97 }), "--strict", 1).0;
    assert_eq!(hidden, [json!(["other_processes", "warn", "retry"])]);
    for idle in [json!({ "used_mib": 211, "busy": [100, 40, 0] }), json!({ "busy": 100 })] {
        let (_, report) = check_busy(idle, "--strict", 3);
        assert_eq!(finding(&report["gpus"][0], "other_processes")["status"], "pass");
    }
}

#[test]
fn a_vgpus_share_of_the_time_is_no_alarm() {
    Machine::new(json!({ "gpus": [{ "gb_per_s": 140, "link_gb_per_s": 8 }] }))
        .with_nvml(json!({ "gpus": [{ "virtualization": 2, "used_mib": 333 }] }))
        .run("check --strict --require nvml")
        .exits(0)
        .says("a vGPU has only a share of the card's time: memory_speed");
}

#[test]
fn the_last_line_says_if_the_health_was_not_read_and_require_nvml_then_fails() {
    let silent = json!({ "gpus": [{ "others": { "error": 3 }, "open": 0 }] });
    for machine in [with_gpu(), with_gpu().with_nvml(silent)] {
        let text = machine.run("check --strict").exits(0).stdout;
        let last_line = "\nPASSED: 1 of 1 GPUs passed; the health was not read for GPU 0\n";
        assert!(text.ends_with(last_line), "{text}");
        machine.run("check --require nvml").exits(4).says("FAILED nvml: --require asks for it");
    }
}

#[test]
fn a_windows_desktops_programs_are_no_alarm() {
    let [wddm, tcc] =
        [0, 1].map(|model| json!({ "driver_model": model, "processes": [4_999_999] }));
    assert_eq!(check_busy(wddm, "", 3).0, [] as [Value; 0]);
    assert_eq!(check_busy(tcc, "", 3).0, [json!(["other_processes", "warn", "retry"])]);
}

#[test]
fn the_link_and_the_slowdowns_are_read_under_load() {
    let script = json!({ "generation": [5, 3], "width": 1, "clock_reasons": [0x20, 0x88] });
    // Slow for HBM, and sound for a narrow bus with ECC.
    let machine = Machine::new(json!({ "gpus": [{ "gb_per_s": 600, "bus_bits": 256 }] }))
        .with_nvml(json!({ "gpus": [script] }));
    let report = machine.run("check --json").exits(0).json();
    let kinds = ["thermal_slowdown", "hardware_slowdown", "link_width", "link_generation"];
    assert_eq!(alarms(&report["gpus"][0]), json!(kinds.map(|kind| [kind, "warn", "configure"])));
}

#[test]
fn a_missing_nvml_says_what_was_not_checked() {
    Machine::new(json!({ "fail": [{ "call": "cuDevicePrimaryCtxRetain", "code": 46 }] }))
        .run("check --strict")
        .exits(3)
        .says(&format!("skipped, as NVML ({NVML}) cannot be loaded: gpu_lost, recovery_action"));
}

#[test]
fn an_nvml_that_will_not_start_or_fails_every_query_is_a_warning() {
    let failing = |code| json!({ "gpus": [{ "others": { "error": code }, "open": 0 }] });
    let unopened = json!({ "gpus": [{ "open": { "error": TIMEOUT } }] });
    for script in [json!({ "init": { "error": 9 } }), failing(999), failing(TIMEOUT), unopened] {
        let machine = busy_machine(script.clone());
        let report = machine.run("check --json --strict").exits(1).json();
        assert_eq!(alarms(&report), json!([["nvml", "warn", "configure"]]), "{script}");
        assert_eq!(finding(&report["gpus"][0], "gpu_lost")["status"], "skip", "{script}");
        machine.run("check --strict --allow nvml").exits(3);
        machine.run("check --require nvml").exits(4);
    }
}

#[test]
fn an_error_from_one_question_about_faults_is_a_warning_unless_it_is_only_not_supported() {
    for (gpu, is_warning) in [
        (json!({ "nvlinks": [{ "error": 27 }, 0] }), true),
        (json!({ "uncorrectable": { "error": 999 } }), true),
        (json!({ "remap_pending": { "error": 29 } }), true),
        (json!({ "uncorrectable": { "error": 4 }, "replays": { "error": 26 } }), false),
    ] {
        let (_, report) = check_busy(gpu, "--strict", if is_warning { 1 } else { 3 });
        assert_eq!(finding(&report, "nvml")["status"], if is_warning { "warn" } else { "pass" });
    }
}

#[test]
fn an_nvml_that_hangs_or_crashes_fails_and_the_gpu_is_still_tested() {
    let machine = with_gpu().with_nvml(json!({ "gpus": [{ "temperature": "crash" }] }));
    let report = machine.run("check --json").exits(4).json();
    assert_eq!(alarms(&report["gpus"][0]), json!([["crash", "fail", "retry"]]));
    assert_eq!(finding(&report["gpus"][0], "wrong_results")["status"], "pass");
    at_once([json!({ "init": "hang" }), json!({ "gpus": [{ "inforom": "hang" }] })], |script| {
        busy_machine(script)
            .run("check --timeout 3s")
            .exits(4)
            .says("timed out after 3s, in: asking NVML")
            .says("gpu_busy");
    });
}

#[test]
fn a_gpu_that_cuda_no_longer_shows_fails_unless_the_flag_chose_another() {
    let machine = busy_machine(json!({ "gpus": [{}, { "open": { "error": LOST } }] }));
    for variable in ["UNRELATED", "CUDA_VISIBLE_DEVICES", "VECADD_DEVICE"] {
        let report = finish(machine.command("check --json").env(variable, "0")).exits(4).json();
        assert_eq!(alarms(&report), json!([["gpu_lost", "fail", "reboot"]]));
    }
    assert_eq!(alarms(&machine.run("check --json --device 0").exits(3).json()), json!([]));
}

#[test]
fn a_mig_instance_has_its_own_uuid_and_its_cards_health() {
    let machine =
        Machine::new(json!({ "gpus": [{ "name": "Fake MIG 1g.10gb", "gb_per_s": 100 }] }));
    let report = machine
        .with_nvml(json!({ "gpus": [{ "remap_pending": 1 }] }))
        .run("check --json")
        .exits(4)
        .json();
    assert!(report["gpus"][0]["uuid"].as_str().unwrap().starts_with("MIG-a0a0"));
    assert_eq!(alarms(&report["gpus"][0]), json!([["row_remap_pending", "fail", "reset"]]));
}

#[test]
fn bench_reads_the_same_library() {
    let machine =
        with_gpu().with_nvml(json!({ "gpus": [{ "clock_reasons": 0x40, "clock": 345 }] }));
    machine.run("bench --sizes 100").exits(0).says("345").says("heat");
}

#[test]
fn every_way_that_nvml_tells_of_a_dead_gpu_fails() {
    for (script, kind) in [
        (json!({ "init": { "error": LOST } }), "gpu_lost"),
        (json!({ "gpus": [{}, { "open": { "error": 999 } }] }), "gpu_lost"),
        (json!({ "gpus": [{}, { "open": { "error": 16 } }] }), "recovery_action"),
    ] {
        assert_eq!(
            finding(&busy_machine(script).run("check --json").exits(4).json(), kind)["status"],
            "fail"
        );
    }
    busy_machine(json!({ "gpus": [{}, { "open": { "error": 4 } }] })).run("check").exits(3);
    with_gpu()
        .with_nvml(json!({ "gpus": [{ "temperature": { "error": LOST } }] }))
        .run("check")
        .exits(4)
        .says("FAILED gpu_lost");
}

#[test]
fn a_state_that_cannot_be_read_again_is_skipped_and_not_passed() {
    let (_, report) = check_busy(json!({ "remap_pending": [0, { "error": 999 }] }), "", 3);
    assert_eq!(finding(&report["gpus"][0], "row_remap_pending")["status"], "skip");
}
