//! Handles that stand for entities which a file refers to, until a spawn has made those. No world can give one out.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::num::NonZeroU32;

use super::Entity;

/// What a reference starts with.
pub(crate) const MARK: char = '@';

/// Tells the author of a file how to write an entity.
pub(crate) const AS_REFERENCE: &str = "a reference such as `\"@name\"`";

/// Past every world's slots.
const FIRST_SLOT: usize = 3 << 30;
/// Arbitrary, so that the made-up handle in a user's `Default` does not pass for a placeholder.
const GENERATION: NonZeroU32 = NonZeroU32::new(0x51ab_7e39).unwrap();

thread_local! {
    /// The number of each reference met so far. `Some` while [`reading`] runs.
    static READ: RefCell<Option<BTreeMap<String, usize>>> = const { RefCell::new(None) };
}

pub(crate) fn numbered(number: usize) -> Entity {
    Entity::new(FIRST_SLOT + number, GENERATION)
}

/// `None` for any other handle.
pub(crate) fn number_of(entity: Entity) -> Option<usize> {
    let number = entity.index().checked_sub(FIRST_SLOT)?;
    (entity.generation() == GENERATION.get()).then_some(number)
}

pub(crate) fn is_reading() -> bool {
    READ.with_borrow(Option::is_some)
}

/// What an error says was due, where it found no entity. A file has only one way to write one.
pub(crate) fn expected() -> &'static str {
    if is_reading() { AS_REFERENCE } else { "an entity" }
}

/// The placeholder for text that stands where an entity is due. `None` unless it is a reference, and those are being read.
pub(crate) fn for_text(text: &str) -> Option<Entity> {
    READ.with_borrow_mut(|read| {
        let read = read.as_mut().filter(|_| text.starts_with(MARK))?;
        let next = read.len();
        Some(numbered(*read.entry(text.into()).or_insert(next)))
    })
}

/// Runs `decode`, during which references decode as placeholders. Lists their texts by number.
#[cfg(feature = "files")]
pub(crate) fn reading<R>(decode: impl FnOnce() -> R) -> (R, Vec<String>) {
    let outer = READ.replace(Some(BTreeMap::new()));
    let _restore = scopeguard::guard(outer, |outer| READ.set(outer));
    let result = decode();
    let mut read: Vec<_> = READ.take().into_iter().flatten().collect();
    read.sort_unstable_by_key(|&(_, number)| number);
    (result, read.into_iter().map(|(text, _)| text).collect())
}
