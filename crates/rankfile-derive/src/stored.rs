//! Components, resources, events and scripts: the types whose values a world stores.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DeriveInput, parse_quote};

use crate::options::Options;

/// Generic types are stored only for the arguments that make them storable.
fn bound(input: &mut DeriveInput, options: &Options) {
    if input.generics.params.is_empty() {
        return;
    }
    let predicates = &mut input.generics.make_where_clause().predicates;
    predicates.push(if options.has("scratch") {
        parse_quote!(Self: ::core::default::Default + ::core::marker::Send + ::core::marker::Sync + 'static)
    } else if options.has("local") {
        parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static)
    } else {
        parse_quote!(Self: ::rankfile::State)
    });
    if options.has("index") {
        predicates.push(parse_quote!(Self: ::core::cmp::Ord));
    }
    if options.has("hash") {
        predicates.push(parse_quote!(Self: ::core::hash::Hash));
    }
}

fn implement(input: &DeriveInput, name: TokenStream, body: TokenStream) -> TokenStream {
    let ident = &input.ident;
    let (params, arguments, predicates) = input.generics.split_for_impl();
    quote!(#[automatically_derived] impl #params ::rankfile::#name for #ident #arguments #predicates { #body })
}

/// Enters a type in the program's list of its kind. A generic type has no one name to enter.
fn list(input: &DeriveInput, options: &Options, kind: TokenStream, more: TokenStream) -> TokenStream {
    let Some(name) = &options.plain_name else {
        return TokenStream::new();
    };
    let ident = &input.ident;
    quote!(::rankfile::__private::submit! { ::rankfile::__private::#kind::<#ident>(#name, #more) })
}

/// Starts a spec, and hands it the type's `Default` if there is one.
fn spec(input: &DeriveInput, options: &Options, spec: TokenStream) -> TokenStream {
    let name = &options.name;
    let start = if options.has("scratch") {
        let scratch = quote_spanned!(input.ident.span()=> ::rankfile::#spec::<Self>::scratch);
        quote!(let spec = #scratch(#name);)
    } else if options.has("local") {
        quote!(let spec = ::rankfile::#spec::<Self>::local(#name);)
    } else {
        let state = quote_spanned!(input.ident.span()=> ::rankfile::#spec::<Self>::state);
        quote!(let spec = #state(#name, (&probe).default_fn());)
    };
    quote! {
        #[allow(unused_imports)]
        use ::rankfile::__private::{HasClone as _, HasCopy as _, HasDefault as _, Lacks as _};
        let probe = ::rankfile::__private::Probe::<Self>(::core::marker::PhantomData);
        #start
    }
}

pub fn component(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let options = Options::parse(&input, "component", &["local", "index", "track", "link", "space"])?;
    if options.has("space") && options.has("local") {
        let message = "a component cannot be both `space` and `local`: an index decides what the simulation finds, so it must be state";
        return Err(syn::Error::new_spanned(&input.ident, message));
    }
    for (other, fix) in [
        (
            "track",
            "watch it with an observer, which fires when an indexed value is replaced",
        ),
        (
            "local",
            "an index decides what the simulation finds, so it must be state",
        ),
    ] {
        if options.has("index") && options.has(other) {
            let message = format!("a component cannot be both `index` and `{other}`: {fix}");
            return Err(syn::Error::new_spanned(&input.ident, message));
        }
    }
    bound(&mut input, &options);
    if options.has("link") {
        return link_component(&input, &options);
    }
    let mut body = spec(&input, &options, quote!(ComponentSpec));
    if options.has("local") {
        body.extend(quote!(let spec = spec.cloned_by((&probe).clone_fn());));
    } else {
        body.extend(quote!(let spec = (&probe).note_copy(spec);));
    }
    if options.has("space") {
        body.extend(quote!(let spec = spec.spatial();));
    }
    let (marker, finish) = if options.has("hash") {
        (quote!(Indexed), quote!(spec.indexed_by_hash()))
    } else if options.has("index") {
        (quote!(Indexed), quote!(spec.indexed()))
    } else if options.has("track") {
        (quote!(Tracked), quote!(spec))
    } else {
        (quote!(Writable), quote!(spec))
    };
    let body = quote!(fn spec() -> ::rankfile::ComponentSpec<Self> { #body #finish });
    let mut output = implement(&input, quote!(Component), body);
    output.extend(implement(&input, marker, quote!()));
    if options.has("space") {
        output.extend(implement(&input, quote!(Spatial), crate::space::items(&options.space)));
    }
    let is_state = !options.has("local");
    output.extend(list(&input, &options, quote!(component), quote!(#is_state)));
    Ok(output)
}

fn link_component(input: &DeriveInput, options: &Options) -> syn::Result<TokenStream> {
    for (other, fix) in [
        ("index", "`World::linked` finds the holders of a link"),
        ("space", "keep the point in a component of its own"),
        (
            "track",
            "watch it with an observer, which fires when a link is replaced",
        ),
        (
            "local",
            "a link decides what the simulation despawns, so it must be state",
        ),
    ] {
        if options.has(other) {
            let message = format!("a component cannot be both `link` and `{other}`: {fix}");
            return Err(syn::Error::new_spanned(&input.ident, message));
        }
    }
    let spec = spec(input, options, quote!(ComponentSpec));
    let body = quote! {
        const HAS_TARGETS: bool = true;
        fn spec() -> ::rankfile::ComponentSpec<Self> { #spec ::rankfile::__private::link_spec(spec) }
    };
    let mut output = implement(input, quote!(Component), body);
    output.extend(implement(input, quote!(Link), options.link.items(input)?));
    if options.link.ordered {
        output.extend(implement(input, quote!(OrderedLink), quote!()));
    }
    output.extend(list(input, options, quote!(component), quote!(true)));
    Ok(output)
}

pub fn resource(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let options = Options::parse(&input, "resource", &["local", "scratch"])?;
    if options.has("local") && options.has("scratch") {
        let message = "a resource cannot be both `local` and `scratch`: keep `scratch` if the simulation uses it";
        return Err(syn::Error::new_spanned(&input.ident, message));
    }
    bound(&mut input, &options);
    let body = spec(&input, &options, quote!(ResourceSpec));
    let body = quote!(fn spec() -> ::rankfile::ResourceSpec<Self> { #body let _ = probe; spec });
    let mut output = implement(&input, quote!(Resource), body);
    if !options.has("local") && !options.has("scratch") {
        output.extend(list(&input, &options, quote!(resource), quote!()));
    }
    Ok(output)
}

pub fn event(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let options = Options::parse(&input, "event", &[])?;
    bound(&mut input, &options);
    let name = &options.name;
    let body = quote!(fn name() -> ::std::string::String { #name });
    let mut output = implement(&input, quote!(Event), body);
    output.extend(list(&input, &options, quote!(event), quote!()));
    Ok(output)
}

pub fn listed_script(input: DeriveInput) -> syn::Result<TokenStream> {
    if !input.generics.params.is_empty() {
        let message = "a generic script cannot be listed: call `World::register_script` for each of its forms";
        return Err(syn::Error::new_spanned(&input.generics, message));
    }
    let ident = &input.ident;
    Ok(quote!(
        ::rankfile::__private::submit! { ::rankfile::__private::script::<#ident>() }
    ))
}
