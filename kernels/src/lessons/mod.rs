//! The kernels of the examples, and of the tests of users' kernels. Their entries go into `lessons.ptx`, apart
//! from the library's.
//!
//! The examples that teach plain cust calls have plain `#[kernel]` entries. Their safety conditions
//! are those of any launch: each pointer is good for the elements that the kernel is told of, and
//! no other launch uses them meanwhile.

#[cfg(any(not(target_os = "cuda"), feature = "lessons"))]
pub mod access_patterns;
#[cfg(any(not(target_os = "cuda"), feature = "lessons"))]
pub mod blend;
#[cfg(any(not(target_os = "cuda"), feature = "lessons"))]
pub mod fibonacci;
#[cfg(any(not(target_os = "cuda"), feature = "lessons"))]
pub mod float_math;
#[cfg(any(not(target_os = "cuda"), feature = "lessons"))]
pub mod matrix_add;
#[cfg(any(not(target_os = "cuda"), feature = "lessons"))]
pub mod memory_spaces;
#[cfg(any(not(target_os = "cuda"), feature = "lessons"))]
pub mod quotient;
#[cfg(any(not(target_os = "cuda"), feature = "lessons"))]
pub mod square;

#[cfg(feature = "lessons")]
mod device_functions;
#[cfg(not(target_os = "cuda"))]
pub mod mistakes;
#[cfg(feature = "nested")]
mod nested_fibonacci;
