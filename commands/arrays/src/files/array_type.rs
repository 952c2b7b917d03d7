//! An array's element type, and NumPy 2's rules for mixing two of them.

use crate::dtype;
use std::fmt;
use vecadd_host::element::Dtype;

/// A real type, or a complex one, which is added as pairs of its `part`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayType {
    pub part: Dtype,
    pub is_complex: bool,
}

/// As in NumPy, an empty array is of floats.
impl Default for ArrayType {
    fn default() -> Self {
        Self::real(Dtype::F64)
    }
}

/// Same-kind casting goes only down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Unsigned,
    Signed,
    Float,
    Complex,
}

impl ArrayType {
    pub const COMPLEX128: Self = Self { part: Dtype::F64, is_complex: true };
    pub const WIDEST_INTEGERS: [Self; 2] = [Self::real(Dtype::I64), Self::real(Dtype::U64)];

    pub const fn real(part: Dtype) -> Self {
        Self { part, is_complex: false }
    }

    /// Where f16 and bf16 both fit, f16 comes first.
    pub fn all() -> impl Iterator<Item = Self> {
        let complex = [Dtype::F32, Dtype::F64].map(|part| Self { part, is_complex: true });
        Dtype::ALL.map(Self::real).into_iter().chain(complex)
    }

    pub fn of(kind: Kind, size: usize) -> Option<Self> {
        Self::all().find(|each| each.kind() == kind && each.size() == size)
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase();
        let complex = Self::all().find(|each| each.is_complex && each.to_string() == name);
        complex
            .map_or_else(|| dtype::parse(text).map(Self::real), Ok)
            .map_err(|types| format!("{types}, complex64, complex128"))
    }

    pub fn kind(self) -> Kind {
        match self.part {
            _ if self.is_complex => Kind::Complex,
            Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => Kind::Unsigned,
            Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => Kind::Signed,
            Dtype::F16 | Dtype::Bf16 | Dtype::F32 | Dtype::F64 => Kind::Float,
        }
    }

    pub fn is_integer(self) -> bool {
        self.kind() <= Kind::Signed
    }

    pub fn parts(self) -> usize {
        if self.is_complex { 2 } else { 1 }
    }

    pub fn size(self) -> usize {
        self.parts() * self.part.size()
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> [i128; 2] {
        let values = 1i128 << (8 * self.size());
        let least = if self.kind() == Kind::Signed { -values / 2 } else { 0 };
        [least, least + values - 1]
    }

    /// Whether an integer type holds both of these.
    pub fn holds(self, [least, greatest]: [i128; 2]) -> bool {
        self.range()[0] <= least && greatest <= self.range()[1]
    }

    /// The type of the sum, as `numpy.result_type` gives it.
    pub fn promote(self, other: Self) -> Self {
        let part = promote_parts(Self::real(self.part), Self::real(other.part));
        Self { part, is_complex: self.is_complex || other.is_complex }
    }
}

fn promote_parts(a: ArrayType, b: ArrayType) -> Dtype {
    let (low, high) = if a.kind() <= b.kind() { (a, b) } else { (b, a) };
    let size = match low.kind() == high.kind() {
        true if low != high && low.size() == high.size() => return Dtype::F32, // f16 with bf16
        true => low.size(),
        // A sign or a fraction takes room, so the lower kind needs twice its own size.
        false => 2 * low.size(),
    };
    if size <= high.size() {
        return high.part;
    }
    ArrayType::of(high.kind(), size).map_or(Dtype::F64, |wider| wider.part)
}

impl fmt::Display for ArrayType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_complex { write!(f, "complex{}", 8 * self.size()) } else { self.part.fmt(f) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_promote_to_one_that_holds_both() {
        for case in [
            "u8 u32 u32",
            "i8 u8 i16",
            "i64 u32 i64",
            "i8 u64 f64",
            "u8 f16 f16",
            "i16 f16 f32",
            "i32 f32 f64",
            "u64 f16 f64",
            "bf16 bf16 bf16",
            "bf16 i8 bf16",
            "bf16 f16 f32",
            "f16 complex64 complex64",
            "i32 complex64 complex128",
        ] {
            let types: Vec<_> =
                case.split(' ').map(|name| ArrayType::parse(name).unwrap()).collect();
            assert_eq!([types[0].promote(types[1]), types[1].promote(types[0])], [types[2]; 2]);
        }
    }
}
