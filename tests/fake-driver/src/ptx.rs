//! Reads as much of PTX as the fake's checks need.

use std::collections::BTreeMap;

/// The text of each entry, from its parameters on, by its name.
pub fn entries(ptx: &str) -> BTreeMap<String, String> {
    let named = ptx.split(".entry ").skip(1).filter_map(|entry| entry.split_once('('));
    named.map(|(name, text)| (name.into(), text.into())).collect()
}

/// The bytes of each of an entry's parameters.
pub fn parameter_sizes(entry: &str) -> Vec<usize> {
    let size = |parameter: &str| match parameter.split_once('[') {
        Some((_, bytes)) => bytes.split(']').next().unwrap().parse().unwrap(),
        None => {
            parameter.trim()[2..].split_whitespace().next().unwrap().parse::<usize>().unwrap() / 8
        }
    };
    entry.split(')').next().unwrap().split(".param").skip(1).map(size).collect()
}

/// The bytes of the arrays that an entry declares in a space, such as `.shared`.
pub fn array_bytes(entry: &str, space: &str) -> usize {
    let lines =
        entry.split("\n}").next().unwrap().lines().filter(|line| line.trim().starts_with(space));
    lines.map(|line| line.split(['[', ']']).nth(1).unwrap().parse::<usize>().unwrap()).sum()
}

/// An instruction that may touch global memory, on some path with no `griddepcontrol.wait` before it.
pub fn access_before_wait(entry: &str) -> Option<&str> {
    let body = entry.split_once('{').unwrap().1.split("\n}").next().unwrap();
    let statements: Vec<&str> = (body.lines())
        .flat_map(|line| line.split("//").next().unwrap().split(';'))
        .map(|statement| statement.trim_matches([' ', '\t', '{', '}']))
        .collect();
    let (mut starts, mut is_seen) = (vec![0], vec![false; statements.len()]);
    while let Some(start) = starts.pop() {
        for (at, statement) in statements.iter().enumerate().skip(start) {
            if std::mem::replace(&mut is_seen[at], true) {
                break;
            }
            let is_conditional = statement.starts_with('@');
            let mut words = statement.split_whitespace().skip(usize::from(is_conditional));
            let operation = words.next().unwrap_or_default();
            let ends_path = match operation.split('.').next().unwrap() {
                "ld" | "st"
                    if [".param", ".shared", ".local"]
                        .iter()
                        .any(|space| operation.contains(space)) =>
                {
                    false
                }
                "ld" | "ldu" | "st" | "atom" | "red" | "cp" | "call" => return Some(statement),
                "bra" => {
                    let label = format!("{}:", words.next().unwrap());
                    starts.push(statements.iter().position(|other| *other == label).unwrap());
                    true
                }
                "ret" | "exit" | "trap" => true,
                _ => operation == "griddepcontrol.wait",
            };
            if ends_path && !is_conditional {
                break;
            }
        }
    }
    None
}
