//! Turns the bytes of a text file into a string whose lines end in `\n` or `\r\n`.

use crate::shared::{bad_input, host_memory, units};
use anyhow::Result;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use memchr::memchr_iter;
use std::io::Read;

/// The text may have this part of the free memory. The rest is for its numbers, or for its decoded copy.
const SHARE_OF_MEMORY: u128 = 4;
/// Enough to tell text from binary, and one encoding from another.
pub const HEAD_BYTES: usize = 4096;

/// `head` has already been read from the file. `size` is a regular file's.
pub fn read_text(name: &str, head: Vec<u8>, rest: impl Read, size: Option<u64>) -> Result<String> {
    require_text(name, &to_string(head.clone()))?;
    let (limit, size) = ((host_memory::available() / SHARE_OF_MEMORY) as u64, size.unwrap_or(0));
    if size < limit {
        let mut bytes = head;
        bytes.reserve_exact(size as usize);
        let len = (rest.take(limit).read_to_end(&mut bytes))
            .map_err(|error| bad_input!("cannot read {name}: {error}"))?;
        if (len as u64) < limit {
            return decode(name, bytes);
        }
    }
    Err(bad_input!(
        "{name} is too large: text is read whole, and the free memory allows {}\n  save it as .npy, which has no limit",
        units::bytes(limit.into())
    ))
}

pub fn decode(name: &str, bytes: Vec<u8>) -> Result<String> {
    let mut text = to_string(bytes);
    require_text(name, &text)?;
    if memchr_iter(b'\r', text.as_bytes()).any(|at| !text[at + 1..].starts_with('\n')) {
        text = text.replace("\r\r\n", "\n");
        text = text.replace("\r\n", "\n");
        text = text.replace('\r', "\n");
    }
    // DOS ends a file with Ctrl-Z.
    if let Some(before) = text.trim_end_matches(['\r', '\n']).strip_suffix('\x1a') {
        text.truncate(before.trim_end_matches('\x1a').len());
    }
    text.shrink_to_fit();
    Ok(text)
}

fn require_text(name: &str, text: &str) -> Result<()> {
    if !text.contains('\0') {
        return Ok(());
    }
    Err(bad_input!(
        "{name} is neither .npy nor text in UTF-8, UTF-16 or Windows-1252\n  if it is raw binary, give --raw-dtype, and end its name in .bin or, on Linux, pipe it to /dev/stdin"
    ))
}

/// `Encoding::decode` follows a byte order mark, whichever encoding it is called on.
fn to_string(bytes: Vec<u8>) -> String {
    match utf16_without_bom(&bytes) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes)
            .unwrap_or_else(|error| WINDOWS_1252.decode(error.as_bytes()).0.into_owned()),
    }
}

/// In UTF-16, one byte of each digit is zero.
fn utf16_without_bom(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = bytes[..bytes.len().min(HEAD_BYTES)].as_chunks::<2>().0;
    let is_mostly_zero =
        |side: usize| 2 * pairs.iter().filter(|pair| pair[side] == 0).count() > pairs.len();
    is_mostly_zero(1).then_some(UTF_16LE).or(is_mostly_zero(0).then_some(UTF_16BE))
}
