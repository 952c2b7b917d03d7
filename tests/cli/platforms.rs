//! What Windows, and GPUs that share the host's memory, ask of the commands.

use crate::machine::Machine;
use serde_json::json;
use std::fs::File;
use std::time::{Duration, Instant};

/// No supported card takes longer to sweep its memory than a GT 1030 with DDR4: 2 GiB at 16.8 GB/s. This
/// one takes as long, and its watchdog has a tenth of the patience of Windows'.
#[test]
fn no_default_launch_nears_the_display_drivers_limit() {
    let watched = |seconds: f64| {
        let gpu = json!({ "memory": 256 << 20, "gb_per_s": 2.1, "capability": 61, "watchdog_seconds": seconds });
        Machine::new(json!({ "gpus": [gpu] }))
    };
    // These fill a tenth of the memory, and so get a tenth of that time again.
    for command in ["run -n 2e6", "run -n 2e6 --kernel simple", "run --shape 1000x2000"] {
        watched(0.02).run(command).exits(0);
    }
    let machine = watched(0.2);
    for command in ["bench --op all --sizes 2^18", "check --for 1us"] {
        machine.run(command).exits(0);
    }
    machine
        .run("run -n 1e6 --grid 1 --block 1 --kernel simple")
        .exits(4)
        .says("watchdog")
        .says("use a larger grid");
}

#[test]
fn an_integrated_gpus_arrays_and_the_hosts_must_fit_together() {
    for (integrated, code) in [(false, 0), (true, 2)] {
        let machine = Machine::new(
            json!({ "gpus": [{ "memory": 4 << 20, "gb_per_s": 5, "integrated": integrated }] }),
        );
        machine.run("run -n 200000").exits(code);
        machine.run("bench --sizes 100000").exits(code);
    }
}

/// The driver would call all of this GPU's memory free.
#[test]
fn an_integrated_gpu_has_no_more_free_than_the_host_and_no_peak() {
    let machine = Machine::new(json!({ "gpus": [{ "memory": 1u64 << 50, "integrated": true }] }));
    let gpu = &machine.run("devices --json").exits(0).json()["gpus"][0];
    assert!(
        gpu["free_memory_bytes"].as_u64().unwrap() < 1 << 49 && gpu["peak_gb_per_s"].is_null(),
        "{gpu}"
    );
    assert!(machine.run("run -n 1000 --json").exits(0).json()["percent_of_peak"].is_null());
}

#[test]
fn a_check_that_is_killed_leaves_no_worker() {
    let folder = tempfile::tempdir().unwrap();
    let lock = folder.path().join("lock");
    let machine = Machine::new(
        json!({ "fail": [{ "call": "cuModuleLoadDataEx" }], "locks_when_hung": lock }),
    );
    let wait_for_lock = |is_held: bool| {
        let start = Instant::now();
        while File::open(&lock).is_ok_and(|file| file.try_lock().is_err()) != is_held {
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "the lock is never held: {is_held}"
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    let mut check = machine.command("check --timeout 1h").spawn().unwrap();
    wait_for_lock(true);
    check.kill().and_then(|()| check.wait()).unwrap();
    wait_for_lock(false);
}

#[test]
#[cfg(windows)]
fn a_driver_beside_the_program_in_the_current_folder_or_on_the_path_is_not_loaded() {
    let machine = crate::machine::with_gpu();
    let folder = machine.binary().with_file_name("");
    std::fs::remove_file(folder.join("vecadd.exe.manifest")).unwrap();
    let report = crate::command::finish(
        machine.command("devices --json").current_dir(&folder).env("PATH", &folder),
    )
    .json();
    assert!(
        report["error"]["kind"] == "no_driver" || report["gpus"][0]["name"] != "Fake GPU",
        "{report}"
    );
}

#[test]
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn the_toolchain_says_where_it_runs() {
    crate::machine::with_no_gpu().run("toolchain setup").exits(2).says("x86-64 Linux").says("WSL2");
}

/// As Python's `open` holds it. Writing it in place would show that reader half of the new sums.
#[test]
#[cfg(windows)]
fn an_output_that_another_program_has_open_is_left_whole() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ_AND_WRITE: u32 = 3;
    let machine = crate::machine::with_no_gpu();
    let out = machine.prepared().write("out.csv", "old").path("out.csv");
    let reader = File::options().read(true).share_mode(SHARE_READ_AND_WRITE).open(out).unwrap();
    machine.run("add ones.txt ones.txt -o out.csv").exits(4).says("another program has it open");
    assert_eq!(
        (&machine.read("out.csv")[..], machine.path("").read_dir().unwrap().count()),
        ("old", 2)
    );
    drop(reader);
    machine.run("add ones.txt ones.txt -o out.csv").exits(0);
    assert_eq!(machine.read("out.csv"), "2\n2\n");
}
