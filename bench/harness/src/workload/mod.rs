//! What each row does, as plain data and the arithmetic to apply to it.
//!
//! A workload names an entity by its index in `seeds`, never by handle or place in storage, so that every library
//! computes the same values. Seeds are spawned in order, each with all of its components at once unless stated.
//! A digest holds every component that the row gives a value, under its name in lower case: `"pos"`, `"vel"`.

mod churn;
pub mod frame;
mod index;
pub mod lives;
mod memory;
pub mod scripts;
pub mod space;
pub mod state;
mod storage;
pub mod systems;
pub mod trees;
mod views;

pub use churn::{Churn, Replacement};
pub use index::Lookups;
pub use memory::{Census, Rare};
pub use storage::{Crowd, Motion, Shuffled, Tagged, fold_pos};
pub use views::Rollbacks;
