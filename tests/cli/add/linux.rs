//! Modes, links, signals and limits, as Linux has them.

use super::output::{assert_untouched, files, with_old_output};
use crate::command::finish;
use crate::machine::{Machine, with_no_gpu};
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};

#[test]
fn the_output_may_be_an_input_and_keeps_its_mode_and_its_link() {
    let machine = with_no_gpu();
    machine.write("a.csv", "1,2\n3,4\n");
    fs::set_permissions(machine.path("a.csv"), Permissions::from_mode(0o600)).unwrap();
    symlink("a.csv", machine.path("link.tsv")).unwrap();
    machine.run("add a.csv a.csv -o link.tsv").exits(0);
    assert_eq!(machine.read("a.csv"), "2\t4\n6\t8\n");
    assert_eq!(fs::metadata(machine.path("a.csv")).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(files(&machine), ["a.csv", "link.tsv"]);
}

#[test]
fn a_disk_that_fills_midway_leaves_the_old_output() {
    let machine = with_old_output();
    let mut command = machine.command("add a.bin a.bin --raw-dtype u32 -o out.csv");
    let limit = libc::rlimit { rlim_cur: 1 << 20, rlim_max: 1 << 20 };
    // SAFETY: `setrlimit` is safe to call between fork and exec.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(libc::RLIMIT_FSIZE, &limit) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        })
    };
    finish(&mut command).exits(4).says("writing out.csv");
    assert_untouched(&machine);
    machine.run("add a.bin a.bin --raw-dtype u32 -o /dev/full").exits(4).says("No space left");
}

/// Sends `signal`, set to `action`, to an add that waits on its input with the temporary open.
fn signalled(machine: &Machine, signal: i32, action: libc::sighandler_t) -> Child {
    let mut command = machine.command("add - ones.txt -o out.csv");
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, action);
            Ok(())
        })
    };
    let before = files(machine).len();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    while files(machine).len() == before {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    // SAFETY: this is our own child, which has not been waited for.
    unsafe { libc::kill(child.id() as i32, signal) };
    child
}

#[test]
fn a_signal_leaves_the_old_output() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let machine = with_old_output();
        let mut child = signalled(&machine, signal, libc::SIG_DFL);
        let _kept_open = child.stdin.take();
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_untouched(&machine);
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let machine = with_old_output();
    let mut child = signalled(machine.prepared(), libc::SIGINT, libc::SIG_IGN);
    child.stdin.take().unwrap().write_all(b"1\n2\n").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(machine.read("out.csv"), "2\n3\n");
}

#[test]
fn standard_output_by_its_path_still_gets_one_document() {
    let machine = with_old_output();
    let report = machine.prepared().run("add ones.txt ones.txt -o /dev/stdout --json").json();
    assert_eq!(report["values"], serde_json::json!([2, 2]));
}

#[test]
#[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
fn memory_does_not_grow_with_the_files() {
    let machine = with_no_gpu();
    File::create(machine.path("a.bin")).unwrap().set_len(2 << 30).unwrap();
    symlink("/dev/null", machine.path("out.npy")).unwrap();
    let mut command = machine.command("add a.bin a.bin --raw-dtype f64 -o out.npy");
    let child = command.stderr(Stdio::null()).spawn().unwrap();
    // SAFETY: zeros are a valid `rusage`, and this is our own child.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (-1, std::mem::zeroed());
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        (status, usage)
    };
    assert!(status == 0 && usage.ru_maxrss < 512 << 10, "{status}, {} KiB", usage.ru_maxrss);
}
