//! Turns a file into a string whose lines end in `\n` or `\r\n`.

use crate::{bad_input, host_memory, units};
use anyhow::Result;
use memchr::memchr2_iter;
use std::borrow::Cow;
use std::io::Read;
use vecadd_host::base::zeroed_vec;

/// The text may have this part of the free memory. The rest is for its numbers, or for its decoded copy.
const SHARE_OF_MEMORY: u128 = 4;
/// Enough to tell text from binary.
pub const HEAD_BYTES: usize = 4096;

/// `head` has already been read from the file. `size` is a regular file's.
pub fn read_bytes(name: &str, head: &[u8], rest: impl Read, size: Option<u64>) -> Result<Vec<u8>> {
    decode(name, head)?;
    let (limit, size) = ((host_memory::available() / SHARE_OF_MEMORY) as u64, size.unwrap_or(0));
    if size < limit {
        let mut bytes = zeroed_vec(size as usize)?;
        bytes.clear();
        let read = head.chain(rest).take(limit).read_to_end(&mut bytes);
        if (read.map_err(|error| bad_input!("cannot read {name}: {error}"))? as u64) < limit {
            return Ok(bytes);
        }
    }
    Err(bad_input!(
        "{name} is too large: text is read whole, and the free memory allows {}\n  save it as .npy, which has no limit",
        units::bytes(limit.into())
    ))
}

pub fn decode<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut odd = memchr2_iter(0, b'\r', text.as_bytes());
    let Some(first) = odd.find(|&at| !text[at..].starts_with("\r\n")) else { return Ok(text) };
    if text[first..].contains('\0') {
        return Err(bad_input!(
            "{name} is neither .npy nor text in UTF-8, or in UTF-16 with a byte order mark\n  if it is raw binary, give --raw-dtype, and end its name in .bin or, on Linux, pipe it to /dev/stdin"
        ));
    }
    Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into())
}
