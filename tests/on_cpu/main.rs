//! The kernels and the library, on the CPU. As part of `vecadd-host`, these would be optimised, and slow to compile.

mod dot;
mod kernel_functions;
mod launch;
mod soundness;
mod transforms;
mod verifier;

/// What a failed kernel's error says, with Windows' paths written as others are.
#[track_caller]
fn fault_of(launch: vecadd::Result<()>) -> String {
    let error = launch.unwrap_err();
    assert_eq!(error.kind(), vecadd::ErrorKind::KernelFault, "{error}");
    error.to_string().replace('\\', "/")
}
