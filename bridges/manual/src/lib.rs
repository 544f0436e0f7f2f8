//! Compiles and runs the Rust blocks of the manual's page on Bevy, as doctests.
#![forbid(unsafe_code)]

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod bevy {}
