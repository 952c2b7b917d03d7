//! The text below the heading, cut at line ends into chunks for the cores to share.

use memchr::{memchr, memchr_iter};

/// Tests use small chunks, so that short tables cross their edges.
const CHUNK_BYTES: usize = if cfg!(test) { 16 } else { 256 << 10 };

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub text: &'a str,
    pub first_line: usize,
}

/// From the line of this number on.
pub fn split(text: &str, mut first_line: usize) -> Vec<Chunk<'_>> {
    let heading: usize = text.split_inclusive('\n').take(first_line - 1).map(str::len).sum();
    let (mut rest, mut chunks) = (&text[heading..], Vec::new());
    while !rest.is_empty() {
        let end = rest.as_bytes().get(CHUNK_BYTES..).and_then(|after| memchr(b'\n', after));
        let (text, after) = rest.split_at(end.map_or(rest.len(), |end| CHUNK_BYTES + end + 1));
        chunks.push(Chunk { text, first_line });
        first_line += memchr_iter(b'\n', text.as_bytes()).count();
        rest = after;
    }
    chunks
}
