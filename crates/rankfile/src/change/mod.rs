//! Structural changes, and the type [`World`] that they are made to.
//!
//! Each change has one entry, whoever asks for it. That asks [`Interest`](crate::storage::Interest) once whether
//! anyone listens: if not, it takes a quiet path of a few instructions, and otherwise one that ends in `_and_notify`.
#![forbid(unsafe_code)]

mod commands;
mod components;
mod despawn;
mod grouping;
mod hooks;
mod observers;
mod queue;
mod spawn;
mod world;

pub use commands::{Commands, Pending, QueuedSpawn, Target};
pub(crate) use components::{edit_in_place, insert, insert_value, remove, remove_column};
pub(crate) use despawn::{despawn, despawn_batch, despawn_in_order};
pub(crate) use grouping::{move_to, set_enabled};
pub(crate) use hooks::{CopyTo, EntityHooks, Timing};
pub use observers::{ObserverContext, ObserverId};
pub(crate) use observers::{Signal, Signals, install_observer, remove_observer};
pub(crate) use spawn::{
    announce, attach_scripts, build, clone_entity, complete_spawn, dangling_links_of, enter_spawned, finish_spawn,
    notify_spawned, placed_in,
};
pub use world::World;
