//! Lists the files in a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Contents by name.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Each wanted file in the wanted folders, with its name from `folder` on. Hidden ones are left out, since
/// editors keep their locks and backups in them.
pub fn files_under(
    folder: &Path,
    is_wanted: &dyn Fn(&Path) -> bool,
) -> io::Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(naming(folder))? {
        let (path, last) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        let Some(last) = last.to_str().filter(|last| !last.starts_with('.') && is_wanted(&path))
        else {
            continue;
        };
        if path.is_dir() {
            let inner = files_under(&path, is_wanted)?.into_iter();
            found.extend(inner.map(|(inside, path)| (format!("{last}/{inside}"), path)));
        } else {
            found.push((last.into(), path));
        }
    }
    Ok(found)
}

/// Puts a path in an error's message.
pub fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
