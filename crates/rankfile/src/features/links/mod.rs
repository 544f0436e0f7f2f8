//! Links between entities. Once the queue has drained, no link points at a dead entity. Who points at whom is kept
//! in `derived/links`.

pub(crate) mod by_name;
pub(crate) mod edit;
mod parent;
mod policy;
pub(crate) mod tree;

pub use parent::Parent;
pub(crate) use policy::LinkHooks;
