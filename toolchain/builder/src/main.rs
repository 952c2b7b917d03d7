//! `ptx-builder CRATE ARCH FEATURES OUT.ptx`: compiles a kernel crate with rustc_codegen_nvvm.

use cuda_builder::{CudaBuilder, NvvmArch};
use std::process::ExitCode;

fn build(args: &[String]) -> Result<(), String> {
    let (kernel_crate, arch, features, out) = match args {
        [kernel_crate, arch, features, out] => (kernel_crate, arch, features, out),
        _ => return Err("usage: ptx-builder CRATE ARCH FEATURES OUT.ptx".into()),
    };
    let arch = match arch.as_str() {
        "sm_52" => NvvmArch::Compute52,
        "sm_60" => NvvmArch::Compute60,
        "sm_80" => NvvmArch::Compute80,
        "sm_90" => NvvmArch::Compute90,
        other => return Err(format!("{other} is not sm_52, 60, 80 or 90")),
    };
    CudaBuilder::new(kernel_crate)
        .arch(arch)
        // Rust rounds after the multiply of `a * x + y`, so a fused one would differ from the CPU.
        .fma_contraction(false)
        .build_args(&["--quiet", "--features", features])
        .copy_to(out)
        .build()
        .map(drop)
        .map_err(|error| error.to_string())
}

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match build(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}
