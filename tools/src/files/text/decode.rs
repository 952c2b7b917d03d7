//! Turns the bytes of a text file into a string whose lines end in `\n` or `\r\n`.

use crate::problem::bad_input;
use crate::{host_memory, units};
use anyhow::Result;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::io::Read;
use vecadd_platform::memory::ask_for_huge_pages;

/// The text may have this part of the free memory. The rest is for its numbers, or for its decoded copy.
const SHARE_OF_MEMORY: u128 = 4;
/// Enough to refuse a binary file before it is read whole.
const HEAD_BYTES: u64 = 4096;

/// `size` is the file's, where that is known.
pub fn decode(name: &str, source: &mut dyn Read, size: Option<u64>) -> Result<String> {
    let limit = (host_memory::available() / SHARE_OF_MEMORY) as u64;
    let too_large = || {
        bad_input!(
            "{name} is too large: text is read whole, and the free memory allows {}\n  save it as .npy, which has no limit",
            units::bytes(limit.into())
        )
    };
    let mut head = Vec::new();
    let mut read_up_to = |count, bytes: &mut Vec<u8>| {
        let read = source.take(count).read_to_end(bytes);
        read.map_err(|error| bad_input!("cannot read {name}: {error}"))
    };
    read_up_to(HEAD_BYTES, &mut head)?;
    require_text(name, &to_string(head.clone()))?;
    let mut bytes = Vec::with_capacity(
        Some(size.unwrap_or(0)).filter(|&size| size < limit).ok_or_else(too_large)? as usize,
    );
    ask_for_huge_pages(bytes.spare_capacity_mut());
    bytes.append(&mut head);
    if read_up_to(limit, &mut bytes)? as u64 == limit {
        return Err(too_large());
    }
    bytes.shrink_to_fit();
    let mut text = to_string(bytes);
    require_text(name, &text)?;
    if has_lone_return(text.as_bytes()) {
        text = text.replace("\r\r\n", "\n");
        text = text.replace("\r\n", "\n");
        text = text.replace('\r', "\n");
    }
    // DOS ends a file with Ctrl-Z.
    if let Some(before) = text.trim_end_matches(['\r', '\n']).strip_suffix('\x1a') {
        text.truncate(before.trim_end_matches('\x1a').len());
    }
    Ok(text)
}

/// With no branch, so that it is done many bytes at a time.
fn has_lone_return(bytes: &[u8]) -> bool {
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    memchr::memchr(b'\r', bytes).is_some()
        && pairs.fold(false, |found, (&byte, &next)| found | ((byte == b'\r') & (next != b'\n')))
}

fn require_text(name: &str, text: &str) -> Result<()> {
    if memchr::memchr(0, text.as_bytes()).is_none() {
        return Ok(());
    }
    Err(bad_input!(
        "{name} is neither .npy nor text in UTF-8, UTF-16 or Windows-1252\n  if it is raw binary, give --raw-dtype, and end its name in .bin or pipe it to /dev/stdin"
    ))
}

fn to_string(bytes: Vec<u8>) -> String {
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    match marked.or_else(|| unmarked_utf16(&bytes)) {
        // Its mark is dropped with those of files that were joined.
        Some(encoding) if encoding == UTF_8 && str::from_utf8(&bytes).is_ok() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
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
