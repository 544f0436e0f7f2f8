//! The words that every layer uses: sets of slots, handles, names, versions, threads and maths.
#![forbid(unsafe_code)]

pub(crate) mod bits;
pub(crate) mod chunk_ids;
pub(crate) mod entity;
mod group;
mod links;
pub mod math;
pub(crate) mod name;
pub(crate) mod placeholder;
mod script_id;
pub(crate) mod stored_name;
pub mod text;
pub(crate) mod threads;
mod version;

pub use entity::Entity;
pub use group::Group;
pub use links::Links;
pub(crate) use links::{TargetIter, Targets};
pub use script_id::ScriptId;
pub(crate) use version::{Unique, Version};

/// Declares the position of something in its world's list. Equal worlds may number things differently, so such an
/// id never reaches a result, a checksum or a file.
macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(u32);

        impl $name {
            #[inline(always)]
            pub(crate) const fn at(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            pub(crate) const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use id_type;
