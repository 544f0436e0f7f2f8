//! Derived system parameters, which act as the tuple of their fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;

use crate::options::struct_fields;
use crate::view::{item_arguments, tuple};

pub fn derive(input: DeriveInput) -> syn::Result<TokenStream> {
    let fields = struct_fields(&input, "SystemParam")?;
    if let Some(second) = input.generics.lifetimes().nth(1) {
        let message = "a system parameter has at most one lifetime: write `&'static` in the view of a `Query`";
        return Err(syn::Error::new_spanned(second, message));
    }
    let types: Vec<_> = fields.iter().map(|field| &field.ty).map(|ty| quote!(#ty)).collect();
    let locals: Vec<_> = (0..types.len())
        .map(|i| format_ident!("field{i}"))
        .map(|local| quote!(#local))
        .collect();
    let (parts, pattern, members) = (tuple(&types), tuple(&locals), fields.members());
    let (ident, item) = (&input.ident, item_arguments(&input));
    let (params, arguments, predicates) = input.generics.split_for_impl();
    let (private, world) = (quote!(::rankfile::__private), quote!(::rankfile::World));
    let parts = quote!(<#parts as #private::Param>);
    Ok(quote! {
        #[automatically_derived]
        impl #params #private::Param for #ident #arguments #predicates {
            type Kept = #private::KeptByFields;
            type Item<'__item> = #ident<#(#item),*>;

            fn bind(builder: &mut #private::ParamBuilder<'_>) -> ::core::result::Result<Self::Kept, ::rankfile::Error> {
                #parts::bind(builder).map(#private::KeptByFields::new)
            }
            fn start(kept: &mut Self::Kept, world: &mut #world) {
                #parts::start(kept.get(), world)
            }
            fn stop(kept: &mut Self::Kept, world: &mut #world) {
                #parts::stop(kept.get(), world)
            }
            fn before(kept: &mut Self::Kept, world: &mut #world) -> ::core::result::Result<(), ::rankfile::Error> {
                #parts::before(kept.get(), world)
            }
            #[inline]
            fn fetch<'__item>(
                kept: &'__item mut Self::Kept,
                share: &mut #private::WorldAccess<'__item>,
            ) -> Self::Item<'__item> {
                let #pattern = #parts::fetch(kept.get(), share);
                #ident { #(#members: #locals),* }
            }
            fn drop_events(kept: &mut Self::Kept, world: &mut #world) {
                #parts::drop_events(kept.get(), world)
            }
            fn after(kept: &mut Self::Kept, world: &mut #world) -> bool {
                #parts::after(kept.get(), world)
            }
            fn apply(kept: &mut Self::Kept, world: &mut #world) {
                #parts::apply(kept.get(), world)
            }
            fn discard(kept: &mut Self::Kept) {
                #parts::discard(kept.get())
            }
        }
    })
}
