//! A process that runs cases with one build's PTX, and prints a line for each.

use crate::rows::{Rows, ROWS};
use vecadd::{Kernels, Result};
use vecadd_conformance::{groups, Group, Place, PLANTED};

pub const AGREES: &str = "agrees";

#[derive(Clone, Copy)]
pub struct Case {
    group: Group,
    number: usize,
    pub name: &'static str,
    pub source: &'static str,
}

/// The planted ones come first, so the rest show that a fault hides no other case.
pub fn cases(build: &str) -> Vec<Case> {
    let of_group = |group: Group| {
        let numbered = group.cases.iter().enumerate();
        numbered.map(move |(number, &(name, source))| Case { group, number, name, source })
    };
    [PLANTED].into_iter().chain(groups(build.starts_with("rustc"))).flat_map(of_group).collect()
}

/// It stops after a fault, since its process cannot use the GPU again.
pub fn run(seed: u64, (build, ptx): (&str, &'static str), first: usize) -> Result<()> {
    let builds = Box::leak(Box::new([((5, 2), ptx)]));
    // SAFETY: the build script compiled this PTX from this package's cases.
    let kernels = unsafe { Kernels::new((env!("CARGO_PKG_NAME"), Ok(builds))) };
    let (gpu, rows) = (vecadd::open_gpu(0)?.with_kernels(kernels)?, Rows::new(seed));
    let on_gpu = gpu.upload(rows.bytes())?;
    for Case { group, number, source, .. } in cases(build).into_iter().skip(first) {
        // SAFETY: `Rows` are aligned and fill whole blocks, and there is a result for each.
        let launch = |place, results: &mut [u64]| unsafe { (group.launch)(place, number, results) };
        let mut expected = vec![0; ROWS];
        let verdict = launch(Place::Cpu(rows.bytes()), &mut expected).and_then(|()| {
            let mut got = Vec::from_iter(expected.iter().map(|bits| !bits));
            launch(Place::Gpu(&gpu, &on_gpu), &mut got)?;
            let wrong = Vec::from_iter((0..ROWS).filter(|&row| got[row] != expected[row]));
            Ok(wrong.first().map_or(AGREES.into(), |&row| {
                let (count, operands) = (wrong.len(), rows.describe(row, source));
                format!(
                    "{count} rows differ: {:#x}, not {:#x}, in {operands}",
                    got[row], expected[row]
                )
            }))
        });
        match verdict {
            Ok(verdict) => println!("{verdict}"),
            Err(fault) => {
                println!("{}", fault.to_string().replace('\n', ";"));
                break;
            }
        }
    }
    Ok(())
}
