//! Reads a derive's own attribute, and refuses whatever it does not know.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Fields, LitStr, ext::IdentExt};

use crate::link::LinkOptions;

pub struct Options {
    /// An expression for the type's stable name.
    pub name: TokenStream,
    /// The name itself, unless the type is generic.
    pub plain_name: Option<String>,
    pub link: LinkOptions,
    /// The coordinates of `space(..)`.
    pub space: Vec<TokenStream>,
    flags: Vec<&'static str>,
}

impl Options {
    pub fn parse(input: &DeriveInput, attribute: &str, known: &[&'static str]) -> syn::Result<Self> {
        refuse_inner(input, attribute)?;
        let mut name = input.ident.unraw().to_string();
        let mut flags = Vec::new();
        let mut link = LinkOptions::default();
        let mut space = Vec::new();
        for attr in input.attrs.iter().filter(|attr| attr.path().is_ident(attribute)) {
            attr.parse_nested_meta(|meta| {
                if meta.path.is_ident("name") {
                    name = meta.value()?.parse::<LitStr>()?.value();
                } else if let Some(flag) = known.iter().find(|flag| meta.path.is_ident(flag)) {
                    flags.push(*flag);
                    if *flag == "link" && meta.input.peek(syn::token::Paren) {
                        meta.parse_nested_meta(|option| link.parse(&option))?;
                    }
                    if *flag == "space" {
                        space = crate::space::coordinates(&meta)?;
                    }
                    if *flag == "index" && meta.input.peek(syn::token::Paren) {
                        meta.parse_nested_meta(|kind| {
                            if !kind.path.is_ident("hash") {
                                return Err(kind.error("unknown kind of index: write `index` or `index(hash)`"));
                            }
                            flags.push("hash");
                            Ok(())
                        })?;
                    }
                } else {
                    let others: String = known.iter().map(|flag| format!(", `{flag}`")).collect();
                    return Err(meta.error(format!(
                        "unknown option: `#[{attribute}]` takes `name = \"..\"`{others}"
                    )));
                }
                Ok(())
            })?;
        }
        let plain_name = input.generics.params.is_empty().then(|| name.clone());
        let name = if input.generics.params.is_empty() {
            quote!(::std::string::String::from(#name))
        } else {
            quote!(::rankfile::__private::generic_name::<Self>(#name))
        };
        Ok(Self {
            name,
            plain_name,
            link,
            space,
            flags,
        })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }
}

/// The compiler allows the attribute on fields and variants too, where it would do nothing.
fn refuse_inner(input: &DeriveInput, attribute: &str) -> syn::Result<()> {
    let (variants, fields): (Vec<_>, Vec<_>) = match &input.data {
        Data::Struct(data) => (Vec::new(), data.fields.iter().collect()),
        Data::Enum(data) => (
            data.variants.iter().collect(),
            data.variants.iter().flat_map(|it| &it.fields).collect(),
        ),
        Data::Union(data) => (Vec::new(), data.fields.named.iter().collect()),
    };
    let mut inner = variants
        .iter()
        .flat_map(|it| &it.attrs)
        .chain(fields.iter().flat_map(|it| &it.attrs));
    inner
        .find(|attr| attr.path().is_ident(attribute))
        .map_or(Ok(()), |attr| {
            let message = format!(
                "`#[{attribute}]` applies to a whole type: move it above `{}`",
                input.ident
            );
            Err(syn::Error::new_spanned(attr, message))
        })
}

pub fn struct_fields<'a>(input: &'a DeriveInput, derive: &str) -> syn::Result<&'a Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(syn::Error::new_spanned(
            &input.ident,
            format!("`{derive}` can only be derived for a struct"),
        )),
    }
}
