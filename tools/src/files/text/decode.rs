//! Turns the bytes of a text file into a string whose lines end in `\n` or `\r\n`.

use crate::problem::bad_input;
use crate::{host_memory, units};
use anyhow::Result;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use vecadd_host::internal::{for_each_chunk_mut, zeroed_vec};
use vecadd_platform::file::read_exact_at;

/// The text may have this part of the free memory. The rest is for its numbers, or for its decoded copy.
const SHARE_OF_MEMORY: u128 = 4;
/// Enough to tell text from binary, and one encoding from another.
pub const HEAD_BYTES: usize = 4096;

/// `head` has already been read from the file. `size` is a regular file's.
pub fn read_text(
    name: &str,
    mut head: Vec<u8>,
    mut file: &File,
    size: Option<u64>,
) -> Result<String> {
    require_text(name, &to_string(head.clone()))?;
    let limit = (host_memory::available() / SHARE_OF_MEMORY) as u64;
    let too_large = || {
        bad_input!(
            "{name} is too large: text is read whole, and the free memory allows {}\n  save it as .npy, which has no limit",
            units::bytes(limit.into())
        )
    };
    let unreadable = |error: io::Error| bad_input!("cannot read {name}: {error}");
    let is_at_start = file.stream_position().is_ok_and(|place| place == head.len() as u64);
    // A file that the system makes up as it is read, as in /proc, gives a size of 0.
    let bytes = match size
        .filter(|&size| is_at_start && head.len() == HEAD_BYTES && size >= HEAD_BYTES as u64)
    {
        Some(size) if size >= limit => return Err(too_large()),
        Some(size) => {
            let mut bytes = zeroed_vec(size as usize)?;
            if fill_on_all_cores(&mut bytes, file).map_err(unreadable)? {
                // SAFETY: every byte was just seen to be ASCII.
                return Ok(without_end_mark(unsafe { String::from_utf8_unchecked(bytes) }));
            }
            bytes
        }
        None if file.take(limit).read_to_end(&mut head).map_err(unreadable)? as u64 == limit => {
            return Err(too_large());
        }
        None => head,
    };
    decode(name, bytes)
}

/// Says whether the bytes need no decoding: they are ASCII, with no NUL, and no CR but before LF.
fn fill_on_all_cores(bytes: &mut [u8], file: &File) -> io::Result<bool> {
    let (is_plain, failure) = (AtomicBool::new(true), OnceLock::new());
    // Each chunk is looked at while it is still in the cache.
    for_each_chunk_mut(bytes, &|start, chunk| {
        let mut next = *b"\n";
        let read = read_exact_at(file, chunk, start as u64);
        let _ = read.map_err(|error| failure.set(error));
        if chunk.ends_with(b"\r") {
            let _at_the_end_it_stays = read_exact_at(file, &mut next, (start + chunk.len()) as u64);
        }
        let is_ascii =
            chunk.iter().fold(0, |highest, byte| byte.wrapping_sub(1).max(highest)) < 0x7f;
        is_plain.fetch_and(is_ascii && !has_lone_return(chunk) && next == *b"\n", Relaxed);
    });
    failure.into_inner().map_or(Ok(is_plain.into_inner()), Err)
}

pub fn decode(name: &str, bytes: Vec<u8>) -> Result<String> {
    let mut text = to_string(bytes);
    require_text(name, &text)?;
    if has_lone_return(text.as_bytes()) {
        text = text.replace("\r\r\n", "\n");
        text = text.replace("\r\n", "\n");
        text = text.replace('\r', "\n");
    }
    text.shrink_to_fit();
    Ok(without_end_mark(text))
}

/// DOS ends a file with Ctrl-Z.
fn without_end_mark(mut text: String) -> String {
    if let Some(before) = text.trim_end_matches(['\r', '\n']).strip_suffix('\x1a') {
        text.truncate(before.trim_end_matches('\x1a').len());
    }
    text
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
        "{name} is neither .npy nor text in UTF-8, UTF-16 or Windows-1252\n  if it is raw binary, give --raw-dtype, and end its name in .bin or, on Linux, pipe it to /dev/stdin"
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
    let pairs = bytes[..bytes.len().min(HEAD_BYTES)].as_chunks::<2>().0;
    let is_mostly_zero =
        |side: usize| 2 * pairs.iter().filter(|pair| pair[side] == 0).count() > pairs.len();
    [(1, UTF_16LE), (0, UTF_16BE)]
        .into_iter()
        .find(|&(side, _)| is_mostly_zero(side))
        .map(|(_, encoding)| encoding)
}
