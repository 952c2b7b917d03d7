//! The ways of doing an operation that are compared.

use super::op::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Contender {
    CpuLoop,
    CpuAllCores,
    Simple,
    Tuned,
    SimpleSingle,
    TunedSingle,
    CopyAddCopy,
    RoundTrip,
    Pageable,
    Pinned,
    CpuLoopWarm,
    CpuAllCoresWarm,
    TunedWarm,
    TunedRepeated,
    TunedHolding,
}

use Contender::*;

/// Each one in the order of the enum, with its lasting name in JSON, CSV and baselines, and its label for people.
const NAMES: [(Contender, &str, &str); 15] = [
    (CpuLoop, "cpu_loop", "CPU loop"),
    (CpuAllCores, "cpu_all_cores", "CPU, all cores"),
    (Simple, "simple", "simple, back to back"),
    (Tuned, "tuned", "tuned, back to back"),
    (SimpleSingle, "simple_single_launch", "simple, one launch"),
    (TunedSingle, "tuned_single_launch", "tuned, one launch"),
    (CopyAddCopy, "copy_add_copy", "copy, add, copy"),
    (RoundTrip, "upload_add_download", "upload, run, download"),
    (Pageable, "host_to_host_pageable", "host to host, pageable"),
    (Pinned, "host_to_host_pinned", "host to host, pinned"),
    (CpuLoopWarm, "cpu_loop_warm", "CPU loop, warm"),
    (CpuAllCoresWarm, "cpu_all_cores_warm", "CPU, all cores, warm"),
    (TunedWarm, "tuned_warm", "tuned, warm"),
    (TunedRepeated, "tuned_repeated", "tuned, warm, in repeat"),
    (TunedHolding, "tuned_holding_inputs", "tuned, holding inputs"),
];

impl Contender {
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(contender, ..)| contender)
    }

    pub fn id(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn label(self) -> &'static str {
        NAMES[self as usize].2
    }

    pub fn with_id(id: &str) -> Option<Self> {
        Self::all().find(|contender| contender.id() == id)
    }

    /// One contender, or a group of them.
    pub fn named(name: &str) -> Vec<Self> {
        let is_named = |contender: &Self| match name {
            "kernels" => contender.is_resident(),
            "transfers" => contender.uses_gpu() && !contender.is_resident(),
            "cpu" => !contender.uses_gpu(),
            id => contender.id() == id,
        };
        Self::all().filter(is_named).collect()
    }

    /// The library's way for data in ordinary host memory.
    pub fn with_transfers(op: Op) -> Self {
        if Pageable.does(op) { Pageable } else { RoundTrip }
    }

    pub fn uses_gpu(self) -> bool {
        !matches!(self, CpuLoop | CpuAllCores | CpuLoopWarm | CpuAllCoresWarm)
    }

    /// Whether its data stays on the GPU, and so it is timed by the GPU's clock.
    pub fn is_resident(self) -> bool {
        matches!(
            self,
            Simple | Tuned | SimpleSingle | TunedSingle | TunedWarm | TunedRepeated | TunedHolding
        )
    }

    /// Whether it works on the same arrays again and again, so that they may stay in a cache.
    pub fn is_warm(self) -> bool {
        matches!(self, CpuLoopWarm | CpuAllCoresWarm | TunedWarm | TunedRepeated)
    }

    pub fn does(self, op: Op) -> bool {
        match self {
            Simple | SimpleSingle | CopyAddCopy => op == Op::Add,
            Pageable | Pinned | TunedHolding => op != Op::Dot,
            _ => true,
        }
    }
}

impl serde::Serialize for Contender {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
