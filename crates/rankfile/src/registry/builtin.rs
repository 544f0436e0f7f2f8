//! The two columns that every world has, and that every query may consult: groups and the disabled flag.

use crate::base::stored_name::StoredName;
use crate::derived::groups::{self, GROUP};
use crate::error::or_panic;
use crate::storage::{ColumnId, ComponentInfo, Role, Store};

/// The column of disabled entities.
pub(crate) const DISABLED: ColumnId = ColumnId::at(1);

pub(crate) fn new_store() -> Store {
    let mut store = Store::new();
    let group = or_panic(store.register(&groups::column_info()));
    let disabled = or_panic(store.register(&ComponentInfo::marks(StoredName::Disabled.intern(), Role::Builtin)));
    assert!(
        group == GROUP && disabled == DISABLED,
        "the built-in columns come first"
    );
    store
}
