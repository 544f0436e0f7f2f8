//! The options of `#[component(link(..))]`, and the items of the trait `Link`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Data, DeriveInput, Ident, Member, Type};

#[derive(Default)]
pub struct LinkOptions {
    /// The variant of `OnDead`.
    on_dead: Option<TokenStream>,
    acyclic: bool,
    pub ordered: bool,
    field: Option<Member>,
}

impl LinkOptions {
    pub fn parse(&mut self, option: &ParseNestedMeta<'_>) -> syn::Result<()> {
        if option.path.is_ident("acyclic") {
            self.acyclic = true;
        } else if option.path.is_ident("ordered") {
            self.ordered = true;
        } else if option.path.is_ident("field") {
            self.field = Some(option.value()?.parse()?);
        } else if option.path.is_ident("on_dead") {
            let policy = option.value()?.parse::<Ident>().map(|policy| policy.to_string());
            self.on_dead = Some(match policy.as_deref() {
                Ok("remove") => quote!(Remove),
                Ok("despawn") => quote!(Despawn),
                Ok("despawn_first") => quote!(DespawnFirst),
                _ => return Err(option.error("`on_dead` is `remove`, `despawn` or `despawn_first`, without quotes")),
            });
        } else {
            return Err(option.error("unknown option: `link` takes `on_dead = ..`, `acyclic`, `ordered`, `field = ..`"));
        }
        Ok(())
    }

    pub fn items(&self, input: &DeriveInput) -> syn::Result<TokenStream> {
        let refuse = |message| Err(syn::Error::new_spanned(&input.ident, message));
        let Data::Struct(data) = &input.data else {
            return refuse("a link is a struct with a field of the type `Entity` or `Links`");
        };
        let has_data = data.fields.len() > 1;
        let fields = data.fields.members().zip(data.fields.iter().map(|field| &field.ty));
        let mut candidates = fields.filter(|(member, ty)| match &self.field {
            Some(chosen) => member == chosen,
            None => !has_data || can_point(ty),
        });
        let (member, ty) = match (candidates.next(), candidates.next()) {
            (Some(only), None) => only,
            (None, _) if self.field.is_some() => return refuse("`field` names no field of this struct"),
            (None, _) => return refuse("a link needs a field of the type `Entity` or `Links`"),
            _ => return refuse("several fields could be the link: choose one with `link(field = name)`"),
        };
        let make = if has_data {
            quote! {
                #[allow(unused_imports)]
                use ::rankfile::__private::{HasDefault as _, Lacks as _};
                let probe = ::rankfile::__private::Probe::<Self>(::core::marker::PhantomData);
                let mut link: Self = (&probe).default_fn()?();
                link.#member = field;
                ::core::option::Option::Some(link)
            }
        } else {
            quote!(::core::option::Option::Some(Self { #member: field }))
        };
        let Self { acyclic, ordered, .. } = self;
        let on_dead = self.on_dead.clone().unwrap_or(quote!(Remove));
        Ok(quote! {
            type To = #ty;
            const OPTIONS: ::rankfile::__private::LinkOptions = ::rankfile::__private::LinkOptions {
                on_dead: ::rankfile::__private::OnDead::#on_dead,
                acyclic: #acyclic,
                ordered: #ordered,
            };
            #[inline]
            fn link_field(&self) -> &#ty { &self.#member }
            #[inline]
            fn link_field_mut(&mut self) -> &mut #ty { &mut self.#member }
            #[inline]
            fn from_link_field(field: #ty) -> ::core::option::Option<Self> { #make }
        })
    }
}

fn can_point(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => can_point(&group.elem),
        Type::Path(path) => {
            let last = path.path.segments.last();
            last.is_some_and(|last| last.ident == "Entity" || last.ident == "Links")
        }
        _ => false,
    }
}
