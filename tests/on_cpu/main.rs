//! The kernels and the library, on the CPU. As part of `vecadd-host`, these would be optimised, and slow to compile.

mod dot;
mod kernel_functions;
mod launch;
mod soundness;
mod transforms;
mod verifier;
