//! `#[derive(Plain)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Member, Meta, Result, Token};

pub fn derive(item: DeriveInput) -> Result<TokenStream> {
    let name = &item.ident;
    let refuse = |why| Err(Error::new(name.span(), why));
    let fields = match &item.data {
        Data::Struct(data) => &data.fields,
        _ => return refuse("only a struct can be `Plain`: in place of an enum, use an integer"),
    };
    let has = |wanted| item.attrs.iter().any(|attribute| is_repr(attribute, wanted));
    if !(has("C") || has("transparent")) || has("packed") {
        return refuse("a `Plain` struct needs `#[repr(C)]`, and not `packed`, so that the CPU and the GPU lay it out alike");
    }
    let mut generics = item.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(syn::parse_quote!(::vecadd_device::Plain));
    }
    let (parameters, arguments, clause) = generics.split_for_impl();
    let (this, other, visit) = (quote!(self), quote!(vecadd_other), quote!(vecadd_visit));
    let visits = fields.iter().enumerate().map(|(place, field)| {
        let member = field.ident.clone().map_or(Member::Unnamed(place.into()), Member::Named);
        quote_spanned!(field.ty.span()=>
            ::vecadd_device::zip_plain(&mut #this.#member, &#other.#member, #visit);
        )
    });
    let layouts = fields.iter().map(|field| {
        let (name, held) = (field.ident.as_ref().map(Ident::to_string).unwrap_or_default(), &field.ty);
        quote_spanned!(held.span()=> .named(#name).holding(<#held as ::vecadd_device::Plain>::VECADD_LAYOUT))
    });
    Ok(quote! {
        impl #parameters ::vecadd_device::Numbers for #name #arguments #clause {
            #[inline(always)]
            fn vecadd_zip(&mut #this, #other: &Self, #visit: &mut impl ::vecadd_device::Visit) {
                #(#visits)*
            }
        }

        // SAFETY: it has C's layout, and `zip_plain` compiles only for fields that are `Plain`.
        unsafe impl #parameters ::vecadd_device::Plain for #name #arguments #clause {
            const VECADD_LAYOUT: ::vecadd_device::Layout = ::vecadd_device::Layout::of::<Self>() #(#layouts)*;
        }
    })
}

fn is_repr(attribute: &syn::Attribute, wanted: &str) -> bool {
    let hints = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
    attribute.path().is_ident("repr") && hints.iter().flatten().any(|it| it.path().is_ident(wanted))
}
