//! The kernels of vecadd. Read `plain.rs` first, then [`simple`] and [`add`].
//!
//! The plain kernel and three lessons use cuda_std's `#[kernel]`. Each of the others is declared once,
//! with a macro of `vecadd_device`. That gives its entry in the PTX, its typed launch, and its run on
//! the CPU. The host sees every declaration, and a GPU build holds those that its line in `builds` asks for.
//!
//! The GPU build uses Rust 1.63. This crate's interface is vecadd's own, and changes without notice.
#![no_std]
#![warn(unsafe_op_in_unsafe_fn)]

#[cfg(any(not(target_os = "cuda"), feature = "add", feature = "add_f16", feature = "add_halves"))]
pub mod add;
#[cfg(any(not(target_os = "cuda"), feature = "add"))]
pub mod copy_scale_triad;
#[cfg(any(not(target_os = "cuda"), feature = "add"))]
pub mod dot;
#[cfg(any(not(target_os = "cuda"), feature = "guide"))]
pub mod guide;
#[cfg(any(not(target_os = "cuda"), feature = "lessons"))]
pub mod lessons;
#[cfg(any(not(target_os = "cuda"), feature = "add"))]
pub mod matrix;
#[cfg(feature = "nested")]
#[path = "lessons/nested_fibonacci.rs"]
mod nested_fibonacci;
#[cfg(any(not(target_os = "cuda"), feature = "add"))]
pub mod patterns;
#[cfg(feature = "plain")]
mod plain;
#[cfg(any(not(target_os = "cuda"), feature = "add"))]
pub mod simple;

/// The entries of the library's PTX.
#[cfg(not(target_os = "cuda"))]
pub fn entries() -> impl Iterator<Item = &'static vecadd_device::cpu::Entry> {
    use copy_scale_triad::{copy, scale, triad};
    let adds = [simple::simple::ENTRIES, matrix::matrix::ENTRIES, add::add::ENTRIES];
    let gate = [patterns::fill_pattern::ENTRIES, patterns::count_wrong_sums::ENTRIES];
    let others = [copy::ENTRIES, scale::ENTRIES, triad::ENTRIES, dot::dot::ENTRIES];
    adds.into_iter().chain(others).chain(gate).flatten()
}

/// The entries of the examples' PTX that have a declaration.
#[cfg(not(target_os = "cuda"))]
#[inline] // So that only the tests, which call it, compile these kernels for the host.
pub fn lesson_entries() -> impl Iterator<Item = &'static vecadd_device::cpu::Entry> {
    use guide::{adam, bodies, conjugate_gradients, monte_carlo, reduce, scan::scan};
    use guide::{histogram::histogram, matmul::matmul, softmax::softmax, stencil::diffuse};
    use lessons::memory_spaces::{add_mirrored, count_digits};
    use lessons::{blend::blend, fibonacci::fibonacci_each, float_math::evaluate_each};
    use lessons::{matrix_add::thread_map, quotient::quotient, square::square};
    [
        adam::adam::ENTRIES,
        adam::choose::ENTRIES,
        adam::to_bf16::ENTRIES,
        bodies::pull::ENTRIES,
        bodies::pull_in_tiles::ENTRIES,
        bodies::pull_of_all::ENTRIES,
        conjugate_gradients::forces::ENTRIES,
        conjugate_gradients::relieve::ENTRIES,
        conjugate_gradients::turn::ENTRIES,
        diffuse::ENTRIES,
        histogram::ENTRIES,
        matmul::ENTRIES,
        reduce::argmax::ENTRIES,
        reduce::maximum::ENTRIES,
        reduce::moments::ENTRIES,
        reduce::sum::ENTRIES,
        monte_carlo::count_hits::ENTRIES,
        monte_carlo::hits::ENTRIES,
        scan::ENTRIES,
        softmax::ENTRIES,
        add_mirrored::ENTRIES,
        blend::ENTRIES,
        count_digits::ENTRIES,
        evaluate_each::ENTRIES,
        fibonacci_each::ENTRIES,
        quotient::ENTRIES,
        square::ENTRIES,
        thread_map::ENTRIES,
    ]
    .into_iter()
    .flatten()
}
