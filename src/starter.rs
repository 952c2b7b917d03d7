//! The files of starter/, which `vecadd new` writes.

use vecadd_commands::Starter;

/// Each file's name in the project, and its text. `from` gives its name in starter/, where that differs.
macro_rules! files {
    ($($name:literal $(from $file:literal)?),* $(,)?) => {
        &[$(($name, files!(@text $($file)? $name))),*]
    };
    (@text $file:literal $($unused:literal)?) => { include_str!(concat!("../starter/", $file)) };
}

pub const STARTER: Starter = Starter {
    project: files![
        ".gitignore" from "gitignore.in",
        "Cargo.toml.in",
        "README.md.in",
        "build.rs",
        "src/main.rs",
        "tests/kernels.rs",
    ],
    kernels: include_str!("../starter/kernels/src/lib.rs"),
    for_nvvm: files![
        "README.md.in" from "nvvm.md.in",
        "kernels/Cargo.toml.in",
        "ptx/fingerprint",
        "ptx/sm_52.ptx",
        "ptx/sm_90.ptx",
    ],
    for_rustc: files![
        "README.md.in" from "rustc.md.in",
        "kernels/Cargo.toml.in" from "kernels/rustc.toml.in",
    ],
    operator: files![
        "Cargo.toml.in" from "operator.toml.in",
        "README.md.in" from "operator.md.in",
        "examples/operator/bench_operator.py",
        "examples/operator/lib.rs",
        "examples/operator/rust_operator.py",
        "examples/operator/test_operator.py",
    ],
};
