//! Turns the bytes of a text file into a string whose lines end in `\n`.

use crate::problem::bad_input;
use crate::{host_memory, units};
use anyhow::Result;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::io::Read;

/// Memory for each byte of text, at worst: `1,` becomes eight bytes, in a vector that doubles.
const MEMORY_A_BYTE: u128 = 12;
/// Enough to refuse a binary file before it is read whole.
const HEAD_BYTES: u64 = 4096;

pub fn read(name: &str, mut source: impl Read) -> Result<String> {
    let limit = (host_memory::available() / MEMORY_A_BYTE) as u64;
    let mut bytes = Vec::new();
    let mut read_up_to = |count, bytes: &mut Vec<u8>| {
        let read = source.by_ref().take(count).read_to_end(bytes);
        read.map_err(|error| bad_input!("cannot read {name}: {error}"))
    };
    read_up_to(HEAD_BYTES, &mut bytes)?;
    require_text(name, &decode(bytes.clone()))?;
    if read_up_to(limit, &mut bytes)? as u64 == limit {
        return Err(bad_input!(
            "{name} is too large: text is read whole, and the free memory allows {}\n  save it as .npy, which has no limit",
            units::bytes(limit.into())
        ));
    }
    let mut text = decode(bytes);
    require_text(name, &text)?;
    if text.contains('\r') {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    // DOS ends a file with Ctrl-Z.
    text.truncate(text.trim_end_matches(['\x1a', '\n']).len());
    Ok(text)
}

fn require_text(name: &str, text: &str) -> Result<()> {
    if !text.contains('\0') {
        return Ok(());
    }
    Err(bad_input!(
        "{name} is neither .npy nor text in UTF-8, UTF-16 or Windows-1252\n  if it is raw binary, give --raw-dtype, and end its name in .bin or pipe it to /dev/stdin"
    ))
}

fn decode(bytes: Vec<u8>) -> String {
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    match marked.or_else(|| unmarked_utf16(&bytes)) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes)
            .unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned()),
    }
}

/// In UTF-16, one byte of each digit is zero.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = bytes[..bytes.len().min(HEAD_BYTES as usize)].as_chunks::<2>().0;
    let is_mostly_zero =
        |side: usize| 2 * pairs.iter().filter(|pair| pair[side] == 0).count() > pairs.len();
    [(1, UTF_16LE), (0, UTF_16BE)]
        .into_iter()
        .find(|&(side, _)| is_mostly_zero(side))
        .map(|(_, encoding)| encoding)
}
