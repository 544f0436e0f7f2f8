//! The coordinates of `#[component(space(..))]`, and the items of the trait `Spatial`.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::meta::ParseNestedMeta;

const USAGE: &str = "`space` takes the two or three fields that hold a point: write `space(x, y)` or `space(x, y, z)`";

/// Each is whatever may follow `self.`, which the compiler then checks.
pub fn coordinates(option: &ParseNestedMeta<'_>) -> syn::Result<Vec<TokenStream>> {
    if !option.input.peek(syn::token::Paren) {
        return Err(option.error(USAGE));
    }
    let inside;
    syn::parenthesized!(inside in option.input);
    let tokens: Vec<TokenTree> = inside.parse::<TokenStream>()?.into_iter().collect();
    let parts = tokens.split(|token| matches!(token, TokenTree::Punct(it) if it.as_char() == ','));
    let coordinates: Vec<_> = parts
        .filter(|part| !part.is_empty())
        .map(|part| quote!(#(#part)*))
        .collect();
    if !matches!(coordinates.len(), 2 | 3) {
        return Err(option.error(USAGE));
    }
    Ok(coordinates)
}

pub fn items(coordinates: &[TokenStream]) -> TokenStream {
    let dimensions = coordinates.len();
    quote! {
        type Point = [f64; #dimensions];
        #[inline]
        fn point(&self) -> Self::Point { [#(::core::convert::Into::<f64>::into(self.#coordinates)),*] }
    }
}
