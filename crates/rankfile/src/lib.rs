//! An entity-component-system in which order is a guarantee.
//!
//! The goals, in order:
//!
//! 1. **Determinism.** Equal state gives an equal future, on any thread count and platform.
//! 2. **Speed.** Components lie in memory in entity order, one array per type.
//! 3. **Ease.** Plain structs, plain functions, and errors that name the fix.
//!
//! ```
//! use rankfile::prelude::*;
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Component, Clone, Serialize, Deserialize)]
//! struct Pos(f32);
//! #[derive(Component, Clone, Serialize, Deserialize)]
//! struct Vel(f32);
//!
//! let mut world = World::new();
//! world.spawn((Pos(0.0), Vel(1.0)));
//! let (start, checksum) = (world.snapshot(), world.checksum());
//!
//! world.query::<(&mut Pos, &Vel)>().for_each(|(pos, vel)| pos.0 += vel.0);
//! assert_ne!(world.checksum(), checksum);
//!
//! world.restore(&start)?;
//! assert_eq!(world.checksum(), checksum);
//! # Ok::<(), rankfile::Error>(())
//! ```
//!
//! Start at [`World`]; then [`Query`], [`Descriptor`], [`Schedule`] and [`Snapshot`].
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `parallel` | yes | systems and parallel queries on rayon's threads |
//! | `files` | no | project folders: descriptors, components and spawns in TOML |
//! | `watch` | no | a `Watcher` that reads a project folder again when it changes |
//! | `tracing` | no | a `tracing` span for each run of a system |
//!
//! The API is what these pages show. Hidden items, and the methods of supertraits that cannot be
//! named, serve the derives and the library, and may change in any release.
#![warn(missing_debug_implementations, clippy::missing_errors_doc, clippy::print_stderr)]

extern crate self as rankfile;

/// Calls a macro with the type parameter, variable and index of each member, for every tuple length.
macro_rules! for_each_tuple {
    ($apply:ident) => {
        for_each_tuple!($apply [] A a 0, B b 1, C c 2, D d 3, E e 4, F f 5, G g 6, H h 7, I i 8, J j 9, K k 10, L l 11,);
    };
    ($apply:ident [$($done:tt)*]) => {
        for_each_tuple!(@call $apply $($done)*);
    };
    ($apply:ident [$($done:tt)*] $part:ident $value:ident $at:tt, $($rest:tt)*) => {
        for_each_tuple!(@call $apply $($done)*);
        for_each_tuple!($apply [$($done)* $part $value $at] $($rest)*);
    };
    (@call $apply:ident $($part:ident $value:ident $at:tt)*) => {
        $apply!($($part $value $at),*);
    };
}

// The layers, lowest first. Each uses only those before it, which `.ci/layers` has the compiler check.

mod base;
pub use base::{Entity, Group, Links, ScriptId, math, text};

mod value;
pub use value::{LoadFailure, Paged, Value, ValueError};

mod error;
pub use error::{Diagnostic, Difference, Error};

mod storage;
pub use storage::State;

mod derived;

mod registry;
pub use registry::{
    Base, Component, ComponentSpec, DescriptorId, Indexed, Link, OrderedLink, Resource, ResourceSpec, Spatial, Tracked,
    Writable,
};

mod query;
pub use query::{
    Changed, Filter, IsA, Item, Iter, Mut, Or, ParentsFirst, Query, ReadView, SliceView, Space, View, With, Without,
};

mod plan;

mod change;
pub use change::{Commands, ObserverContext, ObserverId, Pending, QueuedSpawn, Target, World};

mod by_name;
pub use by_name::{components::ComponentStats, declared::Declared, reader::FieldReader};

mod descriptor;
pub use descriptor::{Descriptor, DescriptorBuilder, Outline, Overridden, Writer};

mod state;
pub use state::{Checksum, Dump, Fragment, Kind, Migrations, Save, Snapshot};

mod features;
pub use features::{
    Event, Interpolated, Listener, Parent, Rng, Script, ScriptContext, ScriptWorld, Teleported, TypeName, Uniform,
    ViewId, Views,
};

mod content;
#[cfg(feature = "watch")]
pub use content::Watcher;
pub use content::{Content, Declaration, DeclaredField, DeclaredSpace, KnownNames, Language, Project, ScriptLimits};
#[cfg(feature = "files")]
pub use content::{Description, Origin};

mod world;
pub use world::{EntityCommands, EntityMut, Observer};

mod schedule;
pub use schedule::{
    Appeared, EventReader, EventWriter, FixedTimestep, IntoCondition, IntoSystem, LocalCommands, Memory, Res, ResMut,
    Schedule, Spawner, System, SystemParam, SystemResult, Vanished, script_pass,
};
pub use schedule::{EndsWith, Mode, Phase, Plugin, Tick, every, in_mode, on_event, run_once};

mod replay;
pub use replay::{Playback, Recorder, Replay, Verify};

#[doc(hidden)]
pub mod __private;
pub use rankfile_derive::{Component, Descriptor, Event, ListedScript, Resource, SystemParam, View};

/// What most programs need: `use rankfile::prelude::*`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Changed, Commands, Component, Descriptor, DescriptorId, Entity, Error, Event, EventReader, EventWriter, Group,
        IntoSystem, IsA, Item, Memory, Mut, Observer, ObserverContext, Or, Parent, Query, Res, ResMut, Resource, Rng,
        Schedule, Script, ScriptContext, Snapshot, TypeName, View, With, Without, World, script_pass,
    };
}
