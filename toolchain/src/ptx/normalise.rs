//! Makes the same source give the same PTX, in whichever folder it was built.

/// What comes before a hash in one of Rust's symbol names, its digits, and what comes after it.
const HASHES: [(&str, usize, &str); 2] = [("17h", 16, "E"), ("anon_$_", 32, "")];

/// The hashes depend on the build's path, so each becomes a serial number.
pub fn normalise(raw: &str) -> String {
    let mut ptx = raw.trim_end_matches(['\0', '\n']).to_owned() + "\n";
    let mut places: Vec<_> = (HASHES.iter())
        .flat_map(|&(before, digits, after)| {
            raw.match_indices(before).filter_map(move |(at, _)| {
                let place = at + before.len()..at + before.len() + digits;
                let is_hash = raw.get(place.clone())?.bytes().all(|byte| byte.is_ascii_hexdigit());
                (is_hash && raw[place.end..].starts_with(after)).then_some(place)
            })
        })
        .collect();
    places.sort_by_key(|place| place.start);
    let mut serials = std::collections::HashMap::new();
    for place in places {
        let (next, digits) = (serials.len(), place.len());
        let serial = *serials.entry(&raw[place.clone()]).or_insert(next);
        ptx.replace_range(place, &format!("{serial:0digits$x}"));
    }
    ptx
}
