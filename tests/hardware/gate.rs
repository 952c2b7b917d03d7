//! `vecadd check` on a real GPU: green when all is well, and red for each planted fault.

use crate::PORTABLE_PTX;
use crate::command::{Finished, finish, vecadd};

crate::tests![
    passes_with_either_build,
    soaks_without_errors,
    fails_an_impossible_floor,
    fails_with_the_gpus_hidden,
    catches_a_subtraction,
    catches_flushed_subnormals,
    catches_a_skipped_tail,
    catches_a_write_past_the_end,
];

fn check_with(ptx: &str) -> Finished {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, ptx).unwrap();
    finish(vecadd("check --device 0 --ptx").arg(file.path()))
}

/// Our PTX with an instruction after the one that loads the output's length in the tuned
/// `f32` add. `LEN` in it stands for the length's register.
fn with_length_changed(instruction: &str) -> String {
    let load =
        PORTABLE_PTX.lines().find(|line| line.ends_with("[tuned_f32_add_param_2+8];")).unwrap();
    let register = load.split_whitespace().nth(1).unwrap().trim_end_matches(',');
    PORTABLE_PTX.replace(load, &format!("{load}\n{}", instruction.replace("LEN", register)))
}

fn passes_with_either_build() {
    finish(&mut vecadd("check")).exits(0).says("PASSED");
    check_with(PORTABLE_PTX).exits(0);
}

fn soaks_without_errors() {
    finish(&mut vecadd("check --device 0 --for 1s")).exits(0).says("0 errors");
}

fn fails_an_impossible_floor() {
    finish(&mut vecadd("check --min-bandwidth 150%")).exits(1).says("is below the floor");
}

fn fails_with_the_gpus_hidden() {
    finish(vecadd("check").env("CUDA_VISIBLE_DEVICES", ""))
        .exits(3)
        .says("CUDA_VISIBLE_DEVICES is empty");
    finish(vecadd("check").env("CUDA_VISIBLE_DEVICES", "99"))
        .exits(3)
        .says("is not a list of this machine's GPUs");
}

fn catches_a_subtraction() {
    check_with(&PORTABLE_PTX.replace("add.rn.f64", "sub.rn.f64"))
        .exits(1)
        .says("FAILED tuned f64: lengths");
}

fn catches_flushed_subnormals() {
    check_with(&PORTABLE_PTX.replace("add.rn.f32", "add.rn.ftz.f32"))
        .exits(1)
        .says("FAILED tuned f32: special values");
}

fn catches_a_skipped_tail() {
    check_with(&with_length_changed("and.b64 LEN, LEN, -4;"))
        .exits(1)
        .says("FAILED tuned f32: lengths");
}

fn catches_a_write_past_the_end() {
    check_with(&with_length_changed("add.s64 LEN, LEN, 1;"))
        .exits(1)
        .says("a write outside the output");
}
