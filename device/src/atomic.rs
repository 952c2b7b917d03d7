//! Atomic operations, on an [`Output`] and on a [`Shared`] array, and the fences that order other accesses.

use crate::array::Output;
use crate::element::Scalar;
use crate::shared::Shared;
use crate::thread::Thread;

/// From sm_70 on, `membar` is sequentially consistent, which costs more.
macro_rules! fence {
    ($old:literal, $new:literal) => {
        #[cfg(target_os = "cuda")]
        // SAFETY: it changes no memory.
        unsafe {
            #[cfg(not(feature = "sm_90"))]
            core::arch::asm!($old);
            #[cfg(feature = "sm_90")]
            core::arch::asm!($new);
        }
    };
}

#[inline(always)]
pub(crate) fn fence_device() {
    fence!("membar.gl;", "fence.acq_rel.gpu;");
}

/// A **fence** lets threads pass data through a flag, with no barrier. The writer writes the data, takes a fence, and changes
/// the flag atomically. The reader sees that change by an atomic operation, takes a fence, and may then read the data. Each
/// is Rust's `fence(AcqRel)`.
impl Thread {
    /// A fence among the threads of this block, like CUDA C++'s `__threadfence_block()`.
    ///
    /// After one, the CPU no longer looks for races with this thread's earlier uses of shared memory.
    #[inline(always)]
    #[track_caller]
    pub fn fence_block(&self) {
        fence!("membar.cta;", "fence.acq_rel.cta;");
        #[cfg(not(target_os = "cuda"))]
        crate::cpu::block::pass_fence();
    }

    /// A fence among all threads of the GPU, like CUDA C++'s `__threadfence()`.
    #[inline(always)]
    #[track_caller]
    pub fn fence_device(&self) {
        fence_device();
        #[cfg(not(target_os = "cuda"))]
        crate::cpu::block::pass_fence();
    }
}

impl<T: Scalar> Output<T> {
    /// Reads an element that other threads may be changing atomically. This thread then sees all that the writer did before its
    /// [`store_release`](Self::store_release), or before its fence. An index outside the array makes the launch fail.
    ///
    /// The CPU runs one block after another. So a loop may wait for a block that started earlier, and for no other thread.
    ///
    /// # Safety
    /// The element has been written. Meanwhile, other threads use it through atomic operations alone.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn load_acquire(self, index: usize) -> T {
        // SAFETY: the place is within the array. On a GPU, a volatile load of a number is a relaxed atomic one.
        let value = unsafe { self.place_of(index).read_volatile() };
        fence_device();
        value
    }

    /// Writes an element atomically, after all that this thread has done. See [`load_acquire`](Self::load_acquire).
    ///
    /// # Safety
    /// Meanwhile, other threads use the element through atomic operations alone.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn store_release(self, index: usize, value: T) {
        fence_device();
        #[cfg(not(target_os = "cuda"))]
        crate::cpu::block::pass_fence();
        // SAFETY: the place is within the array. On a GPU, a volatile store of a number is a relaxed atomic one.
        unsafe { self.place_of(index).write_volatile(value) }
    }
}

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
        /// It is one indivisible step, which orders no other access to memory without a [fence](Thread::fence_device). An index outside the array makes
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
