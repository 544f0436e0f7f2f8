//! Runs a [`rankfile`] simulation inside a Bevy app, alone or with rollback.
//!
//! The simulation keeps a world of its own, and Bevy draws it.
//!
//! | Add | To |
//! |---|---|
//! | the resource [`Simulation`] | hold that world and its schedule |
//! | a [`SimulationPlugin`], and a [`Match`] as a non-send resource | run a tick in each fixed step, and forward events |
//! | a [`MirrorPlugin`] | keep a Bevy entity for each entity that matches a filter |
//!
//! ```
//! use bevy_app::App;
//! use bevy_time::{TimePlugin, TimeUpdateStrategy};
//! use rankfile_bevy::{Alone, LocalInputs, Match, Simulation, SimulationPlugin};
//!
//! let (world, schedule) = (rankfile::World::new(), rankfile::Schedule::new());
//! let mut app = App::new();
//! app.add_plugins((TimePlugin, SimulationPlugin::<Alone<u8>>::new()))
//!     .insert_non_send(Match::new(Alone::<u8>::new(&world)))
//!     .insert_resource(Simulation::new(world, schedule))
//!     .insert_resource(LocalInputs(vec![0u8]))
//!     .insert_resource(TimeUpdateStrategy::FixedTimesteps(3));
//!
//! // The first update only starts the clock.
//! app.update();
//! app.update();
//! assert_eq!(app.world().resource::<Simulation>().world.tick(), 3);
//! ```
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `ggrs` | yes | a [`Driver`] for the session of `rankfile-ggrs` |
//! | `relay` | yes | one for that of `rankfile-net`, and orders for [`Alone`] |
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, clippy::missing_errors_doc)]

mod alone;
mod driver;
mod forward;
mod mirror;
mod simulation;
mod step;

pub use alone::Alone;
pub use driver::Driver;
pub use forward::Forwarded;
pub use mirror::{Mirror, MirrorPlugin, Mirrors};
#[doc(no_inline)]
pub use rankfile_timeline::{Inputs, Outlook};
pub use simulation::Simulation;
pub use step::{LocalInputs, Match, Noticed, SimulationPlugin};
