//! Proves that PTX will load, and if it will not, says why and in which kernels.

use crate::ptx::outline::Outline;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

/// How the back end starts the name of a function that stands for what it cannot compile. The rest is
/// its message, in hexadecimal.
const REFUSAL: &str = "__vecadd_refuses_";

/// The errors, as the compiler would print them. `ptx` is written to `file` for ptxas to read.
pub fn errors_in(
    ptx: &str,
    file: &Path,
    mut ptxas: Command,
    target: &str,
) -> io::Result<Option<String>> {
    let outline = Outline::of(ptx);
    let mut errors = refusals(&outline);
    if errors.is_empty() {
        fs::write(file, ptx)?;
        let cubin = file.with_extension("cubin");
        let output = ptxas.args(["--gpu-name", target, "-o"]).args([&cubin, file]).output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        errors.extend(said.lines().filter_map(|line| reword(line, &outline, target)));
        if errors.is_empty() && !output.status.success() {
            errors.insert(format!("error: ptxas ended with {}: {said}", output.status));
        }
    }
    Ok((!errors.is_empty()).then(|| Vec::from_iter(errors).join("\n\n")))
}

fn refusals(outline: &Outline) -> BTreeSet<String> {
    let refusal = |name: &str| {
        let bytes = name.strip_prefix(REFUSAL)?.as_bytes().chunks(2);
        let bytes = bytes.map(|digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
        let message = String::from_utf8(bytes.collect::<Option<_>>()?).ok()?;
        Some(format!("error: {}{message}", in_kernels(outline, name)))
    };
    let mut found = BTreeSet::from_iter(outline.names().filter_map(refusal));
    // The others are the same mistakes, as seen from inside a library.
    if found.iter().any(|error| error.contains("-->")) {
        found.retain(|error| error.contains("-->"));
    }
    found
}

/// ptxas says `ptxas FILE, line 7; error   : WHAT`, or leaves out the place and quotes a name.
fn reword(line: &str, outline: &Outline, target: &str) -> Option<String> {
    let (head, what) = line.split_once(" : ")?;
    // It only warns of a variable that nobody defines, and then makes one up.
    let is_undefined = what.starts_with("Unresolved extern");
    if what.contains("aborted due to errors") || (head.trim().ends_with("warning") && !is_undefined)
    {
        return None;
    }
    let number = head.rsplit_once(", line ").and_then(|(_, rest)| rest.split(';').next());
    let at_line = number.and_then(|number| outline.at_line(number.parse().ok()?));
    let quoted = what.split('\'').nth(1).unwrap_or_default();
    let kernels = in_kernels(outline, at_line.map_or(quoted, |(name, _)| name));
    Some(match at_line {
        _ if is_undefined => format!("error: {kernels}`{quoted}` is used, but nothing defines it"),
        Some((_, statement)) => {
            format!("error: {kernels}ptxas rejects `{statement}` for {target}: {what}")
        }
        None if what.contains("too much shared data") => {
            let sizes = what.split(['(', ' ']).filter_map(|word| word.strip_prefix("0x"));
            let sizes = sizes.filter_map(|digits| usize::from_str_radix(digits, 16).ok());
            let [used, most] = Vec::from_iter(sizes).try_into().ok()?;
            format!("error: {kernels}the shared arrays take {used} bytes, and a block has {most}")
        }
        None => format!("error: {kernels}ptxas rejects the PTX for {target}: {what}"),
    })
}

fn in_kernels(outline: &Outline, name: &str) -> String {
    let names = BTreeSet::from_iter(outline.entries_that_reach(name).map(declared_name));
    match Vec::from_iter(names)[..] {
        [] => String::new(),
        [one] => format!("in the kernel `{one}`: "),
        ref several => format!("in the kernels `{}`: ", several.join("`, `")),
    }
}

/// The `saxpy` of `tuned_saxpy`, or of `tuned_f32_saxpy`.
pub fn declared_name(entry: &str) -> &str {
    let is_type = |word: &str| word.trim_start_matches(['b', 'f', 'i', 'u']).parse::<u8>().is_ok();
    match entry.split_once('_') {
        Some(("tuned" | "paired" | "general" | "reduce" | "runs" | "spread", rest)) => rest
            .split_once('_')
            .filter(|(word, _)| is_type(word))
            .map_or(rest, |(_, function)| function),
        _ => entry,
    }
}
