//! What only a reduction has.

use super::parts::{
    arguments, call, declare, entries, implement, local, narrowed, output, results, tuples, unpack,
};
use crate::function::Role::{Element, InPlace, Whole};
use crate::function::{refuse, Function};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::Result;

const MOST_MEMBERS: usize = 4;
/// A kernel has 16 arguments, of which two are vecadd's own.
const MOST_PASSED: usize = 14;
const PACKS: (&str, &str) = ("reduce", "Packs");
const RUNS: (&str, &str) = ("runs", "Runs");
const SPREAD: (&str, &str) = ("spread", "Singles");
const WEIGHT: (&str, &str) = ("vecadd_weight", "ValueWeight");

pub fn reduce(function: Function) -> Result<TokenStream> {
    let (name, arguments) = (&function.signature.ident, arguments(&function));
    let combine = match &function.combine {
        Some(combine) => combine,
        None => {
            return refuse(
                name,
                "say how two results are combined, as in `#[reduce(|a, b| a + b)]`",
            )
        }
    };
    let [(members, result), (lefts, left), (rights, right)] =
        ["result", "left", "right"].map(|stem| results(&function, stem));
    let most = MOST_MEMBERS.min(MOST_PASSED - arguments.len());
    if !(1..=most).contains(&members.len()) {
        return refuse(name, &format!("it must return a number, a struct that is `Plain`, or a tuple of up to {most} of those"));
    }
    // A value stays as the function has it, even where 16-bit floats are computed in `f32`.
    let returned = members.iter().map(|(name, member)| {
        (name.clone(), quote_spanned!(member.span()=> ::vecadd_device::Output<#member>))
    });
    let returned = Vec::from_iter(returned);
    let [members, lefts, rights] =
        [members, lefts, rights].map(|all| Vec::from_iter(all.into_iter().map(|(name, _)| name)));
    let changed = Vec::from_iter(
        function.with_roles(&[InPlace]).map(|(place, it)| (local(place), &it.element)),
    );
    let arrays = changed.iter().map(|(name, element)| (name.clone(), output(&function, element)));
    let (changed_names, changed_types) = tuples(&Vec::from_iter(arrays));
    let narrowed = changed.iter().map(|(name, element)| narrowed(&function, name, element));
    let ((argument_names, _), (items, widen), call) =
        (tuples(&arguments), unpack(&function), call(&function));
    let value = quote!(::vecadd_device::tile::Items<Self::Returned>);
    let own_trait = implement(
        &function,
        quote!(Reduction),
        quote! {
            type Changed = #changed_types;

            #[inline(always)]
            fn value(#items, vecadd_place: ::vecadd_device::tile::Place) -> (::vecadd_device::tile::Items<Self::Changed>, #value) {
                let vecadd_index = vecadd_place.index;
                #widen
                let #result = #call;
                ((#(#narrowed,)*), (#(#members,)*))
            }

            #[inline(always)]
            fn changed(#argument_names: Self::Arguments) -> Self::Changed {
                #changed_names
            }

            #[inline(always)]
            fn combine((#(#lefts,)*): #value, (#(#rights,)*): #value) -> #value {
                let #result = ::vecadd_device::tile::combined(#left, #right, #combine);
                (#(#members,)*)
            }
        },
    );
    let has = |roles| function.with_roles(roles).next().is_some();
    let kernels = [
        (PACKS, has(&[Element, InPlace, Whole])),
        (RUNS, !has(&[Element, InPlace])),
        (SPREAD, true),
        (WEIGHT, true),
    ];
    let kernels = &Vec::from_iter(
        kernels.into_iter().filter_map(|(kernel, is_of_use)| is_of_use.then_some(kernel)),
    );
    let rest = [
        (format_ident!("vecadd_scratch"), quote!(::vecadd_device::Output<u32>)),
        (format_ident!("vecadd_span"), quote!(::vecadd_device::tile::Span)),
    ];
    let (shared, entries) =
        (declare(&function, &returned), entries(&function, kernels, &returned, &rest));
    Ok(quote!(#shared #own_trait #entries))
}
