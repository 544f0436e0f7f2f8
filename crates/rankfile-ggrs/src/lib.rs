//! Rollback between machines for [`rankfile`] worlds. [`ggrs`] does the networking.
//!
//! A [`Session`] runs a world and a schedule in step with other machines. Systems read the players'
//! input from the resource [`Inputs`], and need to know nothing else about the network.
//!
//! ```
//! use rankfile::prelude::*;
//! use rankfile_ggrs::{Inputs, Session, Settings};
//!
//! #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)]
//! struct Rope(i32);
//!
//! fn pull(inputs: Res<Inputs<bool>>, mut rope: ResMut<Rope>) {
//!     rope.0 += i32::from(inputs.get(0)) - i32::from(inputs.get(1));
//! }
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! world.insert_resource(Rope(0));
//! schedule.add(&mut world, pull)?;
//!
//! let mut session = Session::sync_test(&mut world, 2, Settings::new().input_delay(0))?;
//! for _ in 0..20 {
//!     session.advance(&mut world, &mut schedule, &[true, false])?;
//! }
//! assert_eq!(world.resource::<Rope>()?.0, 20);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Session::peer_to_peer`] and [`Session::spectate`] take a [`UdpSocket`], or any other
//! [`NonBlockingSocket`].
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod error;
mod frames;
mod link;
mod notice;
mod outbox;
mod packet;
mod session;
mod settings;
mod spectator;
mod transport;
mod udp;
mod wire;

pub use error::Error;
#[doc(no_inline)]
pub use ggrs::{Message, NonBlockingSocket};
pub use link::{Address, Seat};
pub use notice::{Notice, Status};
#[doc(inline)]
pub use rankfile_timeline::{Confirmed, Input, Inputs, Outlook, Predicted, Prediction, Stats};
pub use session::Session;
pub use settings::Settings;
pub use udp::UdpSocket;
