//! The entries that a text of PTX declares, and what each takes.

use std::fmt;

/// The sizes of an entry's parameters, a byte each, with the last one's lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizes(pub u128);

impl Sizes {
    /// A size or a count that does not fit becomes the greatest that does, which no declaration has.
    fn of(parameters: &str) -> Self {
        let size = |parameter| size_of(parameter).and_then(|size| u8::try_from(size).ok());
        let sizes = parameters.split(".param").skip(1).map(size);
        Self(sizes.fold(0, |all: u128, size| {
            all.saturating_mul(256) | u128::from(size.filter(|&size| size > 0).unwrap_or(u8::MAX))
        }))
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes = Vec::from_iter(self.0.to_be_bytes().into_iter().skip_while(|&size| size == 0));
        write!(f, "parameters of {sizes:?} bytes")
    }
}

/// Of `.u64 name` or `.align 8 .b8 name[16]`.
fn size_of(parameter: &str) -> Option<usize> {
    let bits_of = |word: &str| word.strip_prefix(['b', 'f', 's', 'u'])?.parse::<usize>().ok();
    let mut directives = parameter.split('.').filter_map(|rest| rest.split_whitespace().next());
    let count = match parameter.split_once('[') {
        Some((_, rest)) => rest.split(']').next()?.trim().parse().ok()?,
        None => 1,
    };
    (directives.find_map(bits_of)? / 8).checked_mul(count)
}

/// What follows each `.entry`. One that is in a comment is among them.
pub fn signatures(ptx: &str) -> impl Iterator<Item = (&str, Sizes)> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_$%".contains(c);
    ptx.split(".entry").skip(1).filter_map(move |rest| {
        let rest = rest.trim_start();
        let (name, rest) = rest.split_at(rest.find(|c| !is_in_name(c))?);
        let parameters = rest.split([')', '{']).next()?;
        (!name.is_empty()).then(|| (name, Sizes::of(parameters)))
    })
}

#[cfg(test)]
mod tests {
    use super::signatures;

    #[test]
    fn parameters_are_measured_as_any_compiler_writes_them() {
        let ptx = ".visible .entry first(\n.param .u64 .ptr .global .align 4 a,\n.param .f32 b,\n\
                   .param .align 8 .b8 c[24], .param .u8 d, .param .b16 e[ 3 ]) { ld.param.u8 %rs1, [d]; }\n\
                   .entry none { ret; } .entry odd(.param .b8 huge[4096], .param what) {}";
        let found = signatures(ptx).map(|(name, sizes)| format!("{name}: {sizes}"));
        assert_eq!(
            Vec::from_iter(found),
            [
                "first: parameters of [8, 4, 24, 1, 6] bytes",
                "none: parameters of [] bytes",
                "odd: parameters of [255, 255] bytes"
            ]
        );
    }
}
