//! Inserting and removing in a few instructions, where that is no more than a write.
//!
//! Invariant: a shortcut points at a column of the same store that holds its type and has no
//! hooks. The store forgets all of them before its columns move or gain a hook.

use std::any::TypeId;
use std::ptr::NonNull;

use super::{Column, Store};
use crate::bits::type_key;

/// Types that share an entry take turns.
const ENTRIES: usize = 256;

pub(super) struct Shortcuts([(TypeId, NonNull<Column>); ENTRIES]);

// SAFETY: the pointers lead into the store that owns them, and are used only through `&mut Store`.
unsafe impl Send for Shortcuts {}
// SAFETY: as above.
unsafe impl Sync for Shortcuts {}

impl Shortcuts {
    pub fn none() -> Self {
        // No column can be asked for this type, which has no values.
        enum Nothing {}
        Self([(TypeId::of::<Nothing>(), NonNull::dangling()); ENTRIES])
    }
}

impl Store {
    /// Makes a shortcut to the column of `T`, if it has no hooks. Returns whether it has none.
    #[inline]
    pub(crate) fn make_shortcut<T: 'static>(&mut self, id: usize) -> bool {
        let plain = self.columns[id].hooks == 0 && self.columns[id].column.holds::<T>();
        if plain {
            // SAFETY: `id` was just checked. Going through the vector's own pointer keeps ours
            // valid while other references to the column come and go.
            let column = unsafe { NonNull::new_unchecked(&raw mut (*self.columns.as_mut_ptr().add(id)).column) };
            self.shortcuts.0[type_key::<T>() as usize % ENTRIES] = (TypeId::of::<T>(), column);
        }
        plain
    }

    /// The column of `T`, if there is a shortcut to it.
    #[inline(always)]
    pub(crate) fn shortcut<T: 'static>(&mut self) -> Option<super::column::Typed<'_, T>> {
        let (id, mut column) = self.shortcuts.0[type_key::<T>() as usize % ENTRIES];
        // SAFETY: by the invariant the column is there and holds `T`, and the store is borrowed exclusively.
        (id == TypeId::of::<T>()).then(|| unsafe { column.as_mut().typed_unchecked() })
    }
}
