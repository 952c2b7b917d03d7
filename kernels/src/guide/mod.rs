//! The kernels of docs/your-own-kernel.md. Each file has an example of its name, and `benches/peers` times most of them.

pub mod adam;
pub mod bodies;
pub mod conjugate_gradients;
pub mod histogram;
pub mod matmul;
pub mod monte_carlo;
pub mod reduce;
pub mod scan;
pub mod softmax;
pub mod stencil;
