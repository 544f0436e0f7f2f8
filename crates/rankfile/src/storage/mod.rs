//! Where values lie: slots, columns and resources, with the journals that say what changed. It knows no feature:
//! those plug in as [`Derived`] data and [`Rules`], and [`Interest`] says where they have.
//!
//! The unsafe code is in the files marked below, behind safe types.
#![allow(missing_debug_implementations, reason = "users cannot name these types")]

#[allow(unsafe_code)]
mod any_box;
#[allow(unsafe_code)]
mod batch;
mod block_columns;
#[allow(unsafe_code)]
mod block_copy;
#[allow(unsafe_code)]
mod buffer;
mod cells;
mod codec;
#[allow(unsafe_code)]
mod column;
#[allow(unsafe_code)]
mod columns;
mod derived;
mod info;
mod interest;
#[allow(unsafe_code)]
mod kept_places;
mod prototype;
#[allow(unsafe_code)]
mod resources;
mod rules;
mod run_cache;
mod shelf;
mod slots;
mod spares;
mod store;
#[allow(unsafe_code)]
mod wide_hash;

pub(crate) use any_box::AnyBox;
pub(crate) use batch::{Batch, MISMATCH, PendingRows, Places, Row};
pub(crate) use block_copy::{BlankBlock, BlockCopy, StateColumn, blank_of_copy_type};
pub use codec::State;
pub(crate) use codec::{Boxed, ResourceCodec, decode_filling};
pub(crate) use column::{Column, Element};
pub(crate) use columns::{ColumnId, LayoutId, NameOwner};
pub(crate) use derived::{Derived, LazyDerived};
pub(crate) use info::{ComponentInfo, ResourceInfo, Role};
pub(crate) use interest::{Audience, Interest};
pub(crate) use kept_places::ReadyPlaces;
pub(crate) use prototype::{Cloned, Prototype};
pub(crate) use resources::{Lent, ResourceId, ResourceSlot, Resources};
pub(crate) use rules::Rules;
pub(crate) use run_cache::{AnyRuns, CacheEntry, PassKey, RunCache};
pub(crate) use shelf::{Newer, Original, Shelf, ShelfSpares};
pub(crate) use slots::{BlockImage, CursorId, Forecast, MAX_SLOTS, PlacementKey, PoolId, Slots};
pub(crate) use spares::{CommonSpares, Spares};
pub(crate) use store::{PendingWrites, Store};
