//! Atomic operations, on an [`Output`] and on a [`Shared`] array.

use crate::array::Output;
use crate::shared::Shared;

/// A GPU runs the instruction. The CPU runs one thread at a time, so there `$update` is enough.
macro_rules! atom {
    ($space:literal $address:ident, $instruction:expr, $register:ident, $array:ident[$index:ident], $($operand:ident),+; $update:expr) => {{
        let before;
        #[cfg(target_os = "cuda")]
        // SAFETY: `place_of` gives an element in that space, and the caller rules out other uses of it.
        unsafe {
            core::arch::asm!(
                concat!("atom.", $space, ".", $instruction, " {}, [{}]", $(atom!(@operand $operand),)+ ";"),
                out($register) before, in($address) $array.place_of($index), $(in($register) $operand),+
            );
        }
        #[cfg(not(target_os = "cuda"))]
        {
            before = $array.update($index, $update);
        }
        before
    }};
    (@operand $operand:ident) => { ", {}" };
}

macro_rules! method {
    ($summary:literal $name:ident $parameters:tt -> $result:ty $body:block) => {
        #[doc = $summary]
        ///
        /// It is one indivisible step, which orders no other access to memory. An index outside the array makes
        /// the launch fail.
        ///
        /// # Safety
        /// The element has been written. Meanwhile, other threads use it through atomic operations alone.
        #[inline(always)]
        #[track_caller]
        pub unsafe fn $name $parameters -> $result $body
    };
}

macro_rules! atomics {
    ($array:ident in $space:literal by $address:ident) => {
        atomics!($array in $space by $address: u32 "u32" "32" reg32, i32 "s32" "32" reg32, u64 "u64" "64" reg64, i64 "s64" "64" reg64);

        impl $array<f32> {
            method! {
                "Adds to an element, and returns what it held: CUDA C++'s `atomicAdd`. The threads' order is not \
                 fixed, so neither is the rounding. In an `Output`, a subnormal counts as zero."
                fetch_add(self, index: usize, value: f32) -> f32 {
                    atom!($space $address, "add.f32", reg32, self[index], value; |held| match $space {
                        "global" => flushed(flushed(held) + flushed(value)),
                        _ => held + value,
                    })
                }
            }
        }

        impl $array<f64> {
            method! {
                "Adds to an element, and returns what it held: CUDA C++'s `atomicAdd`. The threads' order is not \
                 fixed, so neither is the rounding."
                fetch_add(self, index: usize, value: f64) -> f64 {
                    #[cfg(any(not(target_os = "cuda"), feature = "sm_60"))]
                    return atom!($space $address, "add.f64", reg64, self[index], value; |held| held + value);
                    #[cfg(all(target_os = "cuda", not(feature = "sm_60")))]
                    {
                        // These targets lack the instruction. The first guess is 0, which a wrong guess corrects.
                        let mut guess = 0u64;
                        loop {
                            let sum = (f64::from_bits(guess) + value).to_bits();
                            let held: u64 = atom!($space $address, "cas.b64", reg64, self[index], guess, sum; ());
                            if core::mem::replace(&mut guess, held) == held {
                                return f64::from_bits(held);
                            }
                        }
                    }
                }
            }
        }
    };
    ($array:ident in $space:literal by $address:ident: $($int:ident $in_ptx:literal $bits:literal $register:ident),*) => {$(
        impl $array<$int> {
            method! {
                "Adds to an element, and returns what it held: CUDA C++'s `atomicAdd`. The sum wraps."
                fetch_add(self, index: usize, value: $int) -> $int {
                    atom!($space $address, concat!("add.u", $bits), $register, self[index], value; |held| held.wrapping_add(value))
                }
            }
            method! {
                "Lowers an element to `value`, and returns what it held: CUDA C++'s `atomicMin`."
                fetch_min(self, index: usize, value: $int) -> $int {
                    atom!($space $address, concat!("min.", $in_ptx), $register, self[index], value; |held| held.min(value))
                }
            }
            method! {
                "Raises an element to `value`, and returns what it held: CUDA C++'s `atomicMax`."
                fetch_max(self, index: usize, value: $int) -> $int {
                    atom!($space $address, concat!("max.", $in_ptx), $register, self[index], value; |held| held.max(value))
                }
            }
            method! {
                "Writes `new` if the element holds `current`: CUDA C++'s `atomicCAS`. It returns what the element \
                 held, as `Ok` if that was `current`."
                compare_exchange(self, index: usize, current: $int, new: $int) -> Result<$int, $int> {
                    let held = atom!($space $address, concat!("cas.b", $bits), $register, self[index], current, new; |held| {
                        if held == current { new } else { held }
                    });
                    if held == current { Ok(held) } else { Err(held) }
                }
            }
        }
    )*};
}

atomics!(Output in "global" by reg64);
atomics!(Shared in "shared" by reg32);

#[cfg(not(target_os = "cuda"))]
impl<T: Copy> Output<T> {
    #[track_caller]
    fn update(self, index: usize, update: impl FnOnce(T) -> T) -> T {
        let place = self.place_of(index);
        // SAFETY: the place is within the array, and no other thread of the launch is running.
        unsafe { place.replace(update(*place)) }
    }
}

/// What the adder in a GPU's L2 cache makes of a value.
#[cfg(not(target_os = "cuda"))]
fn flushed(value: f32) -> f32 {
    if value.is_subnormal() {
        0f32.copysign(value)
    } else {
        value
    }
}
