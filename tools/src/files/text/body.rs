//! The text below the heading, cut at line ends into parts for the cores to share.

use memchr::{memchr, memchr_iter};
use std::sync::OnceLock;
use vecadd_host::internal::for_each_chunk;

/// Tests use small parts, so that short tables cross their edges.
const PART_BYTES: usize = if cfg!(test) { 16 } else { 1 << 20 };

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub text: &'a str,
    pub first_line: usize,
}

/// From the line of this number on.
pub fn split(text: &str, first_line: usize) -> Vec<Part<'_>> {
    let start = first_line
        .checked_sub(2)
        .map_or(Some(0), |skipped| Some(memchr_iter(b'\n', text.as_bytes()).nth(skipped)? + 1));
    let (mut rest, mut texts) = (&text[start.unwrap_or(text.len())..], Vec::new());
    while !rest.is_empty() {
        let end = rest.as_bytes().get(PART_BYTES..).and_then(|after| memchr(b'\n', after));
        let (part, after) = rest.split_at(end.map_or(rest.len(), |end| PART_BYTES + end + 1));
        texts.push(part);
        rest = after;
    }
    let counts = map_on_all_cores(texts.len(), |number| {
        memchr_iter(b'\n', texts[number].as_bytes()).count()
    });
    let first_lines = counts
        .into_iter()
        .scan(first_line, |next, count| Some(std::mem::replace(next, *next + count)));
    texts.into_iter().zip(first_lines).map(|(text, first_line)| Part { text, first_line }).collect()
}

/// What `work` gives for each number below `count`, in order.
pub fn map_on_all_cores<T: Send + Sync>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let results: Vec<OnceLock<T>> = (0..count).map(|_| OnceLock::new()).collect();
    for_each_chunk(count, 1, &|one| _ = results[one.start].set(work(one.start)));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
