//! The server for the matches of [`rankfile_net`]. It knows nothing of any game: for each room it keeps the clock, and
//! sends every client the same stream of ticks.
//!
//! A game hosts one inside itself with one call:
//!
//! ```
//! use rankfile_relay::{Options, Relay};
//!
//! let relay = Relay::start("127.0.0.1:0".parse()?, Options::default())?;
//! let url = format!("ws://{}/lobby", relay.address());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It logs through `tracing`.
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod connection;
mod error;
mod http;
mod options;
mod relay;
mod rooms;
mod stream;

pub use error::Error;
pub use options::Options;
#[doc(no_inline)]
pub use rankfile_net::room::Limits;
pub use relay::Relay;
