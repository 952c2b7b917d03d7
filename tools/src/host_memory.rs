//! Refuses work that cannot fit in memory. Linux would grant the allocation, and kill us later.

use crate::problem::bad_input;
use crate::units;
use anyhow::Result;
use std::fs;
use std::path::Path;

/// The bytes that this process can still use, by the machine's state and its container's limit.
pub fn available() -> u128 {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let machine = field(Path::new("/proc/meminfo"), "MemAvailable:").map(|kib| kib << 10);
    let limits = [machine, cgroup_room(Path::new("/sys/fs/cgroup"), &groups)];
    limits.into_iter().flatten().min().unwrap_or(isize::MAX as u128)
}

pub fn require(bytes: u128, what: &str) -> Result<()> {
    require_within(bytes, available(), what, "host memory")
}

pub fn require_within(needed: u128, available: u128, what: &str, memory: &str) -> Result<()> {
    if needed <= available {
        return Ok(());
    }
    let (needed, available) = (units::bytes(needed), units::bytes(available));
    Err(bad_input!(
        "{what} cannot fit: it needs {needed} of {memory}, and {available} is free\n  use less data, or free some memory"
    ))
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
