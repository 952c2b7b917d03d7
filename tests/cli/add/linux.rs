//! Modes, links, signals and limits, as Linux has them.

use super::output::{assert_untouched, files, with_old_output};
use crate::command::finish;
use crate::machine::{Machine, with_no_gpu};
use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

fn limit(command: &mut Command, resource: libc::__rlimit_resource_t, value: u64) -> &mut Command {
    let limit = libc::rlimit { rlim_cur: value, rlim_max: value };
    // SAFETY: `setrlimit` is safe to call between fork and exec.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(resource, &limit) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        })
    }
}

#[test]
fn the_output_may_be_an_input_and_keeps_its_mode_and_its_link() {
    let machine = with_no_gpu();
    machine.write("a.csv", "2;1\n3;4\n");
    fs::set_permissions(machine.path("a.csv"), Permissions::from_mode(0o600)).unwrap();
    symlink("a.csv", machine.path("link.tsv")).unwrap();
    machine.run("add a.csv a.csv -o link.tsv").exits(0);
    assert_eq!(machine.read("a.csv"), "4\t2\n6\t8\n");
    assert_eq!(fs::metadata(machine.path("a.csv")).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(files(&machine), ["a.csv", "link.tsv"]);
}

#[test]
fn a_disk_that_fills_midway_leaves_the_old_output() {
    let machine = with_old_output();
    let mut command = machine.command("add a.bin a.bin --raw-dtype u32 -o out.csv");
    limit(&mut command, libc::RLIMIT_FSIZE, 1 << 20);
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
    limit(&mut command, libc::RLIMIT_CORE, 0);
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
    use libc::*;
    for signal in [
        SIGINT,
        SIGTERM,
        SIGHUP,
        SIGQUIT,
        SIGUSR1,
        SIGUSR2,
        SIGALRM,
        SIGXCPU,
        SIGABRT,
        SIGSEGV,
        SIGBUS,
        SIGSYS,
        SIGRTMIN() + 3,
    ] {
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
    symlink("/dev/stdout", machine.prepared().path("link.csv")).unwrap();
    for name in ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/dev/../dev/stdout", "link.csv"] {
        let report = machine.run(&format!("add ones.txt ones.txt -o {name} --json")).json();
        assert_eq!(report["values"], serde_json::json!([2, 2]));
    }
}

/// The most memory that a command held, in bytes.
#[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
fn peak_memory(machine: &Machine, arguments: &str) -> usize {
    let child =
        machine.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    // SAFETY: zeros are a valid `rusage`, and this is our own child.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (-1, std::mem::zeroed());
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        (status, usage)
    };
    assert_eq!(status, 0, "{arguments}");
    (usage.ru_maxrss as usize) << 10
}

#[test]
fn memory_does_not_grow_with_the_files() {
    let machine = with_no_gpu();
    File::create(machine.path("a.bin")).unwrap().set_len(512 << 20).unwrap();
    symlink("/dev/null", machine.path("out.npy")).unwrap();
    assert!(peak_memory(&machine, "add a.bin a.bin --raw-dtype f64 -o out.npy") < 256 << 20);
}

/// A child's peak counts this process's too, so each is held against that of a command that does nothing.
#[test]
fn text_takes_at_most_twelve_times_its_size() {
    const BYTES: usize = 4 << 20;
    let machine = with_no_gpu();
    for (start, cell) in [("", "\"1\","), ("2j,", "1,"), ("2j\n", "1\n\n"), ("", "-0\n")] {
        machine.write("a.csv", start.to_string() + &cell.repeat(BYTES / cell.len()));
        let peak = peak_memory(&machine, "add a.csv a.csv -o out.npy");
        let base = peak_memory(&machine, "--version") + (16 << 20);
        assert!(peak < base + 2 * 12 * BYTES, "{cell:?}: {peak} with a base of {base}");
    }
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "qemu itself does not start under these limits")]
fn under_any_limit_it_finishes_or_gives_an_error_and_leaves_nothing() {
    let machine = with_old_output();
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, "1\n".repeat(2_000_000)).unwrap();
    let mebibytes = [24, 28, 32, 40, 48, 56, 64, 80, 100, 200].map(|count| count << 20);
    let memory = [libc::RLIMIT_AS, libc::RLIMIT_DATA]
        .into_iter()
        .flat_map(|kind| mebibytes.map(|value| (kind, value)));
    let mut codes = BTreeSet::new();
    for (resource, value) in
        memory.chain([(libc::RLIMIT_FSIZE, 0), (libc::RLIMIT_NPROC, 1), (libc::RLIMIT_NOFILE, 5)])
    {
        let mut command = machine.command("add --json --device cpu -o out.csv");
        let finished = finish(limit(
            command.args([input.path(); 2]).env("RAYON_NUM_THREADS", "99999999"),
            resource,
            value,
        ));
        let report = finished.json();
        match finished.code {
            Some(0) => assert_eq!(machine.read("out.csv").len(), 4_000_000),
            code => assert!(
                report["error"]["exit_code"] == code.unwrap() && machine.read("out.csv") == "old"
            ),
        }
        assert_untouched(machine.write("out.csv", "old"));
        codes.insert(finished.code.unwrap());
    }
    assert_eq!(codes, BTreeSet::from([0, 2, 4]));
}

#[test]
fn a_replaced_output_keeps_its_extended_attributes() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (machine, out) = (with_no_gpu(), folder.path().join("out.csv"));
    fs::write(&out, "old").and_then(|()| xattr::set(&out, "user.origin", b"lab")).unwrap();
    finish(machine.prepared().command("add ones.txt ones.txt -o").arg(&out)).exits(0);
    assert_eq!(
        (fs::read(&out).unwrap(), xattr::get(&out, "user.origin").unwrap()),
        (b"2\n2\n".into(), Some(b"lab".into()))
    );
}

/// The command runs as a user who is in the group 7001, and not in 7002.
#[test]
#[ignore = "it needs root; .ci/run includes it where it is root"]
fn as_root_a_replaced_output_keeps_its_group() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::copy(crate::command::binary(), at("vecadd"))
        .and_then(|_| fs::write(at("a.txt"), "1\n"))
        .unwrap();
    fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
    for group in [7001, 7002] {
        fs::write(at("out.csv"), "older")
            .and_then(|()| chown(at("out.csv"), Some(0), Some(group)))
            .unwrap();
        fs::set_permissions(at("out.csv"), Permissions::from_mode(0o666)).unwrap();
        let arguments = "--reuid 7000 --regid 7000 --groups 7001 ./vecadd add a.txt a.txt -o out.csv --device cpu";
        finish(Command::new("setpriv").args(arguments.split(' ')).current_dir(&folder)).exits(0);
        assert_eq!(
            (fs::metadata(at("out.csv")).unwrap().gid(), fs::read(at("out.csv")).unwrap()),
            (group, b"2\n".into())
        );
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    }
}

#[test]
#[ignore = "it needs leave to mount; .ci/run includes it where there is that"]
fn an_output_that_is_mounted_by_itself_is_written_only_when_whole() {
    let machine = with_no_gpu();
    machine.prepared().write("bad.txt", "1\nx\n").write("inside.csv", "");
    for (input, code, expected) in
        [("bad.txt", 2, "a longer, older result"), ("ones.txt", 0, "2\n2\n")]
    {
        machine.write("out.csv", "a longer, older result");
        let script = format!(
            "mount --bind out.csv inside.csv && exec \"$0\" add ones.txt {input} -o inside.csv --device cpu"
        );
        let mut isolated = Command::new("unshare");
        isolated.args(["--map-root-user", "--mount", "sh", "-c", &script]).arg(machine.binary());
        finish(isolated.current_dir(machine.path(""))).exits(code);
        assert_eq!((&machine.read("out.csv")[..], files(&machine).len()), (expected, 4));
    }
}
