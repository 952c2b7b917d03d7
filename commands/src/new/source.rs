//! Where a new project gets vecadd from. Nothing is published, so it is never a registry.

use anyhow::Result;
use serde::Serialize;
use std::fmt;
use std::path::Path;
use vecadd_arrays::{Name, bad_input};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The absolute path of a checkout.
    Path(String),
    Git(String),
}

impl Source {
    /// Reads a path, or an address in any form that git takes.
    pub fn parse(text: &str) -> Result<Self> {
        let short_form =
            text.split_once(':').filter(|(host, _)| host.contains('@') && !host.contains('/'));
        if let Some((scheme, rest)) = text.split_once("://") {
            let is_known = ["https", "http", "ssh", "git", "file"].contains(&scheme);
            if !is_known || rest.is_empty() || rest.contains(char::is_whitespace) {
                return Err(bad_input!(
                    "{text:?} is not the address of a git repository\n  it starts with https://, ssh://, git:// or file://, and has no spaces"
                ));
            }
            Ok(Self::Git(text.into()))
        } else if let Some((host, path)) = short_form.filter(|_| !Path::new(text).exists()) {
            // Cargo does not take git's `user@host:path`.
            Self::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/')))
        } else {
            Self::of_checkout(Path::new(text))
        }
    }

    /// The checkout that `folder` is in, if any.
    pub fn around(folder: &Path) -> Option<Result<Self>> {
        folder.ancestors().find(|folder| is_checkout(folder)).map(Self::of_checkout)
    }

    fn of_checkout(folder: &Path) -> Result<Self> {
        let whole = dunce::canonicalize(folder).ok().filter(|folder| is_checkout(folder)).ok_or_else(|| {
            bad_input!("{folder:?} is not a checkout of vecadd\n  give --source the folder that has vecadd's README.md, or a git address")
        })?;
        let text = whole
            .to_str()
            .ok_or_else(|| bad_input!("cargo cannot use {whole:?}, which is not UTF-8"))?;
        Ok(Self::Path(text.into()))
    }

    /// The keys of a dependency on the crate in this folder of vecadd, as TOML.
    pub(super) fn dependency(&self, folder: &str) -> String {
        let (key, place) = match self {
            Self::Git(address) => ("git", address.clone()),
            Self::Path(root) if folder == "." => ("path", root.clone()),
            Self::Path(root) => ("path", format!("{root}/{folder}")),
        };
        format!("{key} = {}", toml_writer::ToTomlValue::to_toml_value(&place))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Path(place) | Self::Git(place)) = self;
        Name::of(place).fmt(f)
    }
}

fn is_checkout(folder: &Path) -> bool {
    let manifest = std::fs::read_to_string(folder.join("toolchain/Cargo.toml"));
    manifest.is_ok_and(|text| text.contains("name = \"vecadd-build\""))
}
