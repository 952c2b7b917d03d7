//! Reads a function and its attribute's options, and refuses what no kernel can be made of.

use proc_macro2::{Group, TokenStream};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Expr, FnArg, GenericParam, Ident, PatType, Result, ReturnType, Signature,
    Token, Type, Visibility,
};

const MOST_PARAMETERS: usize = 12;
const MOST_ARRAYS: usize = 6;
const TYPES: &str = "f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Element,
    InPlace,
    Whole,
    Scalar,
    Index,
}

pub struct Parameter {
    pub role: Role,
    pub name: String,
    /// Without any `&` or brackets.
    pub element: Type,
}

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    /// Never parsed, so that it may be any Rust that the compiler takes.
    pub body: Group,
    pub parameters: Vec<Parameter>,
    pub generic: Option<Ident>,
    pub types: Vec<Ident>,
    pub combine: Option<Expr>,
}

pub fn refuse<T>(at: impl ToTokens, why: &str) -> Result<T> {
    Err(Error::new_spanned(at, why))
}

impl Function {
    pub fn read(options: TokenStream, item: TokenStream) -> Result<Self> {
        let parts = |input: ParseStream| {
            Ok((Attribute::parse_outer(input)?, input.parse()?, input.parse()?, input.parse()?))
        };
        let (attributes, visibility, mut signature, body): (_, _, Signature, _) =
            parts.parse2(item)?;
        if signature.unsafety.is_some() || signature.asyncness.is_some() || signature.abi.is_some()
        {
            return refuse(
                &signature,
                "it must be a plain `fn`: not `unsafe`, `async` or `extern`",
            );
        }
        let parameters = signature.inputs.iter_mut().map(parameter).collect::<Result<_>>()?;
        let (types, combine) = read_options(options)?;
        let generic = match Vec::from_iter(&signature.generics.params)[..] {
            [] if types.is_empty() => None,
            [GenericParam::Type(generic)] if !types.is_empty() => Some(generic.ident.clone()),
            _ => return refuse(&signature.ident, "a generic function has one type parameter and no lifetime, and its attribute lists the types, as in `types = [f32, f64]`"),
        };
        let function =
            Self { attributes, visibility, signature, body, parameters, generic, types, combine };
        let arrays = function.with_roles(&[Role::Element, Role::InPlace, Role::Whole]).count();
        if arrays > MOST_ARRAYS || function.parameters.len() > MOST_PARAMETERS {
            let why = format!("it may take {MOST_ARRAYS} arrays, and {MOST_PARAMETERS} parameters in all: group some in a struct");
            return refuse(&function.signature.inputs, &why);
        }
        Ok(function)
    }

    /// Each comes with its place among all parameters.
    pub fn with_roles<'a>(
        &'a self,
        roles: &'a [Role],
    ) -> impl Iterator<Item = (usize, &'a Parameter)> {
        self.parameters.iter().enumerate().filter(|(_, parameter)| roles.contains(&parameter.role))
    }

    pub fn returned(&self) -> Option<&Type> {
        match &self.signature.output {
            ReturnType::Default => None,
            ReturnType::Type(_, returned) => Some(ungrouped(returned)),
        }
    }
}

fn read_options(options: TokenStream) -> Result<(Vec<Ident>, Option<Expr>)> {
    let (mut types, mut combine) = (Vec::new(), None);
    for option in Punctuated::<Expr, Token![,]>::parse_terminated.parse2(options)? {
        match &option {
            Expr::Assign(assign) => {
                match (assign.left.to_token_stream().to_string(), &*assign.right) {
                    (name, Expr::Array(list)) if name == "types" => {
                        let names =
                            list.elems.iter().map(|name| syn::parse2(name.to_token_stream()));
                        types = names.collect::<Result<Vec<Ident>>>()?;
                        if let Some(other) =
                            types.iter().find(|name| !TYPES.split(", ").any(|known| name == &known))
                        {
                            return refuse(other, &format!("a type must be one of {TYPES}"));
                        }
                    }
                    _ => return refuse(option, "expected a list such as `types = [f32, f64]`"),
                }
            }
            _ if combine.is_some() => return refuse(option, "there is one option too many"),
            _ => combine = Some(option),
        }
    }
    Ok((types, combine))
}

/// A type that has come through a `macro_rules!` has invisible brackets.
fn ungrouped(written: &Type) -> &Type {
    match written {
        Type::Group(group) => ungrouped(&group.elem),
        _ => written,
    }
}

/// Takes our marks off it.
fn parameter(argument: &mut FnArg) -> Result<Parameter> {
    let PatType { attrs, pat, ty, .. } = match argument {
        FnArg::Typed(typed) => typed,
        FnArg::Receiver(this) => return refuse(this, "it must be a function, and not a method"),
    };
    let mut take = |mark| {
        let place = attrs.iter().position(|attribute| attribute.path.is_ident(mark));
        place.map(|place| attrs.remove(place)).is_some()
    };
    let (role, element) = match ungrouped(ty) {
        any if take("scalar") => (Role::Scalar, any),
        any if take("index") => (Role::Index, any),
        // A lifetime could let the function keep the reference.
        Type::Reference(reference) if reference.lifetime.is_some() => {
            return refuse(&reference.lifetime, "leave this lifetime out");
        }
        Type::Reference(reference) => match (reference.mutability, ungrouped(&reference.elem)) {
            (None, Type::Slice(slice)) => (Role::Whole, &*slice.elem),
            (Some(_), Type::Slice(_)) => {
                return refuse(
                    ty,
                    "a function writes its own element alone: take `&mut T`, or use `kernel!`",
                )
            }
            (Some(_), element) => (Role::InPlace, element),
            (None, _) => return refuse(ty, "take an element by value, or a whole array as `&[T]`"),
        },
        any => (Role::Element, any),
    };
    let name = pat.to_token_stream().to_string().trim_start_matches("mut ").into();
    Ok(Parameter { role, name, element: element.clone() })
}
