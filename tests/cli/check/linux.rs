//! What job runners and containers do to a process on Linux.

use super::findings::{alarms, busy_machine, junit_totals};
use crate::command::{Finished, finish};
use crate::machine::{Machine, with_no_gpu};
use serde_json::json;
use std::os::unix::process::CommandExt;
use std::process::Command;

#[test]
fn it_works_with_the_child_signal_ignored() {
    let machine = busy_machine(json!({}));
    let mut check = machine.command("check --json --timeout 5s");
    let ignore = || {
        // SAFETY: it installs no handler, and may be called between fork and exec.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
        Ok(())
    };
    // SAFETY: `ignore` does nothing that is unsafe between fork and exec.
    let report = finish(unsafe { check.pre_exec(ignore) }).exits(3).json();
    assert_eq!(
        [alarms(&report), alarms(&report["gpus"][0])],
        [json!([]), json!([["gpu_busy", "fail", "retry"]])]
    );
}

/// The second file's folder is read-only, and there is no temporary folder.
#[test]
#[ignore = "it needs leave to mount; .ci/run includes it where there is that"]
fn a_report_file_that_is_mounted_by_itself_is_written() {
    let machine = with_no_gpu();
    std::fs::create_dir(machine.path("locked")).unwrap();
    let long = "old ".repeat(10_000);
    machine
        .write("out.xml", &long)
        .write("out.prom", &long)
        .write("inside.xml", "")
        .write("locked/inside.prom", "");
    let script = "mount --bind out.xml inside.xml && mount --bind -o ro locked locked && mount --bind out.prom locked/inside.prom \
                  && exec \"$0\" check --junit inside.xml --prometheus locked/inside.prom";
    in_shell(&machine, Command::new("unshare").args(["--map-root-user", "--mount"]), script)
        .exits(3);
    assert_eq!(junit_totals(&machine), [1, 0, 1]);
    assert!(
        !machine.read("out.prom").contains("old")
            && machine.read("out.prom").contains("inside.prom\"} 3")
    );
    assert_eq!(std::fs::read_dir(machine.path("")).unwrap().count(), 4);
}

#[test]
fn where_no_byte_can_be_written_no_green_file_is_left() {
    let machine = with_no_gpu();
    let names = ["out.xml", "out.prom", "out.json"];
    names.iter().for_each(|name| _ = machine.write(name, "green"));
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" check --junit out.xml --prometheus out.prom --json-file out.json";
    in_shell(&machine, &mut Command::new("env"), script).exits(4);
    assert_eq!(names.map(|name| machine.read(name)), [""; 3]);
}

#[test]
#[ignore = "it needs leave to mount; .ci/run includes it where there is that"]
fn on_a_mounted_disk_that_is_full_the_old_report_makes_room_for_a_red_one() {
    let machine = with_no_gpu();
    let script = "mount -t tmpfs -o size=8k full \"$PWD\" && cd \"$PWD\" && echo green | tee out.xml >out.prom \
                  && \"$0\" check --junit out.xml --prometheus out.prom; code=$?; cat out.*; exit $code";
    in_shell(&machine, Command::new("unshare").args(["--map-root-user", "--mount"]), script)
        .exits(4)
        .says("errors=\"1\"")
        .says("out.prom\"} 4");
}

/// `$0` is the binary.
fn in_shell(machine: &Machine, outer: &mut Command, script: &str) -> Finished {
    let check = machine.command("");
    outer.args(["sh", "-c", script]).arg(check.get_program());
    outer.envs(check.get_envs().filter_map(|(name, value)| Some((name, value?))));
    finish(outer.env("TMPDIR", "none").current_dir(machine.path("")))
}
