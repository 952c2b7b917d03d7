//! The operations of the STREAM benchmark.

use serde::Serialize;
use std::fmt;
use vecadd_host::element::Dtype;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&str")]
pub enum Op {
    Copy,
    Scale,
    Add,
    Triad,
    Dot,
}

impl Op {
    pub const ALL: [Self; 5] = [Self::Copy, Self::Scale, Self::Add, Self::Triad, Self::Dot];

    /// Its name in flags, JSON and CSV, which never changes.
    pub fn name(self) -> &'static str {
        ["copy", "scale", "add", "triad", "dot"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|op| op.name() == name)
    }

    pub fn inputs(self) -> usize {
        if matches!(self, Self::Copy | Self::Scale) { 1 } else { 2 }
    }

    /// The arrays that it reads or writes, which its bandwidth counts.
    pub fn arrays(self) -> usize {
        self.inputs() + usize::from(self != Self::Dot)
    }

    pub fn takes(self, dtype: Dtype) -> bool {
        self == Self::Add || matches!(dtype, Dtype::F32 | Dtype::F64)
    }
}

impl From<Op> for &str {
    fn from(op: Op) -> Self {
        op.name()
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
