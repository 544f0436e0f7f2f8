//! Relays on loopback, with real sockets. The tests wait for what must happen, and time nothing.

mod hostile;
mod player;
#[cfg(unix)]
mod processes;
mod serving;
