//! What this build of a crate of kernels is made from.
//!
//! The CPU's build and the GPU's both ask, and the host launches a kernel only if the answers agree. An answer has
//! these lines, with tabs between the fields:
//!
//! - `hash`, the name of a file or a variable, and the hash of what is in it;
//! - `flags`, the name of a dependency or `self`, and each `cfg` or feature that is on there.

mod dependencies;
mod invocation;
mod record;
mod sources;

use invocation::Invocation;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use record::Origin;
use sources::Sources;
use std::sync::Mutex;

/// An expression: a digest of the answer, and the answer.
pub fn expand() -> TokenStream {
    static ANSWER: Mutex<Option<String>> = Mutex::new(None);
    let (mut answer, mut once) = (ANSWER.lock().unwrap(), TokenStream::new());
    let text = answer.get_or_insert_with(|| match Invocation::of_library() {
        None => String::new(),
        Some(invocation) => {
            let (text, items) = describe(&invocation);
            once = items;
            text
        }
    });
    let digest = u128::from_le_bytes(md5::compute(&text).0) as u64;
    quote!({ #once (#digest, #text) })
}

/// The answer, and the items that the crate needs once.
fn describe(invocation: &Invocation) -> (String, TokenStream) {
    let mut origin = Origin::default();
    let Sources { paths, variables } = sources::add(&mut origin, invocation);
    dependencies::add(&mut origin, invocation);
    let is_named = |cfg: &String| match cfg.rsplit('=').next().unwrap_or(cfg) {
        "debug_assertions" => origin.source.contains("debug_assert"),
        name => origin.source.contains(name),
    };
    let cfgs = invocation.cfgs().filter(is_named).map(|cfg| cfg.replace('"', "")).collect();
    origin.flags.insert("self".into(), cfgs);

    let text = origin.text();
    let (len, bytes) = (text.len(), Literal::byte_string(text.as_bytes()));
    let paths = paths.iter().filter_map(|path| path.to_str());
    let items = quote! {
        #[cfg(target_os = "cuda")]
        #[export_name = "vecadd_record_origin"]
        static VECADD_ORIGIN: [u8; #len] = *#bytes;

        // Cargo then compiles this again whenever the answer would change.
        #[cfg(not(target_os = "cuda"))]
        const _: () = {
            #(let _ = ::core::include_bytes!(#paths);)*
            #(let _ = ::core::option_env!(#variables);)*
        };
    };
    (text, items)
}
