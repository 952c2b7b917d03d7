//! The readers of `add`'s files. As part of `vecadd-arrays`, these would be optimised, and slow to compile.

mod npy;
mod text;

use proptest::test_runner::{Config, RngAlgorithm, RngSeed};

/// The same cases on every run. The default generator is slow when it is not optimised.
fn fixed_cases(seed: u64, cases: u32) -> Config {
    Config {
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(seed),
        cases,
        ..Config::default()
    }
}
