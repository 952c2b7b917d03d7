//! The header of NumPy's .npy format, versions 1 to 3.

use super::array::Layout;
use super::array_type::{ArrayType, Kind};
use super::excerpt::excerpt;
use super::shape::Shape;
use serde_json::Value;
use std::io::Read;

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// All that version 1 can hold. Only records need more.
pub const LONGEST_HEADER: usize = u16::MAX as usize;
const MOST_DIMENSIONS: usize = 64;
const DATES: &str = "dates or durations";
const KINDS: [(char, Kind); 4] =
    [('u', Kind::Unsigned), ('i', Kind::Signed), ('f', Kind::Float), ('c', Kind::Complex)];

/// Gives the layout and where the data starts, or what is wrong, to follow the file's name.
pub fn read_header(mut file: impl Read) -> Result<(Layout, u64), String> {
    let mut fill = |bytes: &mut [u8]| {
        file.read_exact(bytes).map_err(|error| match error.kind() {
            std::io::ErrorKind::UnexpectedEof => "is cut short, inside its header".to_string(),
            _ => format!("cannot be read: {error}"),
        })
    };
    let (mut start, mut length) = ([0; 8], [0; 4]);
    fill(&mut start)?;
    let length_bytes = match start.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some([major, minor]) => {
            return Err(format!("is in .npy version {major}.{minor}; 1.0, 2.0 and 3.0 are read"));
        }
        _ => return Err("is not a .npy file: it does not begin with \\x93NUMPY".into()),
    };
    fill(&mut length[..length_bytes])?;
    let length = u32::from_le_bytes(length) as usize;
    if length > LONGEST_HEADER {
        return Err(format!("claims a header of {length} bytes; the limit is {LONGEST_HEADER}"));
    }
    let mut header = vec![0; length];
    fill(&mut header)?;
    let layout = parse(&String::from_utf8_lossy(&header))?;
    Ok((layout, (start.len() + length_bytes + length) as u64))
}

fn damaged(how: &str) -> String {
    format!("has a damaged header: {how}")
}

fn not_added(what: &str) -> String {
    format!("holds {what}\n  only arrays of integers, floats and complex numbers are added")
}

pub fn parse(header: &str) -> Result<Layout, String> {
    // An array of numbers has one tuple in one dictionary.
    if header.matches(['{', '(', '[']).count() > 2 {
        let is_records = header.replace(' ', "").replace('"', "'").contains("'descr':[");
        return Err(match is_records {
            true => not_added("records (a structured array)"),
            // Their unit is in brackets, as in '<M8[D]'.
            false if header.to_ascii_lowercase().contains("m8[") => not_added(DATES),
            false => damaged("it has nested values"),
        });
    }
    let Ok(Value::Object(entries)) = as_json(header).parse() else {
        return Err(damaged("it is not a Python dictionary"));
    };
    let (Some(Value::String(descr)), Some(&Value::Bool(is_fortran)), Some(Value::Array(sizes)), 3) =
        (entries.get("descr"), entries.get("fortran_order"), entries.get("shape"), entries.len())
    else {
        return Err(damaged("it must give descr, fortran_order and shape, and nothing else"));
    };
    let array_type = array_type(descr.trim_start_matches(['<', '>', '=', '|']))?;
    let shape = shape(sizes, array_type, header)?;
    let is_fortran = is_fortran && shape.depends_on_order();
    Ok(Layout { array_type, is_big_endian: descr.starts_with('>'), is_fortran, shape })
}

/// The dictionary in JSON's spelling. Its strings may suffer, but no name or type that we know does.
fn as_json(header: &str) -> String {
    let mut json = String::new();
    for character in header.replace("True", "true").replace("False", "false").chars() {
        match character {
            '\'' => json.push('"'),
            '(' => json.push('['),
            ')' | '}' => {
                let items =
                    json.trim_end().strip_suffix(',').filter(|it| !it.trim_end().ends_with('['));
                json.truncate(items.unwrap_or(&json).len());
                json.push(if character == ')' { ']' } else { '}' });
            }
            // Python 2 wrote shapes such as `(3L, 4L)`.
            'L' if json.ends_with(|last: char| last.is_ascii_digit()) => {}
            _ => json.push(character),
        }
    }
    json
}

fn array_type(code: &str) -> Result<ArrayType, String> {
    let known = KINDS
        .into_iter()
        .find_map(|(letter, kind)| ArrayType::of(kind, code.strip_prefix(letter)?.parse().ok()?));
    known.ok_or_else(|| {
        not_added(&match code.as_bytes() {
            [b'b', b'1'] | [b'?'] => "bool values".into(),
            [b'O', ..] => "pickled Python objects, which are never loaded".into(),
            [b'S' | b'U' | b'a', ..] => "strings".into(),
            [b'M' | b'm', ..] => DATES.into(),
            [b'V', ..] => "untyped bytes (void), as a saved bfloat16 array does".into(),
            b"f12" | b"f16" | b"c24" | b"c32" => "long doubles, which no GPU adds".into(),
            _ => format!("the unknown type {}", excerpt(code)),
        })
    })
}

fn shape(sizes: &[Value], array_type: ArrayType, header: &str) -> Result<Shape, String> {
    if sizes.len() > MOST_DIMENSIONS {
        let count = sizes.len();
        return Err(format!(
            "claims a shape of {count} dimensions; the limit is {MOST_DIMENSIONS}"
        ));
    }
    let counts: Option<Vec<usize>> =
        sizes.iter().map(|size| size.as_u64()?.try_into().ok()).collect();
    let is_addressable = |counts: &Vec<usize>| {
        let bytes = counts.iter().try_fold(array_type.size(), |all, &n| all.checked_mul(n.max(1)));
        bytes.is_some_and(|bytes| isize::try_from(bytes).is_ok())
    };
    counts.filter(is_addressable).map(Shape).ok_or_else(|| {
        let tuple =
            header.find('(').zip(header.find(')')).and_then(|(start, end)| header.get(start..=end));
        let claimed = excerpt(tuple.unwrap_or(header));
        format!("claims the impossible shape {claimed}")
    })
}

/// The version 1 header of a little-endian array, which has a type that .npy can name.
pub fn header(array_type: ArrayType, shape: &Shape, is_fortran: bool) -> Vec<u8> {
    const ALIGNMENT: usize = 64;
    let (size, order) = (array_type.size(), if is_fortran { "True" } else { "False" });
    let letter = KINDS[array_type.kind() as usize].0;
    let endian = if size == 1 { '|' } else { '<' };
    let entries = format!(
        "{{'descr': '{endian}{letter}{size}', 'fortran_order': {order}, 'shape': {shape}, }}"
    );
    let prefix = MAGIC.len() + 4;
    let length = (prefix + entries.len() + 1).next_multiple_of(ALIGNMENT) - prefix;
    let padded = format!("{entries:width$}\n", width = length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}
