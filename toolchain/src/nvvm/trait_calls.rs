//! Refuses a call that Rust 1.63 gives to one of the user's traits, and the host's Rust to a newer method of its own.
//!
//! The PTX lists the calls, so this needs no toolchain, and is done again after an update of Rust.

use crate::failure::Failure;
use crate::{ptx::records, rustc};
use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

/// `kernels` is the crate's folder, and `out` one for a file to compile.
pub fn require_alike(ptx: &str, kernels: &Path, out: &Path) -> Result<(), Failure> {
    let calls = Vec::from_iter(records::of_kind(ptx, "call").flat_map(<[&str; 4]>::try_from));
    if calls.is_empty() {
        return Ok(());
    }
    let file = out.join("trait_calls.rs");
    fs::write(&file, String::from_iter(calls.iter().map(probe)) + "extern crate alloc;\n")?;
    let mut command = rustc::command();
    command.args([
        "--edition=2021",
        "--crate-type=lib",
        "--emit=metadata",
        "--error-format=short",
        "--cap-lints=allow",
    ]);
    let output = command.arg("--out-dir").args([out, &file]).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    let lines = said
        .lines()
        .filter_map(|line| line.split_once("trait_calls.rs:")?.1.split(':').next()?.parse().ok());
    let errors = BTreeSet::from_iter(lines.filter_map(|line: usize| calls.get(line - 1)).map(|[name, _, of, place]| {
        format!(
            "error: on the GPU this is your trait's `{name}`, and on the CPU the one that Rust's library now has for `{of}`\n \
             --> {}/{place}\nName the trait, as in `YourTrait::{name}`, or rename its item.",
            kernels.display()
        )
    }));
    match (output.status.success(), errors.is_empty()) {
        (true, _) => Ok(()),
        (false, true) => {
            Err(io::Error::other(format!("rustc failed on {}: {said}", file.display())).into())
        }
        (false, false) => Err(Failure::Rejected(Vec::from_iter(errors).join("\n\n"))),
    }
}

/// A line that compiles only if nothing of this name comes before a trait's item. Rust's own names are ASCII.
fn probe([name, receiver, of, _]: &[&str; 4]) -> String {
    if name.contains('\\') {
        return "\n".into();
    }
    let (name, of) = (format!("r#{}", name.trim_start_matches("r#")), of.replace('\\', ""));
    let (parameter, call) = match *receiver {
        "" => (String::new(), format!("<{of}>::{name}()")),
        "self" => (format!("value: {of}"), format!("value.{name}()")),
        _ => (format!("value: &mut ({of})"), format!("(*value).{name}()")),
    };
    let unsized_too = if *receiver == "self" { "" } else { ": ?Sized" };
    format!(
        "const _: () = {{ struct Own; trait Probe {{ fn {name}({receiver}) -> Own; }} \
         impl<T{unsized_too}> Probe for T {{ fn {name}({receiver}) -> Own {{ Own }} }} \
         fn probe({parameter}) -> Own {{ {call} }} }};\n"
    )
}
