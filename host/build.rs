//! Satisfies the `-lcuda` that cust asks for when its find_cuda_helper is not patched.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_LOAD_DRIVER").is_some() {
        let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
        // An empty archive is enough: this crate defines the functions itself.
        for name in ["libcuda.a", "cuda.lib"] {
            fs::write(out.join(name), "!<arch>\n")?;
        }
        println!("cargo::rustc-link-search=native={}", out.display());
    }
    Ok(())
}
