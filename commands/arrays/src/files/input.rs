//! Opens an input, and works out what it holds.

use super::array::{Array, Layout, Storage};
use super::array_type::ArrayType;
use super::format::{Format, is_standard};
use super::shape::Shape;
use super::stamp::Stamp;
use super::text::{self, CHUNK_BYTES, Readings, TextFile, TextOptions};
use super::{npy, other_formats};
use crate::{Name, Progress, bad_input};
use anyhow::{Context, Result};
use same_file::Handle;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use vecadd_host::base::thread_count;
use vecadd_platform::FileKind;
use vecadd_platform::file::{kind_of, read_exact_at, standard_input};

pub struct ReadOptions {
    /// The type of the elements in raw binary inputs.
    pub raw_dtype: Option<ArrayType>,
    pub text: TextOptions,
    /// The file that the sum will replace, if it exists.
    pub output: Option<PathBuf>,
}

/// A file whose first bytes have been read. A pipe cannot give them again.
struct Source {
    name: String,
    head: Vec<u8>,
    rest: File,
    stamp: Stamp,
}

/// An input whose reading, if it is text, may yet depend on the other.
enum Opened {
    Binary(Array),
    Text { name: String, readings: Readings, is_output: bool },
}

pub fn open_both(
    [a, b]: [&Path; 2],
    options: &ReadOptions,
    notices: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<[Array; 2]> {
    let mut both = [open(a, options, notices, progress)?, open(b, options, notices, progress)?];
    text::narrow(both.each_mut().map(|opened| match opened {
        Opened::Binary(array) => Err(array.layout.shape.len()),
        Opened::Text { readings, .. } => Ok(readings),
    }));
    let [a, b] = both.map(|opened| match opened {
        Opened::Binary(array) => Ok(array),
        Opened::Text { name, readings, is_output } => {
            let mut table = readings.into_table()?;
            notices.append(&mut table.left_out.notices);
            if is_output && table.left_out.is_any {
                return Err(bad_input!("the sums would replace {name}, and lose its heading, comments or labels\n  write them to another file"));
            }
            Ok(Array { name, layout: Layout::plain(table.array_type, table.shape()), storage: Storage::Text(Box::new(table)) })
        }
    });
    Ok([a?, b?])
}

fn open(
    path: &Path,
    options: &ReadOptions,
    notices: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<Opened> {
    let source = Source::open(path)?;
    let (name, format) = (source.name.clone(), Format::of(path));
    let is_raw = format.map_or(!is_standard(path), |format| format == Format::Raw);
    let (layout, storage) = match options.raw_dtype.filter(|_| is_raw) {
        _ if source.head.starts_with(npy::MAGIC) => open_npy(source, notices)?,
        Some(array_type) => open_raw(source, array_type, notices)?,
        None => {
            other_formats::refuse(&name, &source.head, None)?;
            match format {
                Some(Format::Raw) => {
                    return Err(bad_input!(
                        "{name} is raw binary, which does not say its type\n  name it, as in --raw-dtype f32"
                    ));
                }
                Some(Format::Npy) => open_npy(source, notices)?,
                _ => return open_text(source, options, progress),
            }
        }
    };
    Ok(Opened::Binary(Array { name, layout, storage }))
}

impl Source {
    fn open(path: &Path) -> Result<Self> {
        let (name, file) = match is_standard(path) {
            true => ("standard input".into(), standard_input()),
            false => (Name::of(path).to_string(), File::open(path)),
        };
        let mut head = Vec::new();
        let (stamp, rest) = file
            .and_then(|file| {
                let stamp = Stamp::of(&file);
                (&file).take(text::HEAD_BYTES as u64).read_to_end(&mut head).and(Ok((stamp, file)))
            })
            .map_err(|error| bad_input!("cannot read {name}: {error}"))?;
        Ok(Self { name, head, rest, stamp })
    }

    /// A file that can be read at any place, with its stamp and size. A pipe is first copied into one.
    fn into_seekable(self) -> Result<(File, Stamp, u64)> {
        let Self { name, head, rest, stamp } = self;
        if let Some(size) = stamp.size() {
            return Ok((rest, stamp, size));
        }
        if kind_of(&rest).with_context(|| format!("reading {name}"))? == FileKind::Device {
            return Err(bad_input!("{name} is a device\n  give a file or a pipe"));
        }
        let copied = tempfile::tempfile().and_then(|mut copy| {
            let size = io::copy(&mut head.chain(rest), &mut copy)?;
            Ok((copy, Stamp::UNWATCHED, size))
        });
        copied.with_context(|| format!("copying {name} to the temporary folder"))
    }
}

fn open_text(source: Source, options: &ReadOptions, progress: &dyn Progress) -> Result<Opened> {
    let Source { name, head, rest, stamp } = source;
    let bytes = text::read_bytes(&name, &head, &rest, stamp.size());
    // First, since a change would explain any fault.
    stamp.require_unchanged(&rest, &name)?;
    let bytes = bytes?;
    let text = text::decode(&name, &bytes)?;
    let readings = Readings::of(TextFile {
        name: &name,
        text: &text,
        options: options.text,
        progress,
        chunk_bytes: CHUNK_BYTES,
        threads: thread_count(),
    })?;
    // To open a pipe would wait for its writer.
    let output = options
        .output
        .as_ref()
        .filter(|path| path.is_file())
        .and_then(|path| Handle::from_path(path).ok());
    Ok(Opened::Text {
        name,
        readings,
        is_output: output.is_some() && output == Handle::from_file(rest).ok(),
    })
}

fn open_npy(source: Source, notices: &mut Vec<String>) -> Result<(Layout, Storage)> {
    let name = source.name.clone();
    let (mut file, stamp, size) = source.into_seekable()?;
    io::Seek::rewind(&mut file).with_context(|| format!("reading {name}"))?;
    let (layout, start) = npy::read_header(&file).map_err(|why| bad_input!("{name} {why}"))?;
    let (needed, held) = (layout.bytes() as u64, size.saturating_sub(start));
    if held < needed {
        let Layout { shape, array_type, .. } = layout;
        return Err(bad_input!(
            "{name} is cut short: the shape {shape} of {array_type} takes {needed} bytes, and it holds {held}"
        ));
    }
    if held > needed {
        notices.push(format!("{name}: ignored {} bytes after the array", held - needed));
    }
    Ok((layout, Storage::File { file, start, stamp }))
}

fn open_raw(
    source: Source,
    array_type: ArrayType,
    notices: &mut Vec<String>,
) -> Result<(Layout, Storage)> {
    let (name, head, each) = (source.name.clone(), source.head.clone(), array_type.size());
    let (file, stamp, size) = source.into_seekable()?;
    let mut last = [0];
    let has_last = read_exact_at(&file, &mut last, size.saturating_sub(1)).is_ok();
    other_formats::refuse(&name, &head, has_last.then_some(last[0]))?;
    if other_formats::is_like_text(&head) {
        notices.push(format!("{name} looks like text, but its bytes are read as raw {array_type}; for text, end its name in .txt"));
    }
    if !(size as usize).is_multiple_of(each) {
        return Err(bad_input!(
            "{name} is cut short, or is not {array_type}: {size} bytes are not whole elements of {each}"
        ));
    }
    let layout = Layout::plain(array_type, Shape(vec![size as usize / each]));
    Ok((layout, Storage::File { file, start: 0, stamp }))
}
