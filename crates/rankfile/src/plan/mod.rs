//! What a spawn works from: descriptors that are composed at run time, and plans, which hold all that a spawn needs
//! to know about one shape of descriptor.
#![forbid(unsafe_code)]

mod cache;
mod cycles;
mod descriptors;
mod dynamic;
mod reference;
mod tree;

pub(crate) use cache::{Contents, OVERRIDDEN, Plan, PlanId, Plans, placement_key, pool_for};
pub(crate) use cycles::{Edge, acyclic_targets, find_cycle};
pub(crate) use descriptors::{Declarations, Descriptors, RunOrder};
pub(crate) use dynamic::{DynamicDescriptor, DynamicValue};
pub(crate) use reference::{Reference, SEPARATOR, Start, reference_of, replace_placeholders};
#[cfg(feature = "files")]
pub(crate) use tree::MAX_TREE_DEPTH;
pub(crate) use tree::{Child, ChildColumns, ChildName, Extent, TreeNode, checked_step, node_above, node_below};
