//! The host's memory.

use std::fs;
use std::path::Path;

/// The bytes that this process can still use: by the machine's state, its container's limit, and `ulimit`.
pub fn available() -> Option<u128> {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let machine = field(Path::new("/proc/meminfo"), "MemAvailable:").map(|kib| kib << 10);
    [machine, cgroup_room(Path::new("/sys/fs/cgroup"), &groups), room_under_ulimit()]
        .into_iter()
        .flatten()
        .min()
}

/// The bytes that can still be mapped, if `ulimit -v` or `ulimit -d` is set. They count every thread's stack.
pub fn room_under_ulimit() -> Option<u128> {
    let room = |(resource, usage)| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the call only writes the struct that it is lent.
        unsafe { libc::getrlimit(resource, &mut limit) };
        let used = || field(Path::new("/proc/self/status"), usage).unwrap_or(0) << 10;
        (limit.rlim_cur != libc::RLIM_INFINITY)
            .then(|| u128::from(limit.rlim_cur).saturating_sub(used()))
    };
    [(libc::RLIMIT_AS, "VmSize:"), (libc::RLIMIT_DATA, "VmData:")]
        .into_iter()
        .filter_map(room)
        .min()
}

/// Faulting in a new array 4 KiB at a time would take longer than the add.
pub fn ask_for_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = memory.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within `memory`, and this advice changes no contents.
        unsafe {
            libc::madvise(memory.as_mut_ptr().byte_add(skipped).cast(), length, libc::MADV_HUGEPAGE)
        };
    }
}

/// The number after `key` at the start of a line. An empty key gives the first line's.
fn field(file: &Path, key: &str) -> Option<u128> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}

/// The least room under the limit of any control group that holds us, in version 1 or 2.
fn cgroup_room(mount: &Path, groups: &str) -> Option<u128> {
    let rooms = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, limit, usage, cache) = match controllers {
            "" => (mount.into(), "memory.max", "memory.current", ""),
            "memory" => {
                (mount.join("memory"), "memory.limit_in_bytes", "memory.usage_in_bytes", "total_")
            }
            _ => return None,
        };
        let room_in = |group: &Path| {
            let folder = root.join(group);
            // Cached files count as usage, but give way.
            let cached = ["inactive_file ", "active_file "].map(|key| {
                field(&folder.join("memory.stat"), &format!("{cache}{key}")).unwrap_or(0)
            });
            let used = field(&folder.join(usage), "")?.saturating_sub(cached.iter().sum());
            Some(field(&folder.join(limit), "")?.saturating_sub(used))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(room_in).min()
    });
    rooms.min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_enclosing_limit_counts_and_cached_files_do_not() {
        let mount = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("job/memory.max", "1000\n"),
            ("job/memory.current", "700\n"),
            ("job/memory.stat", "anon 500\ninactive_file 150\nactive_file 50\n"),
            ("job/step/memory.max", "max\n"),
            ("job/step/memory.current", "10\n"),
            ("memory/memory.limit_in_bytes", "90\n"),
            ("memory/memory.usage_in_bytes", "20\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        assert_eq!(cgroup_room(mount.path(), "0::/job/step\n"), Some(500));
        assert_eq!(cgroup_room(mount.path(), "3:cpu:/job\n4:memory:/docker/abc\n"), Some(70));
        assert_eq!(cgroup_room(mount.path(), "0::/\n"), None);
    }
}
