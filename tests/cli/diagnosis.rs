//! Each way that a runner breaks is named, with its fix, by every command.

use crate::command::{Finished, finish};
use crate::machine::{Machine, with_fault, with_gpu};
use serde_json::{Value, json};
use vecadd_platform::{advice, with_system_log};

/// The commands that launch kernels, on the device `auto`.
const COMMANDS: [&str; 4] = ["run -n 100", "bench --sizes 100", "check", "add ones.txt ones.txt"];

fn failing(call: &str, code: u32) -> Machine {
    Machine::new(json!({ "fail": [{ "call": call, "code": code }] }))
}

fn problem(document: &Value) -> &Value {
    if document["error"].is_null() { &document["gpus"][0]["error"] } else { &document["error"] }
}

#[track_caller]
fn assert_diagnosed(
    run: impl Fn(&str) -> Finished,
    commands: &[&str],
    code: i32,
    kind: &str,
    words: &[&str],
) {
    for command in commands {
        let text =
            words.iter().fold(run(command).exits(code), |finished, word| finished.says(word));
        assert!(!text.stderr.contains("no GPU is used"), "{command} fell back");
        let document = run(&format!("{command} --json")).exits(code).json();
        assert_eq!(problem(&document)["kind"], kind, "{document}");
    }
}

/// A fault that is met on opening the GPU, so by `devices` too.
#[track_caller]
fn assert_unusable(machine: &Machine, kind: &str, words: &[&str]) {
    let commands = [&COMMANDS[..], &["devices"]].concat();
    assert_diagnosed(|command| machine.prepared().run(command), &commands, 3, kind, words);
}

/// As good as no GPU: `auto` takes the CPU and says why, and the rest exit 3.
#[track_caller]
fn assert_absent(machine: &Machine, visible: Option<&str>, kind: &str, words: &[&str]) {
    let run = |command: &str| {
        finish(
            machine
                .prepared()
                .command(command)
                .envs(visible.map(|list| ("CUDA_VISIBLE_DEVICES", list))),
        )
    };
    let commands = COMMANDS.map(|command| format!("{command} --device gpu"));
    let commands: Vec<&str> =
        commands.iter().map(String::as_str).chain(["check", "devices"]).collect();
    assert_diagnosed(run, &commands, 3, kind, words);
    for command in COMMANDS.iter().filter(|&&command| command != "check") {
        run(command).exits(0).says("no GPU is used").says(words[0]);
    }
}

#[test]
#[cfg(unix)]
fn the_stub_library() {
    let words = [
        "libcuda.so.1 is the CUDA toolkit's stub",
        "LD_LIBRARY_PATH",
        "34 (CUDA_ERROR_STUB_LIBRARY)",
    ];
    assert_absent(&Machine::new(json!({ "stub": true })), None, "stub_driver", &words);
}

#[test]
#[cfg(unix)]
fn the_stub_under_its_link_name_is_a_warning_when_it_comes_first() {
    let machine = with_gpu();
    let (stubs, driver) = (machine.path("stubs"), machine.driver().with_file_name(""));
    std::fs::create_dir(&stubs).unwrap();
    machine.write("stubs/libcuda.so", "");
    let run = |command, folders: [_; 2]| {
        let path = std::env::join_paths(folders).unwrap();
        finish(machine.command(command).env("LD_LIBRARY_PATH", path)).exits(0)
    };
    run("devices", [&stubs, &driver]).says("stubs/libcuda.so is the CUDA toolkit's stub");
    let path = std::env::join_paths([&stubs, &driver]).unwrap();
    finish(machine.command("check --strict").env("LD_LIBRARY_PATH", path))
        .exits(1)
        .says("WARNING stub_on_path")
        .says("stubs/libcuda.so is the CUDA toolkit's stub");
    assert_eq!(run("devices --json", [&driver, &stubs]).json()["driver"]["warnings"], json!([]));
}

#[test]
fn visible_devices_empty_or_invalid() {
    assert_absent(&with_gpu(), Some(""), "no_gpu", &["CUDA_VISIBLE_DEVICES is empty", "unset it"]);
    assert_absent(
        &with_gpu(),
        Some("gpu7"),
        "no_gpu",
        &["CUDA_VISIBLE_DEVICES=\"gpu7\" is not a list", "nvidia-smi -L"],
    );
    assert_absent(
        &failing("cuInit", 100),
        None,
        "no_gpu",
        &["the driver found none", advice::DRIVER_FINDS_NO_GPU],
    );
}

#[test]
fn a_library_that_lacks_a_function() {
    let machine = with_gpu();
    let mut library = std::fs::read(machine.driver()).unwrap();
    let name = b"cuMemFreeHost\0";
    // Its last letter, since Windows needs the names to stay in order.
    while let Some(at) = library.windows(name.len()).position(|bytes| bytes == name) {
        library[at + name.len() - 2] = b'x';
    }
    machine.replace_driver(&library);
    assert_unusable(&machine, "broken_driver", &["has no function cuMemFreeHost", "reinstall"]);
}

#[test]
fn a_library_that_is_damaged() {
    let machine = with_gpu();
    machine.replace_driver(b"");
    assert_unusable(&machine, "broken_driver", &["cannot be loaded", "reinstall"]);
}

#[test]
fn a_library_and_a_kernel_module_that_do_not_match() {
    let words = [
        "different versions",
        "reboot",
        "cuInit returned 803 (CUDA_ERROR_SYSTEM_DRIVER_MISMATCH) at host",
    ];
    assert_unusable(&failing("cuInit", 803), "driver_mismatch", &words);
    assert_unusable(&failing("cuInit", 804), "driver_mismatch", &["cuda-compat"]);
}

#[test]
fn a_driver_that_does_not_start() {
    assert_unusable(&failing("cuInit", 999), "broken_driver", &[advice::DRIVER_DOES_NOT_START]);
    assert_unusable(&failing("cuInit", 802), "broken_driver", &["fabricmanager"]);
}

#[test]
fn no_such_device() {
    let machine = Machine::new(json!({ "gpus": [{}, {}] }));
    let commands = [&COMMANDS[..], &["devices"]].concat();
    let run = |command: &str| machine.prepared().run(&format!("{command} --device 2"));
    assert_diagnosed(run, &commands, 3, "no_such_gpu", &["there is no GPU 2", "from 0 to 1"]);
}

#[test]
fn a_driver_too_old() {
    assert_unusable(
        &Machine::new(json!({ "version": 11_040 })),
        "driver_too_old",
        &["supports CUDA 11.4", "520"],
    );
    let machine = Machine::new(json!({ "newest_target": 50 }));
    assert_diagnosed(
        |command| machine.prepared().run(command),
        &COMMANDS,
        3,
        "driver_too_old",
        &["too old for this PTX", "JIT log"],
    );
}

#[test]
fn a_card_too_old() {
    let machine = Machine::new(json!({ "gpus": [{ "capability": 35 }] }));
    let words = ["compute capability 3.5, and the PTX needs 5.2", "JIT log: fatal: SM version"];
    assert_diagnosed(
        |command| machine.prepared().run(command),
        &COMMANDS,
        3,
        "gpu_too_old",
        &words,
    );
}

#[test]
fn a_gpu_that_is_taken() {
    assert_unusable(
        &failing("cuDevicePrimaryCtxRetain", 46),
        "gpu_busy",
        &["exclusive mode", "returned 46"],
    );
    assert_unusable(
        &failing("cuDevicePrimaryCtxRetain", 2),
        "gpu_busy",
        &["too little free memory"],
    );
}

#[test]
fn out_of_memory() {
    let (machine, words) = (failing("cuMemAlloc_v2", 2), ["needed, 1024.0 MiB free", "nvidia-smi"]);
    assert_diagnosed(|command| machine.run(command), &COMMANDS[..2], 2, "out_of_memory", &words);
    assert_diagnosed(|command| machine.run(command), &["check"], 4, "out_of_memory", &words);
}

#[test]
fn faults_during_the_work() {
    for (code, kind, words) in [
        (214, "ecc", ["could not be corrected", "nvidia-smi -q -d ECC"]),
        (700, "kernel_fault", ["a kernel faulted", "compute-sanitizer"]),
        (987, "driver", ["returned 987 (a code with no known name)", with_system_log!("")]),
    ] {
        let machine = with_fault(json!({ "sticky": code }));
        assert_diagnosed(|command| machine.prepared().run(command), &COMMANDS, 4, kind, &words);
        assert_eq!(problem(&machine.run("run -n 9 --json").json())["cuda_code"], code);
    }
}

/// `Machine::run` fails if memory is freed under queued work.
#[test]
fn a_driver_that_refuses_every_wait() {
    let fail = ["cuStreamSynchronize", "cuCtxSynchronize"]
        .map(|call| json!({ "call": call, "code": 900 }));
    let machine = Machine::new(json!({ "fail": fail }));
    assert_diagnosed(
        |command| machine.prepared().run(command),
        &COMMANDS,
        4,
        "driver",
        &["returned 900"],
    );
}

#[test]
fn each_rarer_code_gets_its_own_advice() {
    for (call, code, exit, kind, advice) in [
        ("cuInit", 36, 3, "driver_too_old", "newer NVIDIA driver"),
        ("cuInit", 35, 3, "broken_driver", "could not be started"),
        ("cuDevicePrimaryCtxRetain", 102, 3, "broken_driver", "no licence"),
        ("cuModuleLoadDataEx", 223, 3, "broken_driver", "CUDA_DISABLE_PTX_JIT"),
        ("cuModuleLoadDataEx", 218, 3, "broken_driver", "vecadd's own PTX"),
        ("cuInit", 805, 3, "broken_driver", "nvidia-cuda-mps-control"),
        ("cuDevicePrimaryCtxRetain", 808, 3, "gpu_busy", "no room for another client"),
        ("cuMemAlloc_v2", 810, 4, "driver", "ended this client"),
        ("cuMemAlloc_v2", 226, 4, "driver", "another GPU's memory"),
    ] {
        let machine = failing(call, code);
        assert_diagnosed(
            |command| machine.run(command),
            &["run -n 100", "check"],
            exit,
            kind,
            &[advice],
        );
    }
}
