//! How a Rust type, or a declaration in a file, becomes known to a world: the traits and specs of components and
//! resources, the names of descriptors, and the program's list of derived types.
#![forbid(unsafe_code)]

mod ancestry;
pub(crate) mod builtin;
mod component;
pub(crate) mod descriptor_mentions;
pub(crate) mod field;
mod link;
pub(crate) mod listed;
mod record;
mod resource;
mod schema;
mod spatial;

pub(crate) use ancestry::{Ancestor, ancestor_name, register_base};
pub use ancestry::{Base, DescriptorId};
pub use component::{Component, ComponentSpec, Indexed, Tracked, Writable};
pub(crate) use component::{column_for, info_of, prototype_of};
pub(crate) use field::Field;
#[cfg(feature = "files")]
pub(crate) use field::{Constraints, FieldType};
pub use link::{Link, OrderedLink, link_spec};
pub(crate) use link::{LinkField, link_type, linked_to};
pub(crate) use record::Record;
pub use resource::{Resource, ResourceSpec};
pub(crate) use resource::{resource_for, resource_info_of};
pub(crate) use schema::Schema;
pub(crate) use spatial::Point;
pub use spatial::Spatial;
