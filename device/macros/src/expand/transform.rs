//! What only a transform has.

use super::parts::{
    arguments, call, declare, entries, implement, local, narrowed, output, results, tuples, unpack,
};
use crate::function::Role::{Column, Element, InPlace, Row, Whole};
use crate::function::{refuse, Function};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Result;

const MOST_WRITTEN: usize = 3;
const KERNELS: [(&str, &str); 5] = [
    ("tuned", "Tuned"),
    ("paired", "Paired"),
    ("general", "General"),
    ("spread", "Spread"),
    ("vecadd_weight", "Weight"),
];

pub fn transform(function: Function) -> Result<TokenStream> {
    if let Some(option) = &function.combine {
        return refuse(option, "expected a list such as `types = [f32, f64]`");
    }
    if let Some((_, parameter)) = function.with_roles(&[Row, Column]).next() {
        return refuse(
            &parameter.element,
            "only a reduction has rows and columns: take `#[index]`",
        );
    }
    let (returned, pattern) = results(&function, "result");
    let in_place = function.with_roles(&[InPlace]).map(|(place, it)| (local(place), &it.element));
    let (written, elements): (Vec<_>, Vec<_>) = in_place.chain(returned.clone()).unzip();
    if !(1..=MOST_WRITTEN).contains(&written.len()) {
        let why = format!(
            "it must write 1 to {MOST_WRITTEN} arrays, each as a `&mut` parameter or as a result"
        );
        return refuse(&function.signature.ident, &why);
    }

    let outputs = elements.iter().map(|element| output(&function, element));
    let (arguments, returned) = (arguments(&function), returned.into_iter());
    let returned =
        Vec::from_iter(returned.map(|(name, element)| (name, output(&function, element))));
    let ((argument_names, _), (returned_names, _)) = (tuples(&arguments), tuples(&returned));
    let (call, listed) = (call(&function), function.listed());
    let packed = function.packed.as_ref().map(|method| {
        quote! {
            #[inline(always)]
            fn packed((a, b): &::vecadd_device::tile::Rows<Self::Arguments>) -> Option<::vecadd_device::tile::Rows<Self::Outputs>> {
                Some((a.zip_words(b, #listed::#method)?,))
            }
        }
    });
    let (arrays, read): (Vec<_>, Vec<_>) = function
        .with_roles(&[Element, InPlace])
        .map(|(place, it)| (local(place), &it.element))
        .unzip();
    let has_whole = function.with_roles(&[Whole]).next().is_some();
    let of_floats = (!has_whole && read.iter().chain(&elements).all(|it| function.widens(it))).then(|| {
        quote! {
            const IS_F16_IN_F32: bool = matches!(<#listed as ::vecadd_device::Scalar>::NAME.as_bytes(), b"f16");

            #[inline(always)]
            fn of_floats(#argument_names: Self::Arguments, vecadd_index: usize, mut next: impl FnMut() -> f32, mut put: impl FnMut(f32)) {
                #(let mut #arrays: #read = ::vecadd_device::tile::as_float(next());)*
                let #pattern = #call;
                #(put(::vecadd_device::tile::as_float(#written));)*
            }
        }
    });
    let (items, widen) = unpack(&function);
    let narrowed =
        written.iter().zip(&elements).map(|(name, element)| narrowed(&function, name, element));
    let own_trait = implement(
        &function,
        quote!(Transform),
        quote! {
            type Outputs = (#(#outputs,)*);

            #[inline(always)]
            fn value(#items, vecadd_index: usize) -> ::vecadd_device::tile::Items<Self::Outputs> {
                #widen
                let #pattern = #call;
                (#(#narrowed,)*)
            }

            #[inline(always)]
            fn outputs(#argument_names: Self::Arguments, #returned_names: Self::Returned) -> Self::Outputs {
                (#(#written,)*)
            }

            #packed
            #of_floats
        },
    );
    let plan = (format_ident!("vecadd_plan"), quote!(::vecadd_device::tile::Plan));
    let (shared, entries) =
        (declare(&function, &returned), entries(&function, &KERNELS, &returned, &[plan]));
    Ok(quote!(#shared #own_trait #entries))
}
