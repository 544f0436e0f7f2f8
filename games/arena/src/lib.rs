//! The arena without its window: the simulation, a bot, and the three ways to drive a match.
#![forbid(unsafe_code)]

pub mod bot;
mod game;
pub mod sim;

pub use game::{Game, Online, Report};

// The page is tested from here, so that the crate that tests the others needs neither egui nor its Rust version.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/inspector.md")]
mod inspector_page {}
