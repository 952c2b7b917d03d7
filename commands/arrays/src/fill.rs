//! What `--fill` puts in the inputs.

use crate::bytes::Bytes;
use crate::data;
use crate::problem::bad_input;
use crate::value::Value;
use anyhow::Result;
use std::fmt;
use std::str::FromStr;
use vecadd_host::element::{Dtype, Number};
use vecadd_host::with_dtype;

pub const NOT_COMPRESSED_WARNING: &str =
    "--compress: no GPU gave compressible memory for every array, so ordinary memory is used";

#[derive(Clone, Debug, Default)]
pub enum Fill {
    #[default]
    Random,
    Ramp,
    /// As written, since only the type says how to read them.
    Constants(String, String),
}

impl Fill {
    /// The bits of both. It fails if the type cannot hold them.
    pub fn constants(&self, dtype: Dtype) -> Result<Option<[u64; 2]>> {
        let Self::Constants(a, b) = self else { return Ok(None) };
        Ok(Some([constant(dtype, a)?, constant(dtype, b)?]))
    }

    pub fn inputs(&self, dtype: Dtype, len: usize, seed: u64) -> Result<[Bytes; 2]> {
        let constants = self.constants(dtype)?;
        let input = |side: usize| match (constants, self) {
            (Some(both), _) => data::repeated(dtype, len, both[side]),
            (None, Self::Ramp) => data::ramp(dtype, len, side),
            (None, _) => data::random(dtype, len, [seed, !seed][side]),
        };
        Ok([input(0)?, input(1)?])
    }
}

impl FromStr for Fill {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text, text.split_once(',')) {
            ("random", _) => Ok(Self::Random),
            ("ramp", _) => Ok(Self::Ramp),
            (_, Some((a, b))) => Ok(Self::Constants(a.trim().into(), b.trim().into())),
            _ => Err("give random, ramp, or two numbers such as 1.23,3.45"),
        }
    }
}

impl fmt::Display for Fill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random => f.write_str("random"),
            Self::Ramp => f.write_str("ramp"),
            Self::Constants(a, b) => write!(f, "{a},{b}"),
        }
    }
}

fn constant(dtype: Dtype, text: &str) -> Result<u64> {
    with_dtype!(dtype, T => parse::<T>(text).map(T::bits)).ok_or_else(|| {
        bad_input!(
            "--fill: {text:?} is not a number that {dtype} can hold\n  change it, or --dtype"
        )
    })
}

fn parse<T: Value>(text: &str) -> Option<T> {
    if T::DTYPE.fraction_bits().is_some() {
        let overflows =
            |value: &T| value.to_f64().is_infinite() && text.contains(|c: char| c.is_ascii_digit());
        text.parse().ok().map(T::from_f64).filter(|value| !overflows(value))
    } else {
        text.parse().ok().filter(|&wide| T::from_i128(wide).to_i128() == wide).map(T::from_i128)
    }
}
