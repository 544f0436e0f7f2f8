//! Tanks escort trucks across a large map, against waves of raiders.
//!
//! The [`rules`] know nothing of windows, clocks or the network: players act through `Inputs<Input>` alone.
//! A [`Game`] feeds them those inputs, and the program puts a window or a headless loop around that.
#![forbid(unsafe_code)]

pub mod bot;
mod game;
pub mod rules;

pub use game::{Game, TICK};
