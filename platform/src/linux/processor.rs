//! The CPU.

/// Its model's name, if the system knows it.
pub fn name() -> Option<String> {
    name_in(&std::fs::read_to_string("/proc/cpuinfo").ok()?)
}

/// The bytes in its largest cache.
pub fn largest_cache() -> Option<usize> {
    let size = |level: usize| {
        let text = std::fs::read_to_string(format!(
            "/sys/devices/system/cpu/cpu0/cache/index{level}/size"
        ))
        .ok()?;
        Some(text.trim().strip_suffix('K')?.parse::<usize>().ok()? << 10)
    };
    (0..5).filter_map(size).max()
}

fn name_in(cpuinfo: &str) -> Option<String> {
    let field =
        |key| cpuinfo.lines().find_map(|line| Some(line.strip_prefix(key)?.split_once(": ")?.1));
    // An Arm core has no name here, only the numbers of its maker and its model.
    let by_numbers =
        || Some(format!("Arm core {} of maker {}", field("CPU part")?, field("CPU implementer")?));
    field("model name").map(String::from).or_else(by_numbers)
}

#[cfg(test)]
mod tests {
    use super::name_in;

    #[test]
    fn a_core_with_no_name_is_known_by_its_numbers() {
        assert_eq!(name_in("model\t\t: 85\nmodel name\t: Xeon\n").unwrap(), "Xeon");
        let grace = "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd4f\n";
        assert_eq!(name_in(grace).unwrap(), "Arm core 0xd4f of maker 0x41");
    }
}
