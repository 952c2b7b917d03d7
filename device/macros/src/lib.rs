//! `#[transform]`, `#[reduce]` and `#[derive(Plain)]`. The crate vecadd-device documents them.
//!
//! They only sort a function's parameters. What is done with each is in `vecadd_device::tile`.

mod expand;
mod function;
mod origin;
mod plain;

use proc_macro::TokenStream;

fn or_error(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro_attribute]
pub fn transform(options: TokenStream, item: TokenStream) -> TokenStream {
    or_error(function::Function::read(options.into(), item.into()).and_then(expand::transform))
}

#[proc_macro_attribute]
pub fn reduce(options: TokenStream, item: TokenStream) -> TokenStream {
    or_error(function::Function::read(options.into(), item.into()).and_then(expand::reduce))
}

#[proc_macro_derive(Plain)]
pub fn derive_plain(item: TokenStream) -> TokenStream {
    or_error(syn::parse(item).and_then(plain::derive))
}

/// What the crate that is being compiled is made from.
#[proc_macro]
pub fn origin(_: TokenStream) -> TokenStream {
    origin::expand().into()
}

/// Where this crate's source is, as a string. A crate of macros cannot export a constant.
#[proc_macro]
pub fn source_folder(_: TokenStream) -> TokenStream {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    quote::quote!(#folder).into()
}
