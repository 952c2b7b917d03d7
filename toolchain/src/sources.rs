//! All that a crate's PTX is made from.

use crate::scripts::COMPILER_FILES;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A GPU takes the newest that it can run. sm_90 adds overlapped launches, and sm_52 runs on any.
const DEFAULT_BUILDS: &str = "sm_90 sm_90\nsm_52 sm_52\n";

/// One PTX file to make: a line of `builds`.
#[derive(Clone, Debug)]
pub struct Build {
    /// The file's name, without `.ptx`.
    pub name: String,
    /// Such as `sm_52`.
    pub target: String,
    /// The crate's features, with commas between them.
    pub features: String,
    /// Whether it may use functions that a library supplies when it is loaded.
    pub is_linked_later: bool,
}

/// The files, as they were when they were read. The fingerprint and the compiler both take them from
/// here, so an edit in the meantime cannot set the two apart.
pub struct Sources {
    /// The crate of kernels.
    pub folder: PathBuf,
    /// What to make of it, with the newest target first unless it has a file `builds`.
    pub builds: Vec<Build>,
    /// Each is named as in a checkout of vecadd: under `kernels/`, `device/` or `toolchain/`.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Sources {
    /// Reads a user's crate.
    pub fn read(folder: &Path) -> io::Result<Self> {
        Self::with_builds(folder, DEFAULT_BUILDS)
    }

    /// Reads vecadd's own crate, whose file `builds` lists its PTX files.
    pub fn read_listed(folder: &Path) -> io::Result<Self> {
        let list = folder.join("builds");
        Self::with_builds(folder, &fs::read_to_string(&list).map_err(naming(&list))?)
    }

    fn with_builds(folder: &Path, list: &str) -> io::Result<Self> {
        let mut files = BTreeMap::from([("kernels/builds".into(), list.into())]);
        add_rust_files(&mut files, &folder.join("src"), "kernels/src")?;
        add_rust_files(&mut files, Path::new(vecadd_device::SOURCE_FOLDER), "device/src")?;
        files.retain(|name, _| !name.starts_with("device/src/cpu/"));
        files.extend(
            COMPILER_FILES.iter().map(|&(name, text)| (format!("toolchain/{name}"), text.into())),
        );
        let builds = list.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
            let mut words = line.split_whitespace().map(String::from);
            Some(Build {
                name: words.next()?,
                target: words.next()?,
                features: words.next().unwrap_or_default(),
                is_linked_later: words.next().is_some_and(|word| word == "linked-later"),
            })
        });
        Ok(Self { folder: folder.into(), builds: builds.collect(), files })
    }

    /// A file's name as its owner knows it.
    pub fn describe(&self, name: &str) -> String {
        match name.strip_prefix("kernels/src/") {
            Some(inside) => format!("{}/src/{inside}", self.folder.display()),
            None if name.starts_with("ptx/") => name.into(),
            None => format!("vecadd's {name}"),
        }
    }
}

/// Hidden files are left out, since editors keep their locks and backups in them.
fn add_rust_files(
    files: &mut BTreeMap<String, Vec<u8>>,
    folder: &Path,
    name: &str,
) -> io::Result<()> {
    for entry in fs::read_dir(folder).map_err(naming(folder))? {
        let (path, last) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        let Some(last) = last.to_str().filter(|last| !last.starts_with('.')) else { continue };
        if path.is_dir() {
            add_rust_files(files, &path, &format!("{name}/{last}"))?;
        } else if last.ends_with(".rs") {
            files.insert(format!("{name}/{last}"), fs::read(&path).map_err(naming(&path))?);
        }
    }
    Ok(())
}

/// Puts a path in an error's message.
pub fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
