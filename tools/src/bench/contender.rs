//! The ways of adding that are compared.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

use Contender::*;

impl Contender {
    pub const ALL: [Self; 10] = [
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
    ];

    /// Its name in JSON, CSV and baselines, which never changes; and its label for people.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            CpuLoop => ("cpu_loop", "CPU loop"),
            CpuAllCores => ("cpu_all_cores", "CPU, all cores"),
            Simple => ("simple", "simple, back to back"),
            Tuned => ("tuned", "tuned, back to back"),
            SimpleSingle => ("simple_single_launch", "simple, one launch"),
            TunedSingle => ("tuned_single_launch", "tuned, one launch"),
            CopyAddCopy => ("copy_add_copy", "copy, add, copy"),
            RoundTrip => ("upload_add_download", "upload, add, download"),
            Pageable => ("host_to_host_pageable", "host to host, pageable"),
            Pinned => ("host_to_host_pinned", "host to host, pinned"),
        }
    }

    pub fn id(self) -> &'static str {
        self.names().0
    }

    pub fn label(self) -> &'static str {
        self.names().1
    }

    pub fn uses_gpu(self) -> bool {
        !matches!(self, CpuLoop | CpuAllCores)
    }

    /// Whether its data stays on the GPU, and so it is timed by the GPU's clock.
    pub fn is_resident(self) -> bool {
        matches!(self, Simple | Tuned | SimpleSingle | TunedSingle)
    }
}

impl serde::Serialize for Contender {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
