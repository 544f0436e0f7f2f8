//! What all libraries in the benchmark suite share: the rows, their data and the way they are measured.
//!
//! A [`Row`] makes a [workload] of plain data. Each library turns that into a [`Job`] and enters it in the [`Suite`].
//! A row yields results only if all of its jobs end with the same [`Digest`].

pub mod alloc;
mod digest;
mod dispatch;
mod flags;
mod job;
mod measure;
mod rng;
mod row;
pub mod rows;
mod seed;
mod suite;
mod tally;
pub mod workload;

pub use digest::Digest;
pub use flags::Flags;
pub use job::{Job, Run};
pub use measure::{Error, Outcome, Score};
pub use row::{Plan, Row, Scale, Section, Spec};
pub use seed::{DT, Seed, Vec3, step};
pub use suite::{Entry, Library, Suite};
pub use tally::Tally;

/// The name of the library under test. Ratios set it against all others.
pub const OURS: &str = "rankfile";

/// The threads that a row may use where it allows more than one. Rayon's global pool has this many.
pub const THREADS: usize = 2;
