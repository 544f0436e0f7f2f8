//! Rooms and sessions on a simulated network with a virtual clock. Every run is seeded, and none reads the time.

mod game;
mod hostile;
mod joining;
mod network;
mod playing;
mod random_matches;
mod table;
