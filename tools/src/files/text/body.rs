//! The text below the heading, cut at line ends into parts for the cores to share.

use memchr::{memchr, memchr_iter};
use std::ops::RangeInclusive;
use std::sync::OnceLock;
use vecadd_host::internal::{for_each_chunk, thread_count};

/// A large part's values get huge pages. Tests use small ones, so that short tables cross their edges.
const PART_BYTES: RangeInclusive<usize> = if cfg!(test) { 16..=16 } else { 256 << 10..=16 << 20 };
/// So that no thread is left working alone for long.
const PARTS_A_THREAD: usize = 4;
/// What stays in the cache between one search and the next.
const CACHED_BYTES: usize = 128 << 10;

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub text: &'a str,
    pub first_line: usize,
    pub has_point: bool,
    pub has_comma: bool,
    pub has_quote: bool,
}

/// From the line of this number on.
pub fn split<'a>(text: &'a str, first_line: usize) -> Vec<Part<'a>> {
    let start = first_line
        .checked_sub(2)
        .map_or(Some(0), |skipped| Some(memchr_iter(b'\n', text.as_bytes()).nth(skipped)? + 1));
    let (mut rest, mut texts) = (&text[start.unwrap_or(text.len())..], Vec::new());
    let part_bytes = match rest.len() {
        // Asking would start the threads.
        len if len <= *PART_BYTES.start() => len,
        len => {
            (len / (PARTS_A_THREAD * thread_count())).clamp(*PART_BYTES.start(), *PART_BYTES.end())
        }
    };
    while !rest.is_empty() {
        let end = rest.as_bytes().get(part_bytes..).and_then(|after| memchr(b'\n', after));
        let (part, after) = rest.split_at(end.map_or(rest.len(), |end| part_bytes + end + 1));
        texts.push(part);
        rest = after;
    }
    let mut next_line = first_line;
    let number = |(part, lines): (Part<'a>, usize)| {
        next_line += lines;
        Part { first_line: next_line - lines, ..part }
    };
    map_on_all_cores(texts.len(), |number| survey(texts[number])).into_iter().map(number).collect()
}

/// Also counts the lines, so that the later parts can be numbered.
fn survey(text: &str) -> (Part<'_>, usize) {
    let (mut lines, mut found) = (0, [false; 3]);
    for block in text.as_bytes().chunks(CACHED_BYTES) {
        lines += memchr_iter(b'\n', block).count();
        for (is_found, &byte) in found.iter_mut().zip(b".,\"") {
            *is_found = *is_found || memchr(byte, block).is_some();
        }
    }
    let [has_point, has_comma, has_quote] = found;
    (Part { text, first_line: 0, has_point, has_comma, has_quote }, lines)
}

/// What `work` gives for each number below `count`, in order.
pub fn map_on_all_cores<T: Send + Sync>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let results: Vec<OnceLock<T>> = (0..count).map(|_| OnceLock::new()).collect();
    for_each_chunk(count, 1, &|one| _ = results[one.start].set(work(one.start)));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
