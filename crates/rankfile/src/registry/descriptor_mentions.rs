//! Finding the descriptors that a value names. To serde a [`DescriptorId`] is plain text, so each one
//! announces itself here as it is decoded.

use std::cell::RefCell;

use crate::DescriptorId;

thread_local! {
    /// `Some` while [`during`] runs.
    static MENTIONED: RefCell<Option<Vec<DescriptorId>>> = const { RefCell::new(None) };
}

pub(crate) fn note(id: DescriptorId) -> DescriptorId {
    MENTIONED.with_borrow_mut(|mentioned| {
        if let Some(mentioned) = mentioned {
            mentioned.push(id);
        }
    });
    id
}

/// Runs `decode`, and lists the ids that it decoded.
#[cfg(feature = "files")]
pub(crate) fn during<R>(decode: impl FnOnce() -> R) -> (R, Vec<DescriptorId>) {
    let outer = MENTIONED.replace(Some(Vec::new()));
    let _restore = scopeguard::guard(outer, |outer| MENTIONED.set(outer));
    let result = decode();
    (result, MENTIONED.take().unwrap_or_default())
}
