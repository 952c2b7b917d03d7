//! What job runners and containers do to a process on Linux.

use super::findings::{alarms, busy_machine, junit_totals};
use crate::command::finish;
use crate::machine::with_no_gpu;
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
    let (check, mut isolated) = (machine.command(""), Command::new("unshare"));
    isolated.args(["--map-root-user", "--mount", "sh", "-c", script]).arg(check.get_program());
    isolated
        .envs(check.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .env("TMPDIR", "none");
    finish(isolated.current_dir(machine.path(""))).exits(3);
    assert_eq!(junit_totals(&machine), [1, 0, 1]);
    assert!(
        !machine.read("out.prom").contains("old")
            && machine.read("out.prom").contains("vecadd_check_exit_code 3")
    );
    assert_eq!(std::fs::read_dir(machine.path("")).unwrap().count(), 4);
}
