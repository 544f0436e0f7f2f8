//! Whole matches, played through the public API.

mod desync;
mod drops;
mod game;
mod matches;
mod network;
mod refusals;
mod sync_test;
mod table;
mod udp;
