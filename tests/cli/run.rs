use crate::command::finish;
use crate::machine::{Machine, with_fault, with_gpu, with_no_gpu};
use serde_json::json;
use vecadd_host::element::Dtype;

#[test]
fn with_no_arguments_it_adds_2_to_the_24_floats_and_shows_each_step() {
    let finished =
        with_gpu().run("").exits(0).says("GPU 0: Fake GPU").says("16,777,216 f32").says("verified");
    [
        "upload",
        "kernel",
        "80% of the 1,000 GB/s peak",
        "download",
        "host to host",
        "plain cust",
        "CPU loop",
    ]
    .into_iter()
    .fold(finished, |finished, text| finished.says(text));
}

#[test]
fn every_type_verifies_with_each_kernel_on_both_backends() {
    for (machine, backend) in [(with_gpu(), "gpu"), (with_no_gpu(), "cpu")] {
        for dtype in Dtype::ALL {
            for flags in
                ["-n 1001", "-n 1001 --kernel simple --in-place --fill ramp", "--shape 13x77"]
            {
                let report =
                    machine.run(&format!("run --json --dtype {dtype} {flags}")).exits(0).json();
                let fields = ["backend", "dtype", "length", "verified", "mismatches"]
                    .map(|name| &report[name]);
                assert_eq!(json!(fields), json!([backend, dtype.name(), 1001, true, 0]));
                assert_eq!(report["kernel_gb_per_s"].is_number(), backend == "gpu");
            }
        }
    }
}

#[test]
fn the_default_block_suits_the_card_and_the_length() {
    for (capability, flags, block) in [
        (90, "-n 4000", 256),
        (90, "-n 60000", 1024),
        (90, "-n 70000", 768),
        (90, "-n 70000 --hold-inputs", 1024),
        (86, "-n 70000", 256),
    ] {
        let machine = Machine::new(json!({ "gpus": [{ "capability": capability }] }));
        assert_eq!(machine.run(&format!("--json {flags}")).exits(0).json()["block"][0], block);
    }
}

#[test]
fn launches_are_as_asked_and_cover_the_data() {
    for machine in [with_gpu(), with_no_gpu()] {
        for (flags, grid, block) in [
            ("-n 0", [1, 1, 1], [256, 1, 1]),
            ("-n 5000 --grid 1 --block 1", [1, 1, 1], [1, 1, 1]),
            ("-n 100 --dtype i32 --fill ramp --grid 1 --block 100", [1, 1, 1], [100, 1, 1]),
            ("-n 32 --grid 4 --block 8", [4, 1, 1], [8, 1, 1]),
            (
                "-n 1e5 --dtype f64 --fill 1.23,-3.45 --block 128 --grid 800 --in-place --kernel simple",
                [800, 1, 1],
                [128, 1, 1],
            ),
            ("--shape 1000x777", [49, 63, 1], [16, 16, 1]),
            ("--shape 140000x2 --block 2,2", [1, 65_535, 1], [2, 2, 1]),
            ("--shape 30x50 --kernel tuned --grid 2,3,4 --block 4,3,2", [2, 3, 4], [4, 3, 2]),
        ] {
            let report = machine.run(&format!("--json {flags}")).exits(0).json();
            assert_eq!(
                json!([report["grid"], report["block"], report["verified"]]),
                json!([grid, block, true])
            );
        }
    }
}

#[test]
fn the_bandwidth_is_three_arrays_over_the_device_time() {
    let report = Machine::new(json!({ "gpus": [{ "gb_per_s": 250.0 }] }))
        .run("-n 1e6 --dtype f64 --json")
        .json();
    for (field, expected) in
        [("kernel_seconds", 96e-6), ("kernel_gb_per_s", 250.0), ("percent_of_peak", 25.0)]
    {
        assert!(
            (report[field].as_f64().unwrap() / expected - 1.0).abs() < 1e-5,
            "{field}: {report}"
        );
    }
}

#[test]
fn a_wrong_a_skipped_and_a_nan_element_each_exit_1() {
    for (fault, flags, line) in [
        ("flip_bit", "--dtype i32", "[0] 2 + 3: expected 5, got 4"),
        ("skip_last", "--dtype i32", "[99] 2 + 3: expected 5, got -6"),
        ("skip_last", "--in-place", "[99] 2.0 + 3.0: expected 5.0, got 2.0"),
        ("nan", "", "[0] 2.0 + 3.0: expected 5.0, got NaN"),
    ] {
        let (machine, command) = (with_fault(json!(fault)), format!("-n 100 --fill 2,3 {flags}"));
        machine.run(&command).exits(1).says("WRONG: 1 of 100").says(line);
        let report = machine.run(&format!("{command} --json")).exits(1).json();
        assert_eq!(json!([report["verified"], report["mismatches"]]), json!([false, 1]));
    }
}

#[test]
fn the_plain_path_runs_beside_an_ordinary_add_of_f32_and_is_verified() {
    for (flags, has_run) in [
        ("-n 1001", true),
        ("-n 0", false),
        ("-n 9 --dtype i32", false),
        ("-n 9 --in-place", false),
        ("-n 9 --block 3", false),
    ] {
        let report = with_gpu().run(&format!("--json {flags}")).exits(0).json();
        assert_eq!(report["plain_seconds"].is_number(), has_run, "{flags}");
    }
    let gpu = json!({ "fault": "skip_last", "faulty_kernel": "plain_add", "memory": 8 << 20 });
    let machine = Machine::new(json!({ "gpus": [gpu] }));
    machine.run("-n 1001").exits(1).says("WRONG: 1 of 1,001").says("in plain cust").says("[1000]");
    let report = machine.run("bench --sizes 1001 --json").exits(1).json();
    let wrong = report["rows"].as_array().unwrap().iter().filter(|row| row["mismatches"] != 0);
    assert!(wrong.map(|row| &row["contender"]).eq(["copy_add_copy"]));
}

#[test]
fn the_sums_of_a_few_elements_are_shown() {
    for machine in [with_gpu(), with_no_gpu()] {
        machine
            .run("-n 3 --fill ramp")
            .exits(0)
            .says("0.0 + 1.0 = 1.0\n1.0 + 3.0 = 4.0\n2.0 + 5.0 = 7.0\n");
        machine.run("-n 16 --fill 2,3 --dtype u8 --in-place").exits(0).says("2 + 3 = 5");
        assert!(!machine.run("-n 17").exits(0).stdout.contains(" = "));
    }
}

#[test]
fn with_no_gpu_it_says_so_first_and_shows_no_gpu_figure() {
    let finished = with_no_gpu().run("-n 10").exits(0);
    assert!(finished.stderr.starts_with("note: no GPU is used, because no GPU is visible"));
    assert!(finished.stdout.starts_with("No GPU was used") && !finished.stdout.contains("upload"));
}

#[test]
fn a_required_gpu_that_is_missing_exits_3() {
    let machine = with_no_gpu();
    machine.write("any.ptx", "");
    for flags in ["--device gpu", "--device 0", "--ptx any.ptx"] {
        assert_eq!(
            machine.run(&format!("-n 1 --json {flags}")).exits(3).json()["error"]["kind"],
            "no_gpu"
        );
    }
    finish(machine.command("-n 1").env("VECADD_DEVICE", "gpu")).exits(3);
}

#[test]
fn the_device_flag_chooses() {
    let machine = Machine::new(json!({ "gpus": [{}, { "name": "Second" }] }));
    assert_eq!(machine.run("-n 9 --json --device 1").json()["gpu"]["name"], "Second");
    assert_eq!(machine.run("--device cpu --json run -n 9").json()["backend"], "cpu");
}

#[test]
fn bad_input_exits_2_with_the_value_and_the_limit() {
    for machine in [with_gpu(), with_no_gpu()] {
        for (flags, message) in [
            ("--block 1280", "a block of 1280 threads is too large for CUDA, which allows 1024"),
            ("--block 64,32", "a block of 2048 threads"),
            ("--block 1,1,65", "a block z of 65 is too large for CUDA, which allows 64"),
            ("--block 0", "the block's x is 0"),
            ("--grid 4,0", "the grid's y is 0"),
            (
                "--grid 2^31",
                "a grid x of 2147483648 is too large for CUDA, which allows 2147483647",
            ),
            ("--grid 1,65536", "a grid y of 65536"),
            ("--grid 1,1,65536", "a grid z of 65536"),
            ("--grid 2^40", "a grid is at most 2147483647,65535,65535"),
            ("--grid 2^31-1,65535,65535 --block 2", "over the limit of 2^63"),
            ("-n 2^64", "overflows"),
            ("-n 2^63 --dtype f64", "cannot fit: it needs 192 EiB of host memory"),
            ("-n 1e14", "cannot fit"),
            ("-n -5", "write a whole number"),
            ("--shape 2^40x2^40", "overflows"),
            ("--shape 0x5", "at least 1"),
            ("--shape 2x2 -n 4", "cannot be used with"),
            ("--dtype f8", "the types are f16, bf16"),
            ("--fill 1.5,2 --dtype i32", "\"1.5\" is not a number that i32 can hold"),
            ("--fill 256,1 --dtype u8", "\"256\" is not a number that u8 can hold"),
            ("--fill 1e5,1 --dtype f16", "f16 can hold"),
            ("--fill 1e9,1 --in-place", "a skipped add would pass"),
            ("--device all", "only for check and devices"),
            ("--device tpu", "give auto, gpu, cpu"),
            ("--ptx missing.ptx", "cannot read missing.ptx"),
            ("-n 5 run", "cannot come before the command"),
        ] {
            machine.run(flags).exits(2).says(message);
            let document = machine.run(&format!("--json {flags}")).exits(2).json();
            assert!(document["error"]["message"].as_str().unwrap().contains(message), "{document}");
        }
    }
}

#[test]
fn a_length_that_the_gpu_cannot_hold_is_refused() {
    let machine = Machine::new(json!({ "gpus": [{ "memory": 4 << 20 }] }));
    machine
        .run("-n 2^20")
        .exits(2)
        .says("needs 12.8 MiB of memory on GPU 0 (Fake GPU), and 4.00 MiB is free");
}

#[test]
fn other_ptx_is_loaded_or_refused_with_the_reason() {
    let machine = with_gpu();
    machine.write("ours.ptx", include_str!("../../ptx/add.ptx")).write("junk.ptx", "hello");
    machine.write("bare.ptx", ".target sm_52").write("zero.ptx", "a\0b");
    machine.run("-n 9 --ptx ours.ptx").exits(0);
    machine.run("-n 9 --ptx junk.ptx").exits(2).says("does not compile").says("JIT log: fatal");
    machine.run("-n 9 --ptx bare.ptx").exits(2).says("no kernel tuned_f32");
    machine.run("-n 9 --ptx zero.ptx").exits(2).says("NUL byte");
}

#[test]
fn a_closed_pipe_is_no_failure_and_a_full_disk_is() {
    let machine = with_gpu();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(finish(machine.command("-n 9").stdout(writer)).exits(0).stderr, "");
    if cfg!(unix) {
        let full = std::fs::File::create("/dev/full").unwrap();
        finish(machine.command("-n 9").stdout(full)).exits(4).says("No space left");
    }
}
