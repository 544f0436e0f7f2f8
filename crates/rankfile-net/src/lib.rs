//! Matches that anyone can join, leave and rejoin, for `rankfile` worlds, from a desktop or a browser.
//!
//! A relay keeps each room's clock and sends every client the same ticks. A `Session` runs a world in step with them.
//! Systems read the resources `Inputs` and `Turn`, and need to know nothing else about the network.
//!
//! ```no_run
//! use rankfile::prelude::*;
//! use rankfile_net::{Inputs, Session, Settings};
//!
//! #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)]
//! struct Rope(i32);
//!
//! fn pull(inputs: Res<Inputs<i8>>, mut rope: ResMut<Rope>) {
//!     rope.0 += (0..inputs.players()).map(|seat| i32::from(inputs.get(seat))).sum::<i32>();
//! }
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! world.insert_resource(Rope(0));
//! schedule.add(&mut world, pull)?;
//!
//! let mut session = Session::<i8>::join(&mut world, "ws://127.0.0.1:7000/lobby", Settings::new("rope 1.0"))?;
//! while session.confirmed_tick() < 600 {
//!     session.advance(&mut world, &mut schedule, &1)?;
//!     std::thread::sleep(std::time::Duration::from_millis(16));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `session` | yes | the client, over a `Transport` of your own. Without it, the crate is [`room`] alone |
//! | `websocket` | yes | `Session::join`, natively and in browsers |
//! | `tls` | no | `wss://` outside browsers, with the system's certificates |
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod member;
mod refusal;
pub mod room;
#[cfg(feature = "session")]
mod session;
#[cfg(feature = "websocket")]
mod websocket;
mod window;
#[doc(hidden)]
pub mod wire;

pub use member::{Member, ParseTokenError, Presence, Token};
#[cfg(feature = "session")]
#[doc(inline)]
pub use rankfile_timeline::{Confirmed, Inputs, Outlook, Predicted, Prediction, Stats};
pub use refusal::Refusal;
#[cfg(feature = "session")]
pub use session::{Change, Error, Notice, Session, Settings, Status, Transport, Turn};
