//! Numbers with their units, as reports print them.

/// The bandwidth of an add: two arrays read and one written, in 10^9 bytes a second.
pub fn add_gb_per_s(array_bytes: usize, seconds: f64) -> f64 {
    gb_per_s(3 * array_bytes, seconds)
}

pub fn gb_per_s(bytes: usize, seconds: f64) -> f64 {
    if seconds > 0.0 { bytes as f64 / seconds / 1e9 } else { 0.0 }
}

/// At least three significant digits, with thousands separated.
pub fn rounded(value: f64) -> String {
    match value.abs() {
        99.95.. => grouped(value.round() as u128),
        9.995.. => format!("{value:.1}"),
        0.9995.. | 0.0 => format!("{value:.2}"),
        small => format!("{value:.*}", (2.0 - small.log10().floor()).min(9.0) as usize),
    }
}

pub fn grouped(count: u128) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A large power of two as one, and any other length in full.
pub fn length(len: usize) -> String {
    if len >= 1024 && len.is_power_of_two() {
        format!("2^{}", len.ilog2())
    } else {
        grouped(len as u128)
    }
}

pub fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) =
        units.into_iter().find(|(scale, _)| seconds >= *scale).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", rounded(seconds / scale))
}

/// A speed over another's, as "3.00× faster" or "2.00× slower".
pub fn times_faster(ratio: f64) -> String {
    match ratio {
        1.0.. => format!("{}× faster", rounded(ratio)),
        _ => format!("{}× slower", rounded(1.0 / ratio)),
    }
}

pub fn bytes(count: u128) -> String {
    let units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    match (count.max(1).ilog2() / 10).min(6) {
        0 => format!("{count} B"),
        place => format!(
            "{} {}",
            rounded(count as f64 / 1024f64.powi(place as i32)),
            units[place as usize]
        ),
    }
}

/// `[16, 16, 1]` as `16×16`.
pub fn dimensions(sizes: [u32; 3]) -> String {
    let used = sizes.iter().rposition(|&size| size != 1).map_or(1, |last| last + 1);
    sizes.map(|size| size.to_string())[..used].join("×")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_three_digits_and_a_fitting_unit() {
        assert_eq!(
            [4430.6, 99.99, 12.34, 1.0, 0.01234].map(rounded),
            ["4,431", "100", "12.3", "1.00", "0.0123"]
        );
        assert_eq!(
            [2.5, 0.0456, 7.3e-4, 5e-8].map(time),
            ["2.50 s", "45.6 ms", "730 µs", "50.0 ns"]
        );
        assert_eq!([0, 1536, 3 << 30].map(bytes), ["0 B", "1.50 KiB", "3.00 GiB"]);
        assert_eq!([[1, 1, 1], [16, 16, 1], [1, 1, 4]].map(dimensions), ["1", "16×16", "1×1×4"]);
        assert_eq!([412.3, 0.5].map(times_faster), ["412× faster", "2.00× slower"]);
        assert_eq!(add_gb_per_s(1_000_000_000, 0.5), 6.0);
    }
}
