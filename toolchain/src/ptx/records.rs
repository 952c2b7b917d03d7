//! What PTX says of itself, in lines of `// vecadd: `, a kind, and fields, all parted by tabs.
//!
//! | kind | fields | is read by |
//! | --- | --- | --- |
//! | `hash`, `flags` | what the crate was made from, as `origin!` in vecadd-macros gives it | the launch |
//! | `allowed` | `cpu-features`, and the features that may be on in one build alone | the launch |
//! | `layouts` | an entry, and the size and the digest of each argument's type | the launch |
//! | `call` | a call of a method of the crate's own traits, from the back end | `trait_calls` |

const MARK: &str = "// vecadd: ";
/// The GPU's build hands its part over in variables whose names start like this.
const VARIABLE: &str = " vecadd_record_";

/// Moves those variables into lines at the end. With no `cpu_features`, the PTX is tied to no build for the CPU.
pub fn write_out(ptx: &str, cpu_features: Option<&[String]>) -> String {
    let (mut code, mut records) = (String::new(), Vec::new());
    for line in ptx.lines() {
        match variable_in(line) {
            Some(("origin", _)) if cpu_features.is_none() => {}
            Some(("origin", text)) => {
                records.extend(String::from_utf8_lossy(&text).lines().map(String::from))
            }
            Some((name, bytes)) => {
                records.push(layouts(name.trim_start_matches("layouts_"), &bytes))
            }
            None if line.starts_with(MARK) => records.push(line[MARK.len()..].into()),
            None => code.extend([line, "\n"]),
        }
    }
    if let Some(features @ [_, ..]) = cpu_features {
        let features =
            Vec::from_iter(features.iter().map(|name| name.escape_default().to_string()));
        records.push(format!("allowed\tcpu-features\t{}", features.join("\t")));
    }
    records.sort();
    code + &String::from_iter(records.iter().map(|record| format!("{MARK}{record}\n")))
}

/// The fields of each record of this kind.
pub fn of_kind<'a>(ptx: &'a str, kind: &'a str) -> impl Iterator<Item = Vec<&'a str>> {
    let records = ptx
        .lines()
        .filter_map(move |line| line.strip_prefix(MARK)?.strip_prefix(kind)?.strip_prefix('\t'));
    records.map(|fields| fields.split('\t').collect())
}

/// Of `.visible .global .align 8 .b8 NAME[3] = {1, 2};`, where zeros at the end may be left out.
fn variable_in(line: &str) -> Option<(&str, Vec<u8>)> {
    let (name, rest) = line.strip_prefix(".visible ")?.split_once(VARIABLE)?.1.split_once('[')?;
    let (len, values) = rest.split_once(']')?;
    let mut bytes = Vec::from_iter(values.split([' ', ',', '{', '}']).flat_map(str::parse::<u8>));
    bytes.resize(len.parse().ok()?, 0);
    Some((name, bytes))
}

/// The bytes are vecadd-device's `Layouts`: a count, and then pairs.
fn layouts(entry: &str, bytes: &[u8]) -> String {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes));
    let pairs = words[1..].as_chunks().0.iter().take(words[0] as usize);
    let fields = pairs.map(|[size, digest]| format!("\t{size} {digest:016x}"));
    format!("layouts\t{entry}{}", String::from_iter(fields))
}
