//! Recursion on the host, in a kernel, and by kernels that launch kernels. The kernels are in
//! kernels/src/lessons/fibonacci.rs and nested_fibonacci.rs.

mod common;

use anyhow::{Context as _, Result, ensure};
use common::CustGpu;
use cust::prelude::*;
use cust::sys::{self, CUjitInputType::*, CUresult};
use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use vecadd::{Backend, Geometry, KernelOps};
use vecadd_kernels::lessons::fibonacci::{fibonacci, fibonacci_each};

const NESTED_PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/nested.ptx"));
const EXPECTED: [u64; 10] = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34];

fn show(place: &str, numbers: &[u64]) -> Result<()> {
    ensure!(numbers == EXPECTED, "{place} gave {numbers:?}");
    let numbers: Vec<_> = numbers.iter().map(u64::to_string).collect();
    println!("verified, {place}: {}", numbers.join(" "));
    Ok(())
}

fn main() -> Result<()> {
    let backend = common::open_backend()?;
    show("on the host", &(0..10).map(fibonacci).collect::<Vec<_>>())?;

    let mut out = [u64::MAX; EXPECTED.len()];
    // SAFETY: this kernel has no conditions.
    unsafe { backend.launch(fibonacci_each, Geometry::line(1, 32), (&mut out,))? };
    show("in a kernel", &out)?;
    if !matches!(backend, Backend::Gpu(_)) {
        println!("not run: nested launches need a GPU");
        return Ok(());
    }

    let toolkit = std::env::var_os("CUDA_PATH").map_or("/usr/local/cuda".into(), PathBuf::from);
    let runtime = toolkit.join("lib64/libcudadevrt.a");
    if !runtime.exists() {
        println!(
            "not run: nested launches need {}; set CUDA_PATH to a toolkit, 12 or newer",
            runtime.display()
        );
        return Ok(());
    }
    let CustGpu { stream, .. } = &CustGpu::open()?;
    let nested = link(NESTED_PTX, &runtime).context("linking the device runtime, which must be of CUDA 12 or newer and no newer than the driver")?;
    let mut numbers = Vec::new();
    for n in 0..10u64 {
        let tree = vec![u64::MAX; 2 << n].as_slice().as_dbuf()?;
        // SAFETY: the tree has `n` levels below its root, node 1, and outlives the wait.
        unsafe {
            launch!(nested.fibonacci_node<<<1, 1, 0, stream>>>(tree.as_device_ptr(), 1usize, n))?
        };
        // A kernel has not ended until its children have.
        stream.synchronize()?;
        numbers.push(tree.as_host_vec()?[1]);
    }
    show("by nested launches", &numbers)
}

/// cust's linker takes no library, so this calls the driver's.
fn link(ptx: &str, library: &Path) -> Result<Module> {
    let inputs = [
        (CU_JIT_INPUT_PTX, CString::new(ptx)?.into_bytes_with_nul()),
        (CU_JIT_INPUT_LIBRARY, std::fs::read(library)?),
    ];
    let check = |call: &str, code: CUresult| {
        ensure!(code == CUresult::CUDA_SUCCESS, "{call} returned {code:?}");
        Ok(())
    };
    let (mut linker, mut image, mut size) = (null_mut(), null_mut(), 0);
    // SAFETY: each input is as long as the linker is told, and outlives it. The image is the
    // linker's, and is loaded before that is destroyed.
    unsafe {
        check("cuLinkCreate", sys::cuLinkCreate_v2(0, null_mut(), null_mut(), &mut linker))?;
        let name: &CStr = c"input";
        let module = (|| {
            for (kind, bytes) in &inputs {
                let data = bytes.as_ptr().cast_mut().cast();
                check(
                    "cuLinkAddData",
                    sys::cuLinkAddData_v2(
                        linker,
                        *kind,
                        data,
                        bytes.len(),
                        name.as_ptr(),
                        0,
                        null_mut(),
                        null_mut(),
                    ),
                )?;
            }
            check("cuLinkComplete", sys::cuLinkComplete(linker, &mut image, &mut size))?;
            Ok(Module::from_cubin(std::slice::from_raw_parts(image.cast::<u8>(), size), &[])?)
        })();
        sys::cuLinkDestroy(linker);
        module
    }
}
