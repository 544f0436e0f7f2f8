//! The public methods of [`World`](crate::World) and of [`Commands`](crate::Commands): documentation, and a call to
//! the layer that does the work. `setup` lists the features that every world has.
#![forbid(unsafe_code)]

mod by_name;
mod child_names;
mod commands;
mod components;
mod content;
mod descriptors;
mod drawing;
mod entities;
mod entity_handle;
mod events;
mod experiments;
mod fragments;
mod groups;
mod links;
mod links_by_name;
mod observers;
mod queries;
mod resources;
mod scripts;
mod setup;
mod space;
mod spawn;
mod state;
#[cfg(test)]
mod tests;

pub use entity_handle::{EntityCommands, EntityMut};
pub use observers::Observer;
pub(crate) use setup::PARTS;
