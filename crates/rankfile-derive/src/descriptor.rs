//! Typed descriptors. Fields are described and written in the order declared, so the later wins.
//! Children come last, so that they replace those of any base.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, DeriveInput, Field, LitStr, Meta, Token, parse_quote};
use syn::{ext::IdentExt, punctuated::Punctuated, spanned::Spanned};

use crate::options::{Options, struct_fields};

pub fn derive(input: DeriveInput) -> syn::Result<TokenStream> {
    let name = Options::parse(&input, "descriptor", &[])?.name;
    let fields = struct_fields(&input, "Descriptor")?;
    let mut generics = input.generics.clone();
    let generic = !generics.params.is_empty();
    let predicates = &mut generics.make_where_clause().predicates;
    let (mut describe, mut write, mut register) = (TokenStream::new(), TokenStream::new(), TokenStream::new());
    let (mut describe_children, mut write_children) = (TokenStream::new(), TokenStream::new());
    for attr in input
        .attrs
        .iter()
        .filter(|attr| attr.path().is_ident("remove_children"))
    {
        for name in attr.parse_args_with(Punctuated::<LitStr, Token![,]>::parse_terminated)? {
            describe_children.extend(quote!(::rankfile::Outline::remove_child(outline, #name);));
        }
    }
    if let Some(attr) = find(&input.attrs, "child") {
        return Err(syn::Error::new_spanned(attr, "`#[child]` applies to a field"));
    }
    let (mut seen, mut child_names) = (Vec::new(), Vec::new());
    for (field, member) in fields.iter().zip(fields.members()) {
        let ty = &field.ty;
        let extends = find(&field.attrs, "extends").is_some();
        if let Some(attr) = find(&field.attrs, "remove_children") {
            let message = format!(
                "`#[remove_children]` applies to a whole type: move it above `{}`",
                input.ident
            );
            return Err(syn::Error::new_spanned(attr, message));
        }
        if let Some(attr) = find(&field.attrs, "child") {
            let name = child_name(field, attr)?;
            if child_names.contains(&name) {
                return Err(syn::Error::new_spanned(
                    attr,
                    format!("two children are named `{name}`"),
                ));
            }
            describe_children
                .extend(quote_spanned!(ty.span()=> ::rankfile::Outline::child::<#ty>(outline, #name, &self.#member);));
            write_children
                .extend(quote_spanned!(ty.span()=> ::rankfile::Writer::child::<#ty>(writer, #name, self.#member);));
            register.extend(quote_spanned!(ty.span()=> world.register::<#ty>()?;));
            if generic {
                predicates.push(parse_quote!(#ty: ::rankfile::Descriptor));
            }
            child_names.push(name);
            continue;
        }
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
                outline.is_a::<Self>(|outline| { let _ = &outline; #describe #describe_children });
            }
            #[inline]
            fn write_values(self, writer: &mut impl ::rankfile::Writer) {
                let _ = &writer;
                #write
                #write_children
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

fn find<'a>(attrs: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attrs.iter().find(|attr| attr.path().is_ident(name))
}

fn child_name(field: &Field, attr: &Attribute) -> syn::Result<String> {
    let refuse = |message| Err(syn::Error::new_spanned(attr, message));
    let mut name = field.ident.as_ref().map(|ident| ident.unraw().to_string());
    if !matches!(attr.meta, Meta::Path(_)) {
        attr.parse_nested_meta(|meta| {
            if !meta.path.is_ident("name") {
                return Err(meta.error("unknown option: `#[child]` takes `name = \"..\"`"));
            }
            name = Some(meta.value()?.parse::<LitStr>()?.value());
            Ok(())
        })?;
    }
    match name {
        _ if find(&field.attrs, "extends").is_some() => refuse("a field is either a base or a child"),
        None => refuse("this field has no name to give the child: write `#[child(name = \"..\")]`"),
        Some(name) if name.is_empty() || name.contains('/') => refuse("a child's name is not empty, and holds no `/`"),
        Some(name) => Ok(name),
    }
}
