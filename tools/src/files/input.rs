//! Opens an input, and works out what it holds.

use super::array::{Array, Layout, Storage};
use super::array_type::ArrayType;
use super::format::{Format, is_standard};
use super::npy;
use super::shape::Shape;
use super::text::{self, TextOptions};
use crate::problem::bad_input;
use crate::progress::Progress;
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use vecadd_platform::FileKind;
use vecadd_platform::file::{kind_of, standard_input};

/// What people pass by mistake, by how it begins.
const OTHER_FORMATS: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "a zip archive, as .npz and .xlsx files are"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"\x89HDF", "an HDF5 file"),
    (b"\x80\x04\x95", "a pickle, which is never loaded"),
    (b"\x80\x05\x95", "a pickle, which is never loaded"),
];

pub struct ReadOptions {
    /// The type of the elements in raw binary inputs.
    pub raw_dtype: Option<ArrayType>,
    pub text: TextOptions,
}

/// A file whose first bytes have been read. A pipe cannot give them again.
struct Source {
    name: String,
    head: Vec<u8>,
    rest: File,
}

pub fn open(
    path: &Path,
    options: &ReadOptions,
    notices: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<Array> {
    let source = Source::open(path)?;
    let (name, format) = (source.name.clone(), Format::of(path));
    let (is_npy, may_be_raw) = (source.head == npy::MAGIC, format.is_none() && !is_standard(path));
    let other = OTHER_FORMATS.iter().find(|(magic, _)| source.head.starts_with(magic));
    let (layout, storage) = match (format, options.raw_dtype, other) {
        (Some(Format::Raw), Some(array_type), _) if !is_npy => open_raw(source, array_type)?,
        _ if is_npy => open_npy(source, notices)?,
        (_, Some(array_type), _) if may_be_raw => open_raw(source, array_type)?,
        (Some(Format::Raw), None, _) => {
            return Err(bad_input!(
                "{name} is raw binary, which does not say its type\n  name it, as in --raw-dtype f32"
            ));
        }
        (.., Some((_, what))) => {
            return Err(bad_input!("{name} is {what}\n  unpack it, or save it as .npy or .csv"));
        }
        (Some(Format::Npy), ..) => open_npy(source, notices)?,
        _ => {
            let bytes = io::Cursor::new(source.head).chain(source.rest);
            let table = text::read(&name, bytes, &options.text, notices, progress)?;
            (Layout::plain(table.array_type, table.shape()), Storage::Text(table))
        }
    };
    Ok(Array { name, layout, storage })
}

impl Source {
    fn open(path: &Path) -> Result<Self> {
        let (name, file) = match is_standard(path) {
            true => ("standard input".into(), standard_input()),
            false => (path.display().to_string(), File::open(path)),
        };
        let mut head = Vec::new();
        let rest = file
            .and_then(|file| {
                (&file).take(npy::MAGIC.len() as u64).read_to_end(&mut head).and(Ok(file))
            })
            .map_err(|error| bad_input!("cannot read {name}: {error}"))?;
        Ok(Self { name, head, rest })
    }

    /// A file that can be read at any place, and its size. A pipe is first copied into one.
    fn into_seekable(self) -> Result<(File, u64)> {
        let Self { name, head, rest } = self;
        let reading = || format!("reading {name}");
        match kind_of(&rest).with_context(reading)? {
            FileKind::Regular => {
                return rest.metadata().map(|about| (rest, about.len())).with_context(reading);
            }
            FileKind::Device => {
                return Err(bad_input!("{name} is a device\n  give a file or a pipe"));
            }
            FileKind::Pipe => {}
        }
        let copied = tempfile::tempfile().and_then(|mut copy| {
            io::copy(&mut head.chain(rest), &mut copy).map(|size| (copy, size))
        });
        copied.with_context(|| format!("copying {name} to the temporary folder"))
    }
}

fn open_npy(source: Source, notices: &mut Vec<String>) -> Result<(Layout, Storage)> {
    let name = source.name.clone();
    let (mut file, size) = source.into_seekable()?;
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
    Ok((layout, Storage::File { file, start }))
}

fn open_raw(source: Source, array_type: ArrayType) -> Result<(Layout, Storage)> {
    let (name, each) = (source.name.clone(), array_type.size());
    let (file, size) = source.into_seekable()?;
    if !(size as usize).is_multiple_of(each) {
        return Err(bad_input!(
            "{name} is cut short, or is not {array_type}: {size} bytes are not whole elements of {each}"
        ));
    }
    let layout = Layout::plain(array_type, Shape(vec![size as usize / each]));
    Ok((layout, Storage::File { file, start: 0 }))
}
