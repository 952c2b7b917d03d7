//! Names what people pass by mistake.
//!
//! Raw numbers may begin with any bytes, so a format is known only by enough of them to rule out chance.

use crate::bad_input;
use anyhow::Result;

const PICKLE: &str = "a pickle, which is never loaded";
const BY_START: [(&[u8], &str); 11] = [
    (b"PK\x03\x04", "a zip archive, as .npz and .xlsx files are"),
    (b"PK\x05\x06\0\0\0\0", "an empty zip archive, as an .npz of no arrays is"),
    (b"\xfd7zXZ\0", "compressed with xz"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1", "an Excel workbook"),
    (b"\x89HDF", "an HDF5 file"),
    (b"PAR1\x15", "a Parquet file"),
    (b"MATLAB 5.0", "a MATLAB file"),
    (b"MATLAB 7.3", "a MATLAB file"),
    // The first from an old PyTorch, and the second an array in protocol 0 or 1.
    (b"\x80\x02\x8a\x0a\x6c\xfc", PICKLE),
    (b"cnumpy.", PICKLE),
];

/// `head` is the file's first bytes. `last` is its last byte, where that can be had.
pub fn refuse(name: &str, head: &[u8], last: Option<u8>) -> Result<()> {
    let may_be_pickle = last.is_none_or(|last| last == b'.');
    let what = match *head {
        [0x1f, 0x8b, 8, ..0x20, _, _, _, _, 0 | 2 | 4, ..=19 | 255, ..] => {
            Some("compressed with gzip")
        }
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Some("compressed with bzip2"),
        [0x80, 4 | 5, 0x95, _, _, _, _, 0, 0, 0, 0, ..] => Some(PICKLE),
        [0x80, 2..=5, first, ..]
            if may_be_pickle && b"c]}()BCGJKMNX\x8a\x8c\x8e\x96".contains(&first) =>
        {
            Some(PICKLE)
        }
        // A list or a dictionary in the oldest protocols.
        [b'(', b'l' | b'd', b'p', b'0' | b'1', b'\n', ..]
        | [b']' | b'}', b'q', 0 | 1, b'(', ..]
            if may_be_pickle =>
        {
            Some(PICKLE)
        }
        _ => BY_START.iter().find(|(start, _)| head.starts_with(start)).map(|&(_, what)| what),
    };
    what.map_or(Ok(()), |what| {
        Err(bad_input!("{name} is {what}\n  unpack it, or save it as .npy or .csv"))
    })
}

/// Whether these first bytes are like numbers in UTF-8 or UTF-16.
pub fn is_like_text(head: &[u8]) -> bool {
    let is_utf16 = matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let text =
        head.iter().skip(if is_utf16 { 2 } else { 0 }).filter(|&&byte| byte != 0 || !is_utf16);
    let numeric = text.clone().filter(|byte| b"0123456789.,;+-eE \t\r\n\"".contains(byte)).count();
    let has_control =
        text.clone().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    let is_plain = text.clone().all(u8::is_ascii) || 2 * numeric > text.clone().count();
    !has_control
        && is_plain
        && text.clone().any(u8::is_ascii_digit)
        && text.clone().any(|byte| b",; \t\n".contains(byte))
}
