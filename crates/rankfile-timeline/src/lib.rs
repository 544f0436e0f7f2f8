//! Prediction and rollback for [`rankfile`] worlds, with no network.
//!
//! A [`Timeline`] is what every kind of session is built on. A game needs this crate only to write a session of its own,
//! or to play alone with the same events as in a match.
//!
//! ```
//! use rankfile::prelude::*;
//! use rankfile_timeline::{Inputs, Outlook, Timeline};
//!
//! #[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
//! struct Bang;
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! schedule.add(&mut world, |inputs: Res<Inputs<bool>>, commands: &mut Commands| {
//!     if inputs.get(0) {
//!         commands.send(Bang);
//!     }
//! })?;
//! let mut timeline = Timeline::new(&world, 8);
//! let bangs = timeline.predict::<Bang>(&mut world);
//!
//! // Guess that the player fires.
//! timeline.keep(&mut world);
//! timeline.input(&mut world, Inputs::new([true]))?;
//! timeline.run(&mut world, &mut schedule)?;
//! timeline.confirm(0);
//! assert_eq!(bangs.take()[0].outlook, Outlook::Heard);
//!
//! // The real input arrives.
//! timeline.rewind(&mut world, 0)?;
//! timeline.input(&mut world, Inputs::new([false]))?;
//! timeline.run(&mut world, &mut schedule)?;
//! timeline.confirm(1);
//! assert_eq!(bangs.take()[0].outlook, Outlook::Cancelled);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod confirmed;
mod error;
mod feed;
mod inputs;
mod predicted;
mod ring;
mod timeline;

pub use confirmed::Confirmed;
pub use error::Error;
pub use inputs::{Input, Inputs};
pub use predicted::{Outlook, Predicted, Prediction};
#[doc(hidden)]
pub use ring::SnapshotRing;
pub use timeline::{Stats, Timeline};
