//! Vector addition on NVIDIA GPUs, with kernels written in Rust.
//!
//! ```no_run
//! use vecadd::Adder;
//!
//! let gpu = vecadd::open_gpu(0)?;
//! let sum = gpu.add(&[1.0f32, 2.0], &[10.0, 20.0])?;
//! # Ok::<(), vecadd::Error>(())
//! ```
//!
//! - [`Adder`] adds host slices of any length, on a [`Gpu`] at the speed of its link, or on the [`Cpu`].
//! - [`DeviceArray`] keeps data on the GPU between adds, which is where a GPU pays.
//! - [`PinnedBuffer`] is host memory that needs no staging.
//! - [`Queue`] orders that work, on a stream of vecadd's or on one of yours.
//! - [`StreamOps`], [`Cpu::dot`] and [`Gpu::dot_arrays`] are the STREAM benchmark's other operations.
//! - [`verify`] checks a result bit for bit.
//! - [`KernelOps`] runs kernels of your own. `vecadd new DIR` writes a project that does.
//!
//! Running needs Linux or Windows, and NVIDIA's driver, 520 or newer. Building needs no CUDA toolkit, given
//! the line of `Cargo.toml` that `docs/library.md` shows.

#[cfg(feature = "cust")]
pub use cust;
pub use half::{bf16, f16};
#[cfg(feature = "cust")]
pub use vecadd_host::CustElement;
/// Version 1 of the half crate, whose `f16` and `bf16` are the ones that a cust buffer can hold.
#[cfg(feature = "cust")]
pub use vecadd_host::cust_half;
pub use vecadd_host::{
    Adder, Backend, Cpu, DeviceArray, DeviceView, DeviceViewMut, Difference, Differences, Element,
    Error, ErrorKind, Float, Geometry, Gpu, Kernel, KernelOps, Kernels, Launch, Mismatch,
    PinnedBuffer, Plain, Queue, Resources, Result, StreamOps, Verification, bounds, gpu_count,
    verify, verify_transform, verify_transform_within,
};

use vecadd_host::gpu::{open, open_embedded};
use vecadd_host::launch::Build;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

const PORTABLE: &str = include_str!(concat!(env!("OUT_DIR"), "/add.ptx"));

/// Newest first.
const NEWER_BUILDS: &[Build] = &[
    Build {
        ptx: include_str!(concat!(env!("OUT_DIR"), "/add_sm90.ptx")),
        capability: (9, 0),
        is_partial: false,
    },
    Build {
        ptx: include_str!(concat!(env!("OUT_DIR"), "/add_sm80.ptx")),
        capability: (8, 0),
        is_partial: true,
    },
    Build {
        ptx: include_str!(concat!(env!("OUT_DIR"), "/add_sm60.ptx")),
        capability: (6, 0),
        is_partial: true,
    },
];

/// The [`Kernels`] that this package's build script compiled, with `vecadd_build::compile_kernels`.
///
/// Give them to [`Gpu::with_kernels`] or [`Backend::with_kernels`].
#[macro_export]
macro_rules! include_kernels {
    () => {{
        let compiled: (_, ::core::result::Result<&[_], _>) = include!(concat!(
            env!(
                "OUT_DIR",
                "include_kernels! needs a build.rs that calls vecadd_build::compile_kernels"
            ),
            "/vecadd_kernels.rs"
        ));
        // SAFETY: vecadd-build lists only PTX that was made from the package's source as it is now.
        unsafe { $crate::Kernels::new(compiled) }
    }};
}

/// Opens a GPU, counting from 0 among the visible ones.
///
/// This takes a few tenths of a second, so keep the handle. It shares the GPU's primary context
/// with any other CUDA code in the process, and leaves each thread's current context as it was.
///
/// ```
/// match vecadd::open_gpu(0) {
///     Ok(gpu) => println!("adding on {}", gpu.name()),
///     Err(error) => println!("{error}"),
/// }
/// ```
pub fn open_gpu(ordinal: usize) -> Result<Gpu> {
    // SAFETY: build.rs makes sure that this PTX is what this version's kernels compile to.
    unsafe { open_embedded(ordinal, NEWER_BUILDS, PORTABLE) }
}

/// Opens GPU 0, or gives the CPU where there is no driver or no visible GPU. A GPU that is there
/// but fails is an error, never a fallback.
///
/// ```
/// if let vecadd::Backend::Gpu(gpu) = vecadd::open_gpu_or_cpu()? {
///     println!("adding on {}", gpu.name());
/// }
/// # Ok::<(), vecadd::Error>(())
/// ```
pub fn open_gpu_or_cpu() -> Result<Backend> {
    match open_gpu(0) {
        Err(error) if error.is_gpu_absent() => Ok(Backend::Cpu(Cpu::new())),
        opened => opened.map(Backend::Gpu),
    }
}

/// As [`open_gpu`], with other PTX in place of the embedded kernels.
///
/// # Safety
/// Each entry that gets used must take the arguments of this version's entry of that name, which
/// `kernels/` declares, and touch no memory that ours would not. Those names and arguments
/// may change in any release.
///
/// ```no_run
/// let ptx = std::fs::read_to_string("ptx/add.ptx")?;
/// // SAFETY: these are this version's own kernels.
/// let gpu = unsafe { vecadd::open_gpu_with_ptx(0, &ptx)? };
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub unsafe fn open_gpu_with_ptx(ordinal: usize, ptx: &str) -> Result<Gpu> {
    // SAFETY: the caller guarantees that the entries behave as ours do.
    unsafe { open(ordinal, &[], ptx) }
}
