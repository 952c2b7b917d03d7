//! The command line of the compiler that is running this macro.

use std::path::{Path, PathBuf};
use std::{env, fs};

pub struct Invocation {
    arguments: Vec<String>,
    /// The package's.
    pub folder: PathBuf,
    /// The crate's first file.
    pub root: PathBuf,
}

impl Invocation {
    /// `None` in a program, a test or an editor, none of which is ever compiled for a GPU.
    pub fn of_library() -> Option<Self> {
        let mut arguments = Vec::new();
        for argument in env::args_os().map(|argument| argument.to_string_lossy().into_owned()) {
            match argument.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()) {
                Some(list) => arguments.extend(list.lines().map(String::from)),
                None => arguments.push(argument),
            }
        }
        let root = arguments.iter().find(|argument| argument.ends_with(".rs"))?;
        let (root, folder) = (Path::new(root), PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?));
        let (root, folder) = (root.canonicalize().ok()?, folder.canonicalize().ok()?);
        let invocation = Self { arguments, folder, root };
        let is_library = invocation.values_of("--crate-type").any(|kind| kind.ends_with("lib"));
        is_library.then_some(invocation)
    }

    /// Each comes after the option, or is joined to it.
    pub fn values_of<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        self.arguments.iter().enumerate().filter_map(move |(place, argument)| {
            match argument.strip_prefix(option)? {
                "" => self.arguments.get(place + 1).map(String::as_str),
                joined => Some(joined.strip_prefix('=').unwrap_or(joined)),
            }
        })
    }

    /// Those that do not come from the target.
    pub fn cfgs(&self) -> impl Iterator<Item = String> + '_ {
        let setting = |name| self.values_of("-C").filter_map(|it| it.strip_prefix(name)).last();
        let asserts = match setting("debug-assertions") {
            Some(value) => !["=n", "=no", "=off", "=false"].contains(&value),
            None => matches!(setting("opt-level="), None | Some("0")),
        };
        let all = self.values_of("--cfg").chain(asserts.then_some("debug_assertions"));
        all.map(|cfg| cfg.replace(" = ", "="))
    }
}
