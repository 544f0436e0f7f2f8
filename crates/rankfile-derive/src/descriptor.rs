//! Typed descriptors. Fields are described and written in the order declared, so the later wins.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{DeriveInput, parse_quote, spanned::Spanned};

use crate::options::{Options, struct_fields};

pub fn derive(input: DeriveInput) -> syn::Result<TokenStream> {
    let name = Options::parse(&input, "descriptor", &[])?.name;
    let fields = struct_fields(&input, "Descriptor")?;
    let mut generics = input.generics.clone();
    let generic = !generics.params.is_empty();
    let predicates = &mut generics.make_where_clause().predicates;
    let (mut describe, mut write, mut register) = (TokenStream::new(), TokenStream::new(), TokenStream::new());
    let mut seen = Vec::new();
    for (field, member) in fields.iter().zip(fields.members()) {
        let ty = &field.ty;
        let extends = field.attrs.iter().any(|attr| attr.path().is_ident("extends"));
        if extends {
            describe.extend(quote_spanned!(ty.span()=> outline.extends::<#ty>(&self.#member);));
        } else {
            let text = ty.to_token_stream().to_string();
            if seen.contains(&text) {
                let message = format!("`{text}` appears twice: an entity holds one component of a type");
                return Err(syn::Error::new_spanned(ty, message));
            }
            seen.push(text);
            describe.extend(quote_spanned!(ty.span()=> outline.component::<#ty>(&self.#member);));
        }
        write.extend(quote_spanned!(ty.span()=> ::rankfile::Descriptor::write_values(self.#member, writer);));
        register.extend(quote_spanned!(ty.span()=> world.register::<#ty>()?;));
        if generic && extends {
            predicates.push(parse_quote!(#ty: ::rankfile::Descriptor));
        } else if generic {
            predicates.push(parse_quote!(#ty: ::rankfile::Component));
        }
    }
    predicates.push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static));
    let ident = &input.ident;
    let (params, arguments, predicates) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #params ::rankfile::Descriptor for #ident #arguments #predicates {
            #[inline]
            fn describe(&self, outline: &mut impl ::rankfile::Outline) {
                outline.is_a::<Self>(|outline| { let _ = &outline; #describe });
            }
            #[inline]
            fn write_values(self, writer: &mut impl ::rankfile::Writer) {
                let _ = &writer;
                #write
            }
            fn register_types(world: &mut ::rankfile::World) -> ::core::result::Result<(), ::rankfile::Error> {
                let _ = &world;
                #register
                ::core::result::Result::Ok(())
            }
        }
        #[automatically_derived]
        impl #params ::rankfile::Base for #ident #arguments #predicates {
            fn name() -> ::std::string::String { #name }
        }
    })
}
