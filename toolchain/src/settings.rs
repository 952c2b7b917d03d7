//! The `cfg`s and the variables of the CPU's build, as far as the kernels name them. The GPU's build is given the same.
//!
//! A build script can only foresee these. If it is wrong, the launch finds that the two builds differ.

use crate::files::Files;
use std::collections::{BTreeMap, BTreeSet};
use std::env;

/// The rest are left out, so that one stored PTX serves every profile and machine.
pub struct Settings {
    pub cfgs: BTreeSet<String>,
    pub variables: BTreeMap<String, Option<String>>,
    /// Whether the kernels include files as bytes or strings, which any of their files may then be.
    pub includes_data: bool,
}

impl Settings {
    pub fn named_in(files: &Files) -> Self {
        let rust = files.iter().filter(|(name, _)| is_rust(name));
        let source = String::from_iter(rust.map(|(_, bytes)| String::from_utf8_lossy(bytes)));
        let flags =
            env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().replace("--cfg\x1f", "--cfg=");
        let cfgs = flags.split('\x1f').filter_map(|flag| flag.strip_prefix("--cfg="));
        let asserts = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").map(|_| "debug_assertions");
        let is_named = |cfg: &&str| match cfg.rsplit('=').next().unwrap_or(cfg).trim() {
            "debug_assertions" => source.contains("debug_assert"),
            name => source.contains(name),
        };
        let calls = source
            .split("env!")
            .skip(1)
            .filter_map(|rest| rest.trim_start().strip_prefix(['(', '[', '{']));
        let names = calls.filter_map(|call| call.trim_start().strip_prefix('"')?.split('"').next());
        // Cargo gives each crate its own values of these.
        let names = names.filter(|&name| name != "OUT_DIR" && !name.starts_with("CARGO_"));
        let names = names.filter(|name| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        });
        Self {
            cfgs: cfgs.chain(asserts).filter(is_named).map(String::from).collect(),
            variables: names.map(|name| (name.into(), env::var(name).ok())).collect(),
            includes_data: source.contains("include_bytes") || source.contains("include_str"),
        }
    }

    /// For the fingerprint.
    pub fn as_files(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        let cfgs =
            self.cfgs.iter().map(|cfg| (format!("the cfg {}", cfg.escape_debug()), Vec::new()));
        cfgs.chain(
            self.variables
                .iter()
                .map(|(name, value)| (format!("the variable {name}"), format!("{value:?}").into())),
        )
    }

    /// Lines of `sh` that give them to the compiler whose arguments are `$@`.
    pub fn as_script(&self) -> String {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
        let cfgs = self.cfgs.iter().map(|cfg| format!("set -- \"$@\" --cfg {}\n", quoted(cfg)));
        let variables = self.variables.iter().map(|(name, value)| match value {
            Some(value) => format!("export {name}={}\n", quoted(value)),
            None => format!("unset {name}\n"),
        });
        cfgs.chain(variables).collect()
    }
}

/// Of a name in the fingerprint, such as `src/lib.rs of dice v0.1.0`.
pub fn is_rust(name: &str) -> bool {
    name.ends_with(".rs") || name.contains(".rs of ")
}
