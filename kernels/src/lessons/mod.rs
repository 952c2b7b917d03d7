//! The kernels of the examples, and of the tests of users' kernels. Their entries go into `lessons.ptx`, apart
//! from the library's.
//!
//! The examples that teach plain cust calls have plain `#[kernel]` entries. Their safety conditions
//! are those of any launch: each pointer is good for the elements that the kernel is told of, and
//! no other launch uses them meanwhile.

pub mod access_patterns;
pub mod blend;
pub mod fibonacci;
pub mod float_math;
pub mod matrix_add;
pub mod memory_spaces;
pub mod quotient;
pub mod square;

#[cfg(feature = "lessons")]
mod device_functions;
#[cfg(not(target_os = "cuda"))]
pub mod mistakes;
