//! Reads a function and its attribute's options, and refuses what no kernel can be made of.

use proc_macro2::{Group, TokenStream};
use quote::{format_ident, ToTokens};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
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
    Range,
    Index,
    Row,
    Column,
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
    /// The type that the function has in place of each of `types`, if 16-bit floats are among those as `f32`.
    pub wide: Option<Ident>,
    pub combine: Option<Expr>,
    /// For vecadd's add: a method of `Scalar` that gives the same results for a whole word.
    pub packed: Option<Expr>,
}

#[derive(Default)]
struct Options {
    types: Vec<Ident>,
    widens: bool,
    combine: Option<Expr>,
    packed: Option<Expr>,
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
        let words = signature.to_token_stream().into_iter().map(|token| token.to_string());
        if words.take_while(|word| word != "fn").any(|word| word != "const") {
            return refuse(
                &signature,
                "it must be a plain `fn`: not `unsafe`, `async` or `extern`",
            );
        }
        let parameters = signature.inputs.iter_mut().map(parameter).collect::<Result<_>>()?;
        let Options { types, widens, combine, packed } = read_options(options)?;
        let generic = match Vec::from_iter(&signature.generics.params)[..] {
            [] if types.is_empty() || widens => None,
            [GenericParam::Type(generic)] if !types.is_empty() => Some(generic.ident.clone()),
            _ => return refuse(&signature.ident, "a generic function has one type parameter and no lifetime, and its attribute lists the types, as in `types = [f32, f64]`"),
        };
        let wide = widens.then(|| generic.clone().unwrap_or_else(|| format_ident!("f32")));
        let function = Self {
            attributes,
            visibility,
            signature,
            body,
            parameters,
            generic,
            types,
            wide,
            combine,
            packed,
        };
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

    /// What stands for each of the `types` in turn.
    pub fn listed(&self) -> Option<Ident> {
        self.wide.as_ref().map(|_| format_ident!("VecaddStored")).or_else(|| self.generic.clone())
    }

    /// Whether an array of what the function calls `element` holds the listed type in its place.
    pub fn widens(&self, element: &Type) -> bool {
        self.wide.as_ref().map_or(false, |wide| *wide == element.to_token_stream().to_string())
    }

    pub fn returned(&self) -> Option<&Type> {
        match &self.signature.output {
            ReturnType::Default => None,
            ReturnType::Type(_, returned) => Some(ungrouped(returned)),
        }
    }
}

fn read_options(options: TokenStream) -> Result<Options> {
    let mut read = Options::default();
    for option in Punctuated::<Expr, Token![,]>::parse_terminated.parse2(options)? {
        match &option {
            Expr::Assign(assign) => {
                match (&*assign.left.to_token_stream().to_string(), &*assign.right) {
                    ("types", Expr::Array(list)) => read_types(&list.elems, &mut read)?,
                    ("packed", method) => read.packed = Some(method.clone()),
                    _ => return refuse(option, "expected a list such as `types = [f32, f64]`"),
                }
            }
            _ if read.combine.is_some() => return refuse(option, "there is one option too many"),
            _ => read.combine = Some(option),
        }
    }
    Ok(read)
}

fn read_types(list: &Punctuated<Expr, Token![,]>, read: &mut Options) -> Result<()> {
    read.widens = list.iter().any(|listed| matches!(listed, Expr::Cast(_)));
    for listed in list {
        let text = listed.to_token_stream().to_string();
        let (name, wide) = text.split_once(" as ").unwrap_or((&text, ""));
        if !TYPES.split(", ").any(|known| name == known) {
            return refuse(listed, &format!("a type must be one of {TYPES}"));
        }
        if wide != if read.widens && name.ends_with("f16") { "f32" } else { "" } {
            return refuse(
                listed,
                "`as f32` goes with `f16` and `bf16` alone, and with both if with one",
            );
        }
        read.types.push(Ident::new(name, listed.span()));
    }
    Ok(())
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
        let place = attrs.iter().position(|attribute| attribute.path().is_ident(mark));
        place.map(|place| attrs.remove(place)).is_some()
    };
    let (role, element) = match ungrouped(ty) {
        any if take("scalar") => (Role::Scalar, any),
        any if take("range") => (Role::Range, any),
        any if take("index") => (Role::Index, any),
        any if take("row") => (Role::Row, any),
        any if take("column") => (Role::Column, any),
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
