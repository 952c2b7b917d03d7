//! Finds in LLVM's intermediate form what would not load, or would not give the CPU's bits.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

/// What the driver supplies when it loads the PTX.
const SUPPLIED: [&str; 4] = ["malloc", "free", "vprintf", "__assertfail"];

/// The errors, as the compiler would print them. They have places if `ir` has line tables.
pub fn in_ir(ir: &str) -> String {
    let undefined = Vec::from_iter(ir.lines().filter_map(undefined_name));
    let notes = Notes(
        ir.lines()
            .filter_map(|line| line.split_once(" = ").filter(|_| line.starts_with('!')))
            .collect(),
    );
    let uses = ir.lines().filter(|line| line.starts_with("  ") || line.starts_with('@'));
    let errors = uses.filter(|line| undefined_name(line).is_none()).filter_map(|line| {
        let fault = fault_in(line, &undefined)?;
        let place = notes.place_of(line).map(|place| format!("\n --> {place}")).unwrap_or_default();
        Some(format!("error: {fault}{place}"))
    });
    Vec::from_iter(BTreeSet::from_iter(errors)).join("\n\n")
}

fn symbols(line: &str) -> impl Iterator<Item = &str> {
    line.split('@').skip(1).filter_map(|rest| rest.split(['(', ',', ' ', ')']).next())
}

fn undefined_name(line: &str) -> Option<&str> {
    let is_declared = line.starts_with("declare ")
        || (line.starts_with('@') && line.split(' ').nth(2) == Some("external"));
    let name = symbols(line).next().filter(|_| is_declared)?;
    (!name.starts_with("llvm.") && !SUPPLIED.contains(&name)).then_some(name)
}

fn fault_in(line: &str, undefined: &[&str]) -> Option<String> {
    if let Some(name) = symbols(line).find(|name| undefined.contains(name)) {
        return Some(format!("`{name}` is used, but nothing defines it"));
    }
    let statement = line.strip_prefix("  ")?;
    let operation = statement.split_once(" = ").map_or(statement, |(_, operation)| operation);
    let is = |starts: &[&str]| starts.iter().any(|start| operation.starts_with(start));
    let calls = |starts: &[&str]| {
        symbols(operation).any(|name| starts.iter().any(|start| name.starts_with(start)))
    };
    let reason = if is(&["atomicrmw", "cmpxchg", "fence", "load atomic", "store atomic"]) {
        // They fault on a thread's own variables, where Rust allows them.
        "atomic types are not supported in kernels: use `Output::fetch_add`"
    } else if calls(&["llvm.fptosi.sat.i128", "llvm.fptoui.sat.i128"]) {
        "this compiler cannot cast a float to 128 bits: cast it to 64 bits first"
    } else if calls(&["llvm.fma.", "llvm.fmuladd."]) {
        // `floats` could not tell them from a part of `%`.
        "a fused multiply-add must come from `Math::mul_add`"
    } else if is(&["frem"])
        && ["0x7FF0000000000000", "0xFFF0000000000000"]
            .iter()
            .any(|infinity| operation.contains(&format!(", {infinity}")))
    {
        "this compiler gets `%` of a constant infinity wrong"
    } else {
        return None;
    };
    Some(reason.into())
}

/// The lines of the form `!7 = !DILocation(line: 3, column: 5, scope: !6, inlinedAt: !9)`, by number.
struct Notes<'a>(HashMap<&'a str, &'a str>);

impl<'a> Notes<'a> {
    fn field(&self, note: &str, name: &str) -> Option<&'a str> {
        let rest = self.0.get(note)?.split_once(&format!("{name}: "))?.1;
        rest.strip_prefix('"').map_or(rest.split([',', ')']).next(), |text| text.split('"').next())
    }

    /// Of the calls that were inlined to give this statement, the innermost in the user's workspace.
    fn place_of(&self, statement: &'a str) -> Option<String> {
        // Only the crate of kernels has line tables, and so a compile unit.
        let (unit, _) = self.0.iter().find(|(_, note)| note.contains("!DICompileUnit("))?;
        let workspace = self.field(self.field(unit, "file")?, "directory");
        let innermost = statement.split_once("!dbg ")?.1.split([',', ' ']).next();
        std::iter::successors(innermost, |call| self.field(call, "inlinedAt")).find_map(|call| {
            let file = self.field(self.field(call, "scope")?, "file")?;
            let path = self.field(file, "filename")?.replace("\\\\", "\\");
            let (line, column) = (self.field(call, "line")?, self.field(call, "column")?);
            let is_users = self.field(file, "directory") == workspace
                && Path::new(&path).is_relative()
                && line != "0";
            is_users.then(|| format!("{path}:{line}:{column}"))
        })
    }
}
