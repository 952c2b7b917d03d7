//! The binary, on a real GPU.

use crate::command::{Finished, finish, vecadd};
use vecadd_host::element::Dtype;
use vecadd_platform::{advice, library::DRIVER};

crate::tests![
    run_verifies_every_type,
    run_verifies_explicit_launches,
    run_verifies_past_2_to_the_32_elements
];

fn run(arguments: &str) -> Finished {
    finish(&mut vecadd(arguments))
}

fn assert_verified(flags: &str) {
    let report = run(&format!("run --device gpu --json {flags}")).exits(0).json();
    assert!(report["backend"] == "gpu" && report["verified"] == true, "{flags}: {report}");
}

fn run_verifies_every_type() {
    Dtype::ALL.iter().for_each(|dtype| assert_verified(&format!("--dtype {dtype}")));
}

fn run_verifies_explicit_launches() {
    [
        "-n 1e8 --dtype f64",
        "-n 10000001 --in-place",
        "-n 1e8 --dtype f64 --fill 1.23,3.45 --block 128 --grid 800000 --in-place --kernel simple",
        "-n 100 --dtype i32 --fill ramp --grid 1 --block 100",
        "-n 32 --grid 4 --block 8",
        "-n 2^24 --block 4",
        "-n 1e5 --grid 1 --block 1",
        "-n 0",
        "--shape 1000x777 --block 16,16",
        "--shape 1100000x3",
    ]
    .into_iter()
    .for_each(assert_verified);
}

/// Needs 13 GB, on the GPU and in the host.
fn run_verifies_past_2_to_the_32_elements() {
    ["", "--kernel simple"]
        .iter()
        .for_each(|kernel| assert_verified(&format!("-n 2^32+3 --dtype u8 {kernel}")));
}

pub fn with_no_driver_at_all() {
    run("-n 1000").exits(0).says("No GPU was used").says("there is no NVIDIA driver");
    for command in ["run --device gpu", "bench --device gpu", "check", "devices"] {
        run(command)
            .exits(3)
            .says(&format!("{DRIVER} was not found"))
            .says(advice::DRIVER_IS_ABSENT);
    }
    if cfg!(windows) {
        return;
    }

    let toolkit = tempfile::tempdir().unwrap();
    let stubs = toolkit.path().join("stubs");
    std::fs::create_dir(&stubs).unwrap();
    std::fs::write(stubs.join("libcuda.so"), "").unwrap();
    finish(vecadd("check").env("LD_LIBRARY_PATH", stubs))
        .exits(3)
        .says("stubs/libcuda.so is the CUDA toolkit's stub");
}
