//! AVX2 and AVX-512.

macro_rules! instruction_set {
    (
        $set:ident, [$($feature:tt),*],
        $vector:ty: $stream:ident,
        $halves:ty, $floats:ty: $widen:ident $narrow:ident
    ) => {
        pub mod $set {
            use crate::cpu::instructions::{HALVES_IN_LINE, Instructions, LINE, Line, Loop};
            use std::arch::x86_64::*;
            use std::mem::transmute;
            use vecadd_device::f16;

            const PARTS: usize = LINE / size_of::<$halves>();

            struct Set;

            impl Instructions for Set {
                #[inline(always)]
                unsafe fn stream(to: *mut Line, line: Line) {
                    // SAFETY: the caller guarantees the set and the room. A line is aligned for any vector.
                    unsafe {
                        let vectors = transmute::<Line, [$vector; LINE / size_of::<$vector>()]>(line);
                        for (i, vector) in vectors.into_iter().enumerate() {
                            $stream(to.cast::<$vector>().add(i), vector);
                        }
                    }
                }

                #[inline(always)]
                fn prefetch(address: *const u8) {
                    // SAFETY: every x86-64 has SSE, and a prefetch cannot fault.
                    unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
                }

                #[inline(always)]
                fn fence() {
                    // SAFETY: every x86-64 has SSE.
                    unsafe { _mm_sfence() }
                }

                #[inline(always)]
                unsafe fn widen_f16(from: *const f16) -> [f32; HALVES_IN_LINE] {
                    // SAFETY: the caller guarantees the set, and that the line is readable.
                    unsafe {
                        let mut floats: [$floats; PARTS] = std::mem::zeroed();
                        for (i, part) in floats.iter_mut().enumerate() {
                            *part = $widen(from.cast::<$halves>().add(i).read_unaligned());
                        }
                        transmute::<[$floats; PARTS], [f32; HALVES_IN_LINE]>(floats)
                    }
                }

                #[inline(always)]
                unsafe fn narrow_f16(values: [f32; HALVES_IN_LINE]) -> Line {
                    // SAFETY: the caller guarantees the set, and any bits are a vector.
                    unsafe {
                        let floats = transmute::<[f32; HALVES_IN_LINE], [$floats; PARTS]>(values);
                        let mut halves: [$halves; PARTS] = std::mem::zeroed();
                        for (half, part) in halves.iter_mut().zip(floats) {
                            *half = $narrow::<_MM_FROUND_TO_NEAREST_INT>(part);
                        }
                        transmute::<[$halves; PARTS], Line>(halves)
                    }
                }
            }

            pub fn is_supported() -> bool {
                $(is_x86_feature_detected!($feature))&&*
            }

            /// # Safety
            /// The processor has this set, and the memory that the loop was made for is still valid.
            $(#[target_feature(enable = $feature)])*
            pub unsafe fn run<L: Loop>(work: L) -> L::Output {
                // SAFETY: the caller guarantees both the set and the memory.
                unsafe { work.run::<Set>() }
            }
        }
    };
}

instruction_set!(
    avx512, ["avx512f", "avx512bw"],
    __m512i: _mm512_stream_si512,
    __m256i, __m512: _mm512_cvtph_ps _mm512_cvtps_ph
);

instruction_set!(
    avx2, ["avx2", "f16c", "fma"],
    __m256i: _mm256_stream_si256,
    __m128i, __m256: _mm256_cvtph_ps _mm256_cvtps_ph
);
