//! The battle through its library, and the program through its real binary.

mod battle;
mod program;
