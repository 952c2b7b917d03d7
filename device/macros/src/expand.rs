//! Writes a function's name as a value, its traits, and its entries.

use crate::function::Role::{Element, InPlace, Index, Scalar, Whole};
use crate::function::{refuse, Function, Parameter};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Result, Type};

const MOST_WRITTEN: usize = 3;

/// A name in the generated code, with its type.
type Typed = (Ident, TokenStream);

pub fn transform(function: Function) -> Result<TokenStream> {
    if let Some(option) = &function.combine {
        return refuse(option, "expected a list such as `types = [f32, f64]`");
    }
    let result = |place| format_ident!("vecadd_result_{place}");
    let (returned, pattern) = match function.returned() {
        None => (Vec::new(), quote!(())),
        Some(Type::Tuple(tuple)) => {
            let names = (0..tuple.elems.len()).map(result);
            (Vec::from_iter(&tuple.elems), quote!((#(#names,)*)))
        }
        Some(one) => (vec![one], quote!(vecadd_result_0)),
    };
    let returned = Vec::from_iter((0..).map(result).zip(returned));
    let in_place = function.with_roles(&[InPlace]).map(|(place, it)| (local(place), &it.element));
    let (written, elements): (Vec<_>, Vec<_>) = in_place.chain(returned.clone()).unzip();
    if !(1..=MOST_WRITTEN).contains(&written.len()) {
        let why = format!(
            "it must write 1 to {MOST_WRITTEN} arrays, each as a `&mut` parameter or as a result"
        );
        return refuse(&function.signature.ident, &why);
    }

    let output = |element: &Type| {
        let stored = stored(&function, element);
        quote_spanned!(element.span()=> ::vecadd_device::Output<#stored>)
    };
    let outputs = elements.iter().map(|element| output(element));
    let (arguments, returned) = (arguments(&function), returned.into_iter());
    let returned = Vec::from_iter(returned.map(|(name, element)| (name, output(element))));
    let ((argument_names, _), (returned_names, returned_types)) =
        (tuples(&arguments), tuples(&returned));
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
    let own_trait = implement(
        &function,
        quote!(Transform),
        quote! {
            type Returned = #returned_types;
            type Outputs = (#(#outputs,)*);

            #[inline(always)]
            fn outputs(#argument_names: Self::Arguments, #returned_names: Self::Returned) -> Self::Outputs {
                (#(#written,)*)
            }

            #packed
            #of_floats
        },
    );
    let narrowed =
        written.iter().zip(&elements).map(|(name, element)| match function.widens(element) {
            true => quote!(<#listed as ::vecadd_device::Scalar>::narrow(#name)),
            false => quote!(#name),
        });
    let value = quote!(let #pattern = #call; (#(#narrowed,)*));
    let value_types = elements.iter().map(|element| stored(&function, element));
    let shared = declare(&function, quote!((#(#value_types,)*)), value);
    let taken = [arguments, returned];
    let kernels =
        [("tuned", quote!(Tuned)), ("paired", quote!(Paired)), ("general", quote!(General))];
    let entries = entries(
        &function,
        &kernels.map(|(prefix, kernel)| (prefix, kernel, taken.clone())),
        quote!(Plan),
    );
    Ok(quote!(#shared #own_trait #entries))
}

pub fn reduce(function: Function) -> Result<TokenStream> {
    let name = &function.signature.ident;
    let (combine, value) = match (&function.combine, function.returned()) {
        (None, _) => {
            return refuse(
                name,
                "say how two results are combined, as in `#[reduce(|a, b| a + b)]`",
            )
        }
        (_, None | Some(Type::Tuple(_))) => {
            return refuse(name, "it must return a number, or a struct that is `Plain`")
        }
        (Some(combine), Some(value)) => (combine, value),
    };
    if function.with_roles(&[InPlace]).next().is_some()
        || function.with_roles(&[Element, Whole]).next().is_none()
    {
        return refuse(name, "a reduction reads at least one array, and changes none");
    }
    let own_trait = implement(
        &function,
        quote!(Reduction),
        quote! {
            #[inline(always)]
            fn combine(vecadd_left: #value, vecadd_right: #value) -> #value {
                ::vecadd_device::tile::combined(vecadd_left, vecadd_right, #combine)
            }
        },
    );
    let shared = declare(&function, quote!(#value), call(&function));
    let values = vec![(local(0), quote!(::vecadd_device::Input<#value>))];
    let out = vec![(format_ident!("vecadd_out"), quote!(::vecadd_device::Output<#value>))];
    let entries = entries(
        &function,
        &[
            ("reduce", quote!(Reducing), [arguments(&function), out.clone()]),
            ("total", quote!(Totalling), [values, out]),
        ],
        quote!(Span),
    );
    Ok(quote!(#shared #own_trait #entries))
}

fn local(place: usize) -> Ident {
    format_ident!("vecadd_{place}")
}

/// What an array of this type holds.
fn stored(function: &Function, element: &Type) -> TokenStream {
    let listed = function.listed();
    if function.widens(element) {
        quote!(#listed)
    } else {
        quote!(#element)
    }
}

/// What a launch passes for the parameters.
fn arguments(function: &Function) -> Vec<Typed> {
    let typed = |(place, Parameter { role, element, .. }): (usize, &Parameter)| {
        let (holder, held) = match role {
            Element => (quote!(Input), stored(function, element)),
            InPlace => (quote!(Output), stored(function, element)),
            Whole => (quote!(tile::Whole), quote!(#element)),
            Scalar | Index => return (local(place), quote!(#element)),
        };
        (local(place), quote_spanned!(element.span()=> ::vecadd_device::#holder<#held>))
    };
    function.with_roles(&[Element, InPlace, Whole, Scalar]).map(typed).collect()
}

/// Of the names, and of the types.
fn tuples(members: &[Typed]) -> (TokenStream, TokenStream) {
    let (names, types): (Vec<_>, Vec<_>) = members.iter().cloned().unzip();
    (quote!((#(#names,)*)), quote!((#(#types,)*)))
}

fn call(function: &Function) -> TokenStream {
    let passed = function.parameters.iter().enumerate().map(|(place, parameter)| {
        let name = local(place);
        match parameter.role {
            Element | Scalar => quote!(#name),
            InPlace => quote!(&mut #name),
            Whole => quote!(#name.as_slice()),
            Index => quote_spanned!(parameter.element.span()=> vecadd_index),
        }
    });
    let generic = &function.generic;
    quote!(Self::call::<#generic>(#(#passed),*))
}

fn implement(function: &Function, name_of_trait: TokenStream, items: TokenStream) -> TokenStream {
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

/// What a transform and a reduction have alike.
fn declare(function: &Function, value_type: TokenStream, value: TokenStream) -> TokenStream {
    let Function { visibility, body, generic, .. } = function;
    let name = &function.signature.ident;
    let (docs, others): (Vec<_>, Vec<_>) =
        function.attributes.iter().partition(|it| it.path.is_ident("doc"));
    let has_inline = others.iter().any(|attribute| attribute.path.is_ident("inline"));
    let inline = (!has_inline).then(|| quote!(#[inline(always)]));
    let signature =
        syn::Signature { ident: Ident::new("call", name.span()), ..function.signature.clone() };

    let element =
        function.listed().map_or(quote!(""), |it| quote!(<#it as ::vecadd_device::Scalar>::NAME));
    let arrays = function.with_roles(&[Element, InPlace, Whole]).map(|(_, it)| &it.name);
    let (items, types): (Vec<_>, Vec<_>) = arguments(function).into_iter().unzip();
    let widened =
        function.with_roles(&[Element, InPlace]).filter(|(_, it)| function.widens(&it.element));
    let widened = widened.map(|(place, _)| local(place));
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
            type Arguments = (#(#types,)*);
            type Value = #value_type;

            #[inline(always)]
            fn value((#(mut #items,)*): ::vecadd_device::tile::Items<Self::Arguments>, vecadd_index: usize) -> Self::Value {
                #(let mut #widened = ::vecadd_device::Scalar::widen(#widened);)*
                #value
            }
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

/// Each kernel is the start of its entries' names, its type, and what it takes before its `plan`.
fn entries(
    function: &Function,
    kernels: &[(&str, TokenStream, [Vec<Typed>; 2])],
    plan: TokenStream,
) -> TokenStream {
    let (name, types) = (&function.signature.ident, &function.types);
    let each_type = if types.is_empty() { vec![None] } else { types.iter().map(Some).collect() };
    let (mut listed, mut on_gpu) = (Vec::new(), Vec::new());
    for element in &each_type {
        let stored = element.map_or(quote!(()), |it| quote!(::vecadd_device::types::#it));
        let alias = function.listed().map(|it| quote!(#[allow(dead_code)] type #it = #stored;));
        let wide = function.generic.iter().filter(|_| function.wide.is_some());
        let alias = quote!(#alias #(#[allow(dead_code)] type #wide = <#stored as ::vecadd_device::Scalar>::Wide;)*);
        for (prefix, kernel, [read, written]) in kernels {
            let (prefix, kernel) =
                (format_ident!("{prefix}"), quote!(::vecadd_device::tile::#kernel<#name>));
            let parameters = read.iter().chain(written).map(|(name, typed)| quote!(#name: #typed));
            let ((read, _), (written, _)) = (tuples(read), tuples(written));
            listed.push(quote!(::vecadd_device::cpu::Entry::of::<#kernel, #stored>()));
            on_gpu.push(quote! {
                #[cfg(target_os = "cuda")]
                const _: () = {
                    #alias
                    ::vecadd_device::entries!(
                        @gpu [#prefix #element #name] #kernel, #stored,
                        (#(#parameters,)* vecadd_plan: ::vecadd_device::tile::#plan) => (#read, #written, vecadd_plan)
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
