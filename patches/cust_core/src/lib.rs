//! cust takes one marker trait from the real crate of this name, and with it vek, glam and mint, which it
//! cannot turn off. They would be a twentieth of vecadd's first build.
//!
//! This has the trait for numbers and arrays. Only this checkout uses it, and users' projects get the real crate.

/// Where cust looks for the trait.
pub mod _hidden {
    /// A type that may be copied to and from a GPU.
    ///
    /// # Safety
    /// It holds no reference to the host's memory.
    pub unsafe trait DeviceCopy: Copy {}

    macro_rules! numbers {
        ($($number:ty),*) => {$(
            // SAFETY: it holds no reference.
            unsafe impl DeviceCopy for $number {}
        )*};
    }

    numbers!(bool, char, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);
    #[cfg(feature = "half")]
    numbers!(half::f16, half::bf16);

    // SAFETY: it holds only what its elements do.
    unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {}
}
