//! What `--fill` puts in the inputs.

use super::{data, problem::bad_input, value::Value};
use anyhow::Result;
use std::fmt;
use std::str::FromStr;
use vecadd_host::element::Number;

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
    /// It fails if `T` cannot hold them.
    pub fn constants<T: Value>(&self) -> Result<Option<(T, T)>> {
        let Self::Constants(a, b) = self else { return Ok(None) };
        Ok(Some((constant(a)?, constant(b)?)))
    }

    pub fn inputs<T: Value>(&self, len: usize, seed: u64) -> Result<[Vec<T>; 2]> {
        match (self.constants()?, self) {
            (Some(pair), _) => data::generate_pair(len, |_| pair),
            (None, Self::Ramp) => data::generate_pair(len, data::ramp_pair),
            (None, _) => data::generate_pair(len, |i| data::random_pair(seed, i)),
        }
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

fn constant<T: Value>(text: &str) -> Result<T> {
    let value = if T::DTYPE.fraction_bits().is_some() {
        let overflows =
            |value: &T| value.to_f64().is_infinite() && text.contains(|c: char| c.is_ascii_digit());
        text.parse().ok().map(T::from_f64).filter(|value| !overflows(value))
    } else {
        text.parse().ok().filter(|&wide| T::from_i128(wide).to_i128() == wide).map(T::from_i128)
    };
    value.ok_or_else(|| {
        bad_input!(
            "--fill: {text:?} is not a number that {} can hold\n  change it, or --dtype",
            T::DTYPE
        )
    })
}
