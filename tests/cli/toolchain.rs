//! What `vecadd toolchain` refuses. scripts/test-toolchain packs a real one, and sets up from it.

use crate::command::{Finished, finish};
use crate::machine::{Machine, with_no_gpu};
use std::process::Command;

/// That of a file with nothing in it.
const EMPTY_SHA256: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

fn toolchain(machine: &Machine, arguments: &str) -> Finished {
    finish(machine.command(&format!("toolchain {arguments}")).env("VECADD_TOOLCHAIN_DIR", "prefix"))
}

#[test]
fn a_wrong_archive_is_refused_and_nothing_is_installed() {
    let machine = with_no_gpu();
    machine.write("empty", "").write("version", "older\n");
    finish(
        Command::new("tar").args(["czf", "old.tar.gz", "version"]).current_dir(machine.path("")),
    )
    .exits(0);
    let sum = finish(Command::new("sha256sum").arg(machine.path("old.tar.gz"))).stdout;
    let address = format!("file://{}", machine.path("old.tar.gz").display());
    for (archive, checksum, message) in [
        ("missing", EMPTY_SHA256, "not a file that can be read"),
        ("old.tar.gz", EMPTY_SHA256, "the archive's SHA-256 is"),
        ("empty", EMPTY_SHA256, "not an archive of the kernel toolchain"),
        (&address, &sum[..64], "for another version of vecadd"),
    ] {
        let refusal =
            toolchain(&machine, &format!("setup --json --from {archive} --sha256 {checksum}"));
        assert!(refusal.exits(2).json()["error"]["message"].as_str().unwrap().contains(message));
    }
    toolchain(&machine, "setup --from old.tar.gz").exits(2).says("--sha256");
    toolchain(&machine, "pack new.tar.gz").exits(2).says("vecadd toolchain setup");
    assert!(
        ["prefix/version", "prefix/download", "new.tar.gz"]
            .iter()
            .all(|file| !machine.path(file).exists())
    );
}

#[test]
fn a_folder_with_other_files_is_left_alone() {
    let machine = with_no_gpu();
    std::fs::create_dir_all(machine.path("prefix/rust")).unwrap();
    toolchain(&machine, "setup").exits(2).says("has other files in it");
    assert_eq!(std::fs::read_dir(machine.path("prefix")).unwrap().count(), 1);
}
