//! Derive macros for `rankfile`, which re-exports and documents them. They work under `forbid(unsafe_code)`.
#![forbid(unsafe_code)]

mod descriptor;
mod link;
mod options;
mod space;
mod stored;
mod system_param;
mod view;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

fn expand(input: TokenStream, derive: fn(DeriveInput) -> syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    derive(input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Implements `Component`. `#[component(..)]` takes `name = ".."`, `local`, and `index` or `track`.
#[proc_macro_derive(Component, attributes(component))]
pub fn component(input: TokenStream) -> TokenStream {
    expand(input, stored::component)
}

/// Implements `Resource`. `#[resource(..)]` takes `name = ".."`, and `local` or `scratch`.
#[proc_macro_derive(Resource, attributes(resource))]
pub fn resource(input: TokenStream) -> TokenStream {
    expand(input, stored::resource)
}

/// Implements `Event`. `#[event(..)]` takes `name = ".."`.
#[proc_macro_derive(Event, attributes(event))]
pub fn event(input: TokenStream) -> TokenStream {
    expand(input, stored::event)
}

/// Lets a save that holds this `Script` load in a world that has not met the type.
///
/// Attaching a script by name needs a function that creates it, and so `World::register_script`.
#[proc_macro_derive(ListedScript)]
pub fn listed_script(input: TokenStream) -> TokenStream {
    expand(input, stored::listed_script)
}

/// Implements `Descriptor` and `Base` for a struct of components, `#[extends]` bases and `#[child]` descriptors.
///
/// `#[descriptor(..)]` takes `name = ".."`. A child has its field's name, or that in `#[child(name = "..")]`.
/// `#[remove_children("..", "..")]` on the struct drops children that its bases have.
#[proc_macro_derive(Descriptor, attributes(descriptor, extends, child, remove_children))]
pub fn descriptor(input: TokenStream) -> TokenStream {
    expand(input, descriptor::derive)
}

/// Implements `View` for a struct whose fields are views.
#[proc_macro_derive(View)]
pub fn view(input: TokenStream) -> TokenStream {
    expand(input, view::derive)
}

/// Implements `SystemParam` for a struct whose fields are system parameters.
#[proc_macro_derive(SystemParam)]
pub fn system_param(input: TokenStream) -> TokenStream {
    expand(input, system_param::derive)
}
