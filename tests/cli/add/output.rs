//! The output appears whole or not at all.

use super::ramp;
use crate::machine::{Machine, with_no_gpu};
use std::fs;
use std::io::Read;
use std::process::Stdio;

pub fn files(machine: &Machine) -> Vec<String> {
    let entries = fs::read_dir(machine.path("")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub fn with_old_output() -> Machine {
    let machine = with_no_gpu();
    machine.write("a.bin", ramp(1 << 20)).write("out.csv", "old");
    machine
}

#[track_caller]
pub fn assert_untouched(machine: &Machine) {
    assert_eq!(files(machine), ["a.bin", "out.csv"]);
    assert_eq!(machine.read("out.csv"), "old");
}

#[test]
fn bad_input_leaves_the_old_output() {
    let machine = with_old_output();
    machine.run("add a.bin missing.npy --raw-dtype u32 -o out.csv").exits(2);
    machine
        .run("add a.bin a.bin --raw-dtype u32 -o out.xlsx")
        .exits(2)
        .says("end its name in .npy");
    machine
        .run("add a.bin a.bin --raw-dtype u32 -o no/out.csv")
        .exits(2)
        .says("cannot write no/out.csv");
    assert_untouched(&machine);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let machine = with_old_output();
    for flags in ["", "--json", "--verify", if cfg!(unix) { "-o /dev/stdout" } else { "-o -" }] {
        let mut command =
            machine.command(&format!("add a.bin a.bin --raw-dtype u32 --device cpu {flags}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()), "{flags}");
    }
}

#[test]
fn a_binary_input_may_be_the_output() {
    let machine = with_old_output();
    machine.run("add a.bin a.bin --raw-dtype u32 -o a.bin").exits(0);
    assert_eq!(
        fs::read(machine.path("a.bin")).unwrap()[..12],
        [0, 0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 0]
    );
    assert_untouched(&machine);
}

#[test]
fn the_file_that_standard_output_goes_to_gets_the_sums_and_nothing_else() {
    let machine = with_no_gpu();
    let out = fs::File::create(machine.prepared().path("out.csv")).unwrap();
    crate::command::finish(machine.command("add ones.txt ones.txt -o out.csv").stdout(out))
        .exits(0)
        .says("added 2");
    assert_eq!(machine.read("out.csv"), "2\n2\n");
    machine
        .run(if cfg!(unix) {
            "add ones.txt ones.txt -o /dev/null"
        } else {
            "add ones.txt ones.txt -o NUL"
        })
        .exits(0);
    assert_eq!(files(&machine), ["ones.txt", "out.csv"]);
}
