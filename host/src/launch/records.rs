//! Holds what the PTX says that it was made from against what the CPU's build of the same kernels says.
//!
//! vecadd-build ends the PTX with lines of `// vecadd: `, a kind, and fields, all parted by tabs. PTX from elsewhere
//! has none, and whoever loads it answers for it.

use crate::error::{Error, ErrorKind, Result};
use std::collections::HashMap;
use vecadd_device::cpu::Entry;

/// They only let a crate use the system, which a GPU does not have.
const CPU_FEATURES: [&str; 3] = ["/default", "/std", "/alloc"];

/// By kind and then by name, the rest of each line.
#[derive(Debug)]
pub struct Records(HashMap<String, HashMap<String, Vec<String>>>);

impl Records {
    pub fn of(ptx: &str) -> Self {
        let mut kinds = HashMap::<_, HashMap<_, _>>::new();
        for line in ptx.split("\n// vecadd: ").skip(1).filter_map(|rest| rest.lines().next()) {
            let mut fields = line.split('\t').map(String::from);
            if let (Some(kind), Some(name)) = (fields.next(), fields.next()) {
                kinds.entry(kind).or_default().entry(name).or_insert(fields.collect());
            }
        }
        Self(kinds)
    }

    fn fields(&self, kind: &str, name: &str) -> Option<impl Iterator<Item = &str> + use<'_>> {
        Some(self.0.get(kind)?.get(name)?.iter().map(String::as_str))
    }

    pub fn require_agreement(&self, declared: &Entry) -> Result<()> {
        let mut in_origin =
            declared.name.origin.1.lines().filter_map(|line| self.difference_from(line));
        let Some((difference, cure)) = in_origin.next().or_else(|| self.other_layout(declared))
        else {
            return Ok(());
        };
        let message =
            format!("the kernels of {} cannot run on a GPU: {difference}", declared.name.package);
        Err(Error::new(ErrorKind::StalePtx, message).note(cure))
    }

    /// What only one build has is no difference: it is a file that nothing uses yet, or a crate for one target.
    fn difference_from(&self, line_of_cpu: &str) -> Option<(String, String)> {
        let mut on_cpu = line_of_cpu.split('\t');
        let (kind, name) = (on_cpu.next()?, on_cpu.next()?);
        let [on_gpu, on_cpu]: [Vec<_>; 2] = [self.fields(kind, name)?.collect(), on_cpu.collect()];
        let allowed = Vec::from_iter(self.fields("allowed", "cpu-features").into_iter().flatten());
        let is_allowed = |flag: &&str| {
            allowed.contains(flag) || CPU_FEATURES.iter().any(|end| flag.ends_with(end))
        };
        let is_odd =
            |flag: &&str| on_cpu.contains(flag) != on_gpu.contains(flag) && !is_allowed(flag);
        let odd = on_cpu.iter().chain(&on_gpu).copied().filter(is_odd).min()?;
        if kind == "hash" {
            let cure = match name.starts_with("the variable CARGO_") {
                true => "the kernel toolchain gives its own value to that, so use a constant",
                false => {
                    "cargo misses some changes, such as a file that is put back: run `cargo clean`, and remove ptx/ if this remains"
                }
            };
            return Some((
                format!("{name} differs between the CPU's build and the GPU's"),
                cure.into(),
            ));
        }
        let [on, off] = if on_cpu.contains(&odd) { ["CPU", "GPU"] } else { ["GPU", "CPU"] };
        let (flag, cure) = match odd.strip_prefix("feature=") {
            Some(feature) => (
                format!("the feature {feature}"),
                "turn it on in the program's [dependencies] or [features], where the GPU's build sees it".into(),
            ),
            None if name == "self" => (
                format!("the cfg {odd}"),
                "the GPU's build takes that from the program's own profile and from RUSTFLAGS, so set it there".into(),
            ),
            None => (
                format!("the feature {odd}"),
                format!(
                    "turn it on in the kernels' Cargo.toml, or if it changes no result, put this under [package] there: \
                     metadata.vecadd.cpu-features = [\"{odd}\"]"
                ),
            ),
        };
        Some((format!("{flag} is on in the {on}'s build, and off in the {off}'s"), cure))
    }

    fn other_layout(&self, declared: &Entry) -> Option<(String, String)> {
        let on_gpu = self.fields("layouts", &declared.name.to_string())?;
        let (on_cpu, on_gpu) =
            (declared.layouts.as_slice().iter().zip(on_gpu)).find(|(on_cpu, on_gpu)| {
                *on_gpu != format!("{} {:016x}", on_cpu.size, on_cpu.digest)
            })?;
        let (name, size) = ((on_cpu.name)(), on_cpu.size.to_string());
        let difference = match on_gpu.split(' ').next() {
            Some(other) if other != size => {
                format!("`{name}` has {size} bytes on the CPU, and {other} on the GPU")
            }
            _ => {
                format!("`{name}` has other fields or another alignment on the CPU than on the GPU")
            }
        };
        Some((
            difference,
            "a type that passes between them must not depend on the target, as by a `cfg`".into(),
        ))
    }
}
