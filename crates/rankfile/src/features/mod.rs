//! What the core does beyond storing and changing. Each feature has one file or folder, and plugs into the layers
//! below through their traits; `world/setup.rs` lists them.
#![forbid(unsafe_code)]

pub(crate) mod child_names;
pub(crate) mod drawing;
pub(crate) mod events;
pub(crate) mod links;
pub(crate) mod plugins;
mod rng;
pub(crate) mod scripts;
pub(crate) mod settings;
mod type_name;

pub use drawing::{Interpolated, Teleported, ViewId, Views};
pub use events::{Event, Listener};
pub use links::Parent;
pub use rng::{Rng, Uniform};
pub use scripts::{Script, ScriptContext, ScriptWorld};
pub use type_name::TypeName;
pub(crate) use type_name::spawn_named;
