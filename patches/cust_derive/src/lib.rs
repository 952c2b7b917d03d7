//! cust exports this derive and never uses it. The real one needs syn 1, which nothing else in the CPU's build does.
//!
//! Only this checkout uses it, and users' projects get the real crate.

use proc_macro::TokenStream;

/// Says what to write in its place.
#[proc_macro_derive(DeviceCopy)]
pub fn device_copy(_: TokenStream) -> TokenStream {
    r#"compile_error!("in vecadd's checkout, write `unsafe impl DeviceCopy` by hand");"#
        .parse()
        .expect("it is Rust")
}
