//! What the expansions of a transform and of a reduction have in common.

use crate::function::Role::{Column, Element, InPlace, Index, Range, Row, Scalar, Whole};
use crate::function::{Function, Parameter};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned, ToTokens};
use syn::spanned::Spanned;
use syn::Type;

/// A name in the generated code, with its type.
pub type Typed = (Ident, TokenStream);

pub fn local(place: usize) -> Ident {
    format_ident!("vecadd_{place}")
}

/// What an array of this type holds.
pub fn stored(function: &Function, element: &Type) -> TokenStream {
    let listed = function.listed();
    if function.widens(element) {
        quote!(#listed)
    } else {
        quote!(#element)
    }
}

pub fn output(function: &Function, element: &Type) -> TokenStream {
    let stored = stored(function, element);
    quote_spanned!(element.span()=> ::vecadd_device::Output<#stored>)
}

/// A value as an array of this type holds it.
pub fn narrowed(function: &Function, name: &Ident, element: &Type) -> TokenStream {
    let listed = function.listed();
    match function.widens(element) {
        true => quote!(<#listed as ::vecadd_device::Scalar>::narrow(#name)),
        false => quote!(#name),
    }
}

/// A name for each member of what the function returns, with its type, and a pattern that gives those names.
pub fn results<'a>(function: &'a Function, stem: &str) -> (Vec<(Ident, &'a Type)>, TokenStream) {
    let name = |place: usize| format_ident!("vecadd_{stem}_{place}");
    match function.returned() {
        None => (Vec::new(), quote!(())),
        Some(Type::Tuple(tuple)) => {
            let names = (0..tuple.elems.len()).map(name);
            (names.clone().zip(&tuple.elems).collect(), quote!((#(#names,)*)))
        }
        Some(one) => (vec![(name(0), one)], name(0).into_token_stream()),
    }
}

/// What a launch passes for the parameters.
pub fn arguments(function: &Function) -> Vec<Typed> {
    let typed = |(place, Parameter { role, element, .. }): (usize, &Parameter)| {
        let (holder, held) = match role {
            Element => (quote!(Input), stored(function, element)),
            InPlace => (quote!(Output), stored(function, element)),
            Whole => (quote!(tile::Whole), quote!(#element)),
            Range => return (local(place), quote!(::vecadd_device::tile::Indices)),
            _ => return (local(place), quote!(#element)),
        };
        (local(place), quote_spanned!(element.span()=> ::vecadd_device::#holder<#held>))
    };
    function.with_roles(&[Element, InPlace, Whole, Scalar, Range]).map(typed).collect()
}

/// Of the names, and of the types.
pub fn tuples(members: &[Typed]) -> (TokenStream, TokenStream) {
    let (names, types): (Vec<_>, Vec<_>) = members.iter().cloned().unzip();
    (quote!((#(#names,)*)), quote!((#(#types,)*)))
}

/// It needs the parameters' names, and `vecadd_index`. In a reduction it needs `vecadd_place` too.
pub fn call(function: &Function) -> TokenStream {
    let passed = function.parameters.iter().enumerate().map(|(place, parameter)| {
        let (name, span) = (local(place), parameter.element.span());
        match parameter.role {
            Element | Scalar => quote!(#name),
            InPlace => quote!(&mut #name),
            Whole => quote!(#name.as_slice()),
            Range => quote_spanned!(span=> #name + vecadd_index),
            Index => quote_spanned!(span=> vecadd_index),
            Row => quote_spanned!(span=> vecadd_place.row),
            Column => quote_spanned!(span=> vecadd_place.column),
        }
    });
    let generic = &function.generic;
    quote!(Self::call::<#generic>(#(#passed),*))
}

pub fn implement(
    function: &Function,
    name_of_trait: TokenStream,
    items: TokenStream,
) -> TokenStream {
    let (name, listed) = (&function.signature.ident, function.listed());
    let mut generics = function.signature.generics.clone();
    generics
        .type_params_mut()
        .for_each(|it| it.bounds.push(syn::parse_quote!(::vecadd_device::Scalar)));
    if let Some(wide) = &function.wide {
        generics.params.push(syn::parse_quote!(#listed: ::vecadd_device::Scalar<Wide = #wide>));
    }
    let (parameters, _, clause) = generics.split_for_impl();
    quote! {
        // SAFETY: `entries` makes the kernels of this name, from these same parameters.
        #[allow(unused_mut, unused_variables, clippy::all)]
        unsafe impl #parameters ::vecadd_device::tile::#name_of_trait<#listed> for #name #clause {
            #items
        }
    }
}

/// A pattern for one element's items, and the statements that then make them what the function takes.
pub fn unpack(function: &Function) -> (TokenStream, TokenStream) {
    let items = arguments(function).into_iter().map(|(name, _)| name);
    let widened =
        function.with_roles(&[Element, InPlace]).filter(|(_, it)| function.widens(&it.element));
    let widened = widened.map(|(place, _)| local(place));
    (
        quote!((#(mut #items,)*): ::vecadd_device::tile::Items<Self::Arguments>),
        quote!(#(let mut #widened = ::vecadd_device::Scalar::widen(#widened);)*),
    )
}

/// What a transform and a reduction have alike.
pub fn declare(function: &Function, returned: &[Typed]) -> TokenStream {
    let Function { visibility, body, generic, .. } = function;
    let name = &function.signature.ident;
    let (docs, others): (Vec<_>, Vec<_>) =
        function.attributes.iter().partition(|it| it.path().is_ident("doc"));
    let has_inline = others.iter().any(|attribute| attribute.path().is_ident("inline"));
    let inline = (!has_inline).then(|| quote!(#[inline(always)]));
    let signature =
        syn::Signature { ident: Ident::new("call", name.span()), ..function.signature.clone() };

    let element =
        function.listed().map_or(quote!(""), |it| quote!(<#it as ::vecadd_device::Scalar>::NAME));
    let arrays = function.with_roles(&[Element, InPlace, Whole, Range]).map(|(_, it)| &it.name);
    let ((_, arguments), (_, returned)) = (tuples(&arguments(function)), tuples(returned));
    let per_element = implement(
        function,
        quote!(PerElement),
        quote! {
            const NAME: ::vecadd_device::EntryName = ::vecadd_device::EntryName {
                package: env!("CARGO_PKG_NAME"),
                origin: Self::ORIGIN,
                kernel: "",
                element: #element,
                function: stringify!(#name),
            };
            const TYPES: &'static [&'static str] = Self::ELEMENT_TYPES;
            const ARRAYS: &'static [&'static str] = &[#(#arrays),*];
            type Arguments = #arguments;
            type Returned = #returned;
        },
    );
    // The launch checks this too, but its error would not name the user's line.
    let sized = function.parameters.iter().filter(|it| it.role != Whole && generic.is_none());
    let size_checks = sized.map(|Parameter { element, .. }| {
        quote_spanned!(element.span()=> const _: usize = ::vecadd_device::size_within_limit::<#element>();)
    });
    quote! {
        #(#size_checks)*

        #(#docs)*
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug)]
        #visibility struct #name;

        impl #name {
            /// The function itself, for one element.
            #(#others)*
            #inline
            #[allow(clippy::too_many_arguments)]
            pub #signature #body
        }

        #per_element
    }
}

/// Each kernel is the start of its entries' names, and its type. All take the arguments, the results, and then the `rest`.
pub fn entries(
    function: &Function,
    kernels: &[(&str, &str)],
    returned: &[Typed],
    rest: &[Typed],
) -> TokenStream {
    let arguments = arguments(function);
    let parameters = arguments.iter().chain(returned).chain(rest);
    let parameters = Vec::from_iter(parameters.map(|(name, typed)| quote!(#name: #typed)));
    let ((read, _), (written, _)) = (tuples(&arguments), tuples(returned));
    let rest = Vec::from_iter(rest.iter().map(|(name, _)| name));
    let (name, types) = (&function.signature.ident, &function.types);
    let each_type = if types.is_empty() { vec![None] } else { types.iter().map(Some).collect() };
    let (mut listed, mut on_gpu) = (Vec::new(), Vec::new());
    for element in &each_type {
        let stored = element.map_or(quote!(()), |it| quote!(::vecadd_device::types::#it));
        let alias = function.listed().map(|it| quote!(#[allow(dead_code)] type #it = #stored;));
        let wide = function.generic.iter().filter(|_| function.wide.is_some());
        let alias = quote!(#alias #(#[allow(dead_code)] type #wide = <#stored as ::vecadd_device::Scalar>::Wide;)*);
        for &(prefix, kernel) in kernels {
            let (prefix, kernel) = (format_ident!("{prefix}"), format_ident!("{kernel}"));
            let kernel = quote!(::vecadd_device::tile::#kernel<#name>);
            if prefix != "vecadd_weight" {
                listed.push(quote!(::vecadd_device::cpu::Entry::of::<#kernel, #stored>()));
            }
            // One kernel can do any launch, and the others take most of the compiler's time.
            let unless_draft = (prefix != "spread").then(|| quote!(#[cfg(not(vecadd_draft))]));
            on_gpu.push(quote! {
                #[cfg(target_os = "cuda")]
                const _: () = {
                    #alias
                    #unless_draft
                    ::vecadd_device::entries!(
                        @gpu [#prefix #element #name] #kernel, #stored,
                        (#(#parameters),*) => (#read, #written, #(#rest),*)
                    );
                };
            });
        }
    }
    let names = each_type.iter().map(|element| element.map(Ident::to_string).unwrap_or_default());
    quote! {
        ::vecadd_device::entries!(@list #name [#(#names),*]: #(#listed),*);
        #(#on_gpu)*
    }
}
