//! Gives the library the driver's name, so that once it is loaded it answers to that. On Windows a library
//! answers to its file's name.

fn main() {
    if std::env::var_os("CARGO_CFG_UNIX").is_some() {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so.1");
    }
}
