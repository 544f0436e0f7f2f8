//! Derived views, which are fetched as the tuple of their fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, GenericParam};

use crate::options::struct_fields;

/// The longest tuple that is a view or a system parameter.
const WIDEST: usize = 12;

/// Makes one tuple of any number of parts, by nesting those past the widest.
pub fn tuple(parts: &[TokenStream]) -> TokenStream {
    if parts.len() <= WIDEST {
        return quote!((#(#parts,)*));
    }
    let (head, tail) = parts.split_at(WIDEST - 1);
    let tail = tuple(tail);
    quote!((#(#head,)* #tail))
}

/// The type's generic arguments, with `'__item` for its lifetime.
pub fn item_arguments(input: &DeriveInput) -> impl Iterator<Item = TokenStream> {
    input.generics.params.iter().map(|param| match param {
        GenericParam::Lifetime(_) => quote!('__item),
        GenericParam::Type(syn::TypeParam { ident, .. }) | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            quote!(#ident)
        }
    })
}

pub fn derive(input: DeriveInput) -> syn::Result<TokenStream> {
    let fields = struct_fields(&input, "View")?;
    if let Some(second) = input.generics.lifetimes().nth(1) {
        let message = "a view has at most one lifetime: use the same one for every field";
        return Err(syn::Error::new_spanned(second, message));
    }
    let types: Vec<_> = fields.iter().map(|field| &field.ty).map(|ty| quote!(#ty)).collect();
    let locals: Vec<_> = (0..types.len())
        .map(|i| format_ident!("field{i}"))
        .map(|local| quote!(#local))
        .collect();
    let (parts, pattern, members) = (tuple(&types), tuple(&locals), fields.members());
    let item = item_arguments(&input);
    let ident = &input.ident;
    let (params, arguments, predicates) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #params ::rankfile::View for #ident #arguments #predicates {
            type Item<'__item> = #ident<#(#item),*>;
            type Fetch = <#parts as ::rankfile::View>::Fetch;
            #[inline(always)]
            fn assemble<'__item>(raw: ::rankfile::__private::Raw<'__item, Self>) -> Self::Item<'__item> {
                let #pattern = <#parts as ::rankfile::View>::assemble(raw);
                #ident { #(#members: #locals),* }
            }
        }
    })
}
