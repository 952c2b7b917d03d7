//! The kernels of docs/your-own-kernel.md. Each file has an example of its name, and `benches/peers` times most of them.

pub mod adam;
pub mod conjugate_gradients;
pub mod histogram;
pub mod matmul;
pub mod reduce;
pub mod softmax;
pub mod stencil;
