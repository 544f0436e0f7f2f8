//! Reads a derive's own attribute, and refuses whatever it does not know.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Fields, LitStr, ext::IdentExt};

pub struct Options {
    /// An expression for the type's stable name.
    pub name: TokenStream,
    flags: Vec<&'static str>,
}

impl Options {
    pub fn parse(input: &DeriveInput, attribute: &str, known: &[&'static str]) -> syn::Result<Self> {
        let mut name = input.ident.unraw().to_string();
        let mut flags = Vec::new();
        for attr in input.attrs.iter().filter(|attr| attr.path().is_ident(attribute)) {
            attr.parse_nested_meta(|meta| {
                if meta.path.is_ident("name") {
                    name = meta.value()?.parse::<LitStr>()?.value();
                } else if let Some(flag) = known.iter().find(|flag| meta.path.is_ident(flag)) {
                    flags.push(*flag);
                } else {
                    let others: String = known.iter().map(|flag| format!(", `{flag}`")).collect();
                    return Err(meta.error(format!("unknown option: `#[{attribute}]` takes `name = \"..\"`{others}")));
                }
                Ok(())
            })?;
        }
        let name = if input.generics.params.is_empty() {
            quote!(::std::string::String::from(#name))
        } else {
            quote!(::rankfile::__private::generic_name::<Self>(#name))
        };
        Ok(Self { name, flags })
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }
}

pub fn struct_fields<'a>(input: &'a DeriveInput, derive: &str) -> syn::Result<&'a Fields> {
    match &input.data {
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(syn::Error::new_spanned(&input.ident, format!("`{derive}` can only be derived for a struct"))),
    }
}
