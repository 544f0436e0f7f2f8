//! The plan of a descriptor with children: one node for each entity, in the order in which they are spawned.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Contents, DynamicDescriptor, PlanId, SEPARATOR};
use crate::base::name::Name;
use crate::error::checked_name;
use crate::storage::{ColumnId, Store};
use crate::{Entity, Error};

/// The most entities that one descriptor makes. The manual lists the same figures.
pub(crate) const MAX_TREE_SIZE: usize = 100_000;
/// The most levels of children below a descriptor's root. It bounds every recursion over descriptors.
pub(crate) const MAX_TREE_DEPTH: usize = 64;

/// How large a tree is, which is known without expanding it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub descendants: usize,
    pub depth: usize,
}

impl Extent {
    /// Of a parent whose children have these extents.
    pub fn above(children: impl Iterator<Item = Self>) -> Self {
        children.fold(Self::default(), |sum, child| Self {
            descendants: sum.descendants.saturating_add(child.entities()),
            depth: sum.depth.max(child.depth + 1),
        })
    }

    pub fn entities(self) -> usize {
        self.descendants.saturating_add(1)
    }

    /// Why a tree of this extent is refused.
    pub fn refusal(self) -> Option<String> {
        if self.entities() > MAX_TREE_SIZE {
            Some(format!(
                "its tree has more than {MAX_TREE_SIZE} entities: spawn its parts separately"
            ))
        } else if self.depth > MAX_TREE_DEPTH {
            Some(Self::too_deep())
        } else {
            None
        }
    }

    pub fn too_deep() -> String {
        format!("its children nest more than {MAX_TREE_DEPTH} deep: spawn its parts separately")
    }
}

/// The name that a descriptor gave to a child. It is state, in a column of the library's own.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ChildName(pub Name);

/// A name that can be part of a path.
pub(crate) fn checked_step(text: &str) -> Result<Name, Error> {
    let name = checked_name(text)?;
    if text.contains(SEPARATOR) {
        return Err(Error::InvalidName {
            name: text.chars().take(64).collect(),
            reason: "`/` separates the names in a path, so a name cannot hold one",
        });
    }
    Ok(name)
}

/// Where a child's parent and name are stored. The feature that owns those columns supplies it.
#[derive(Clone, Copy)]
pub(crate) struct ChildColumns {
    pub parent: ColumnId,
    pub name: ColumnId,
    /// Writes both for a new child, given its slot.
    pub put: fn(&ChildColumns, &mut Store, usize, Entity, Name),
}

/// What a descriptor says of one child. The last word on a name counts.
pub(crate) enum Child {
    Typed(Contents),
    Dynamic(Arc<DynamicDescriptor>),
    Removed,
}

/// One entity of a tree. The root comes first, and then each child by name, followed by its own descendants.
pub(crate) struct TreeNode {
    /// For a child, its last step is the parent's column.
    pub plan: PlanId,
    /// The position of its parent, and its name there.
    pub parent: Option<(usize, Name)>,
    /// The positions of its children, sorted by name.
    pub children: Vec<(Name, usize)>,
    /// For each child that its descriptor hands over, in that order: its position, unless it is replaced or removed.
    pub handed_over: Vec<Option<usize>>,
    /// Whether its values all lie in its plan, so that no descriptor hands it over.
    pub is_dynamic: bool,
}

/// The position of the ancestor `levels` above a node.
pub(crate) fn node_above(nodes: &[TreeNode], node: usize, levels: u8) -> Option<usize> {
    (0..levels).try_fold(node, |node, _| Some(nodes[node].parent?.0))
}

/// The position of the node at a path below another.
pub(crate) fn node_below(nodes: &[TreeNode], node: usize, path: &[Name]) -> Option<usize> {
    path.iter().try_fold(node, |node, name| {
        let children = &nodes[node].children;
        let found = children.binary_search_by_key(name, |&(name, _)| name).ok()?;
        Some(children[found].1)
    })
}
