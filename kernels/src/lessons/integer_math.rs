//! Rust's integer operations on every type, to hold the GPU's compiler to the CPU's results.

use vecadd_device::prelude::*;

macro_rules! operations {
    (|$x:ident, $y:ident| $($body:expr;)*) => {
        /// The source of each operation.
        pub const OPERATIONS: &[&str] = &[$(stringify!($body)),*];

        macro_rules! each_result {
            ($type:ident, $first:expr, $second:expr, $take:ident) => {
                let ($x, $y) = ($first as $type, $second as $type);
                $($take(($body) as u64);)*
            };
        }
    };
}

operations! { |x, y|
    x.wrapping_add(y);
    x.wrapping_sub(y);
    x.wrapping_mul(y);
    x.saturating_add(y);
    x.saturating_sub(y);
    x.saturating_mul(y);
    x.checked_add(y).is_some();
    x.checked_sub(y).is_some();
    x.checked_mul(y).is_some();
    x.checked_div(y).unwrap_or(7);
    x.checked_rem(y).unwrap_or(7);
    x.checked_rem_euclid(y).unwrap_or(7);
    x.wrapping_pow(y as u32 % 5);
    x.wrapping_neg();
    x.abs_diff(y);
    x.min(y);
    x.cmp(&y) as i8;
    x.wrapping_shl(y as u32);
    x.wrapping_shr(y as u32);
    x.rotate_left(y as u32);
    x.rotate_right(y as u32);
    x.count_ones();
    x.leading_zeros();
    x.trailing_zeros();
    x.swap_bytes();
    x.reverse_bits();
    (x as u128).wrapping_mul(y as u128) >> 64;
    (x as u128).wrapping_mul(y as u128) / (y as u64 as u128 + 7);
    (f64::from_bits(x as u64 >> 2) as f32).to_bits();
    (x as f32).to_bits();
    (x as f64).to_bits();
    f32::from_bits(x as u32) as i32;
    f32::from_bits(x as u32) as u8;
    f64::from_bits(x as u64) as i64;
    f64::from_bits(x as u64) as u32;
}

/// The types, in the order of their results.
pub const TYPES: [&str; 8] = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];

kernel! {
    /// Writes, for each pair, the result of each operation for each type. There must be a thread for each
    /// pair, and no more.
    pub unsafe fn all_operations(thread: Thread, x: Input<u64>, y: Input<u64>, out: Output<u64>) {
        let i = thread.index();
        let mut place = i * TYPES.len() * OPERATIONS.len();
        let mut take = |result| {
            // SAFETY: no other thread has this `i`, and so none has these places.
            unsafe { out.set(place, result) };
            place += 1;
        };
        each_result!(i8, x.get(i), y.get(i), take);
        each_result!(i16, x.get(i), y.get(i), take);
        each_result!(i32, x.get(i), y.get(i), take);
        each_result!(i64, x.get(i), y.get(i), take);
        each_result!(u8, x.get(i), y.get(i), take);
        each_result!(u16, x.get(i), y.get(i), take);
        each_result!(u32, x.get(i), y.get(i), take);
        each_result!(u64, x.get(i), y.get(i), take);
    }
}
