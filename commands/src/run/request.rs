//! What to add, and how.

use crate::shared::{Value, bad_input};
use anyhow::Result;
use std::str::FromStr;
use vecadd_host::base::{Dtype, Number};
use vecadd_host::{Launch, plain};

pub struct Request {
    pub dtype: Dtype,
    pub len: usize,
    /// Rows and columns, for the report.
    pub shape: Option<[usize; 2]>,
    pub fill: Fill,
    pub seed: u64,
    pub in_place: bool,
    pub launch: Launch,
    /// The launch's kernel, as the report names it.
    pub kernel_name: &'static str,
}

impl Request {
    /// Whether it is the add that the plain path does too, with no launch of the user's own.
    pub fn suits_plain_add(&self) -> bool {
        (self.dtype, self.launch, self.in_place) == (Dtype::F32, Launch::default(), false)
            && (1..=plain::LONGEST).contains(&self.len)
    }
}

#[derive(Clone, Debug)]
pub enum Fill {
    Random,
    Ramp,
    /// As written, since only the type says how to read them.
    Constants(String, String),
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

/// Reads one constant of `--fill`.
pub fn constant<T: Value>(text: &str) -> Result<T> {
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
