//! Whole matches, played through the public API.

mod desync;
mod drops;
mod game;
mod inputs;
mod leaving;
mod matches;
mod network;
mod predicted;
mod refusals;
mod spectators;
mod sync_test;
mod table;
mod udp;
