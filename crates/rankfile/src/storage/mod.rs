//! Where values lie. The unsafe code is in `batch`, `buffer`, `column`, `resources` and `shortcuts`, behind safe types.

#[allow(unsafe_code)]
mod batch;
#[allow(unsafe_code)]
mod buffer;
mod cells;
#[allow(unsafe_code)]
mod column;
mod found;
mod groups;
mod holdings;
mod index;
mod info;
#[allow(unsafe_code)]
mod resources;
#[allow(unsafe_code)]
mod shortcuts;
mod store;
mod tracking;

pub(crate) use batch::{Batch, Filling, MISMATCH, Places, Row};
pub(crate) use column::{Column, Element};
pub(crate) use found::Found;
pub(crate) use groups::Membership;
pub(crate) use index::Index;
pub(crate) use info::{Boxed, Held, Info, Prototype, ResourceInfo, Role, decode_filling};
pub(crate) use resources::Resources;
pub(crate) use store::{DISABLED, GROUP, Store, Stored, hook};
pub(crate) use tracking::Touched;
