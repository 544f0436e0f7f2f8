//! Entity handles. A handle's generation is never zero and never carries the dead flag.

use std::fmt;
use std::num::{NonZeroU32, NonZeroU64};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::placeholder;

/// Set in the generation of a slot with no entity. Alone, it marks a slot never used.
pub(crate) const DEAD: NonZeroU32 = NonZeroU32::new(1 << 31).unwrap();

/// The slots of the handles that are dead for good. No world has as many.
const NOWHERE: std::ops::Range<u32> = 2 << 30..3 << 30;

/// How the library's serializers tell a handle from a number.
pub(crate) const SERDE_NAME: &str = "$rankfile::Entity";

/// A handle to an entity: its slot and that slot's generation, in one `u64`.
///
/// Handles compare by slot, which is the order of every iteration. The handle of a despawned
/// entity never comes back to life, unless a restore or a load rewinds the world.
///
/// ```
/// # use rankfile::prelude::*;
/// let mut world = World::new();
/// let (first, second) = (world.spawn(()), world.spawn(()));
/// assert!(first < second);
/// assert_eq!(second.to_string(), "1v1");
/// assert_eq!(size_of::<Option<Entity>>(), 8);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Entity(NonZeroU64);

impl Entity {
    /// The lowest handle.
    pub(crate) const FIRST: Self = Self(NonZeroU64::MIN);

    #[inline(always)]
    pub(crate) fn new(slot: usize, generation: NonZeroU32) -> Self {
        Self(NonZeroU64::from(generation) | (slot as u64) << 32)
    }

    /// One of the handles that lie past every world's slots, and count as having died.
    pub(crate) fn nowhere(number: usize) -> Self {
        Self::new(NOWHERE.start as usize + number, NonZeroU32::MIN)
    }

    pub(crate) fn is_nowhere(self) -> bool {
        NOWHERE.contains(&self.slot())
    }

    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        self.slot() as usize
    }

    /// The entity's position in entity order. A later entity may reuse it.
    #[inline(always)]
    pub const fn slot(self) -> u32 {
        (self.0.get() >> 32) as u32
    }

    /// How many entities have had this slot, this one included.
    #[inline(always)]
    pub const fn generation(self) -> u32 {
        self.0.get() as u32
    }

    /// The handle as a number: the slot in the high half, the generation in the low half.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The inverse of [`to_bits`](Self::to_bits), or `None` if no handle has these bits.
    #[inline]
    pub fn from_bits(bits: u64) -> Option<Self> {
        let generation = NonZeroU32::new(bits as u32).filter(|generation| *generation < DEAD)?;
        Some(Self::new((bits >> 32) as usize, generation))
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.slot(), self.generation())
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Entity {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(SERDE_NAME, &self.to_bits())
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bits;
        impl<'de> de::Visitor<'de> for Bits {
            type Value = Entity;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(placeholder::expected())
            }

            fn visit_u64<E: de::Error>(self, bits: u64) -> Result<Entity, E> {
                Entity::from_bits(bits).ok_or_else(|| E::invalid_value(de::Unexpected::Unsigned(bits), &self))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Entity, E> {
                placeholder::for_text(text).ok_or_else(|| E::invalid_type(de::Unexpected::Str(text), &self))
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Entity, D::Error> {
                if placeholder::is_reading() {
                    return inner.deserialize_any(self);
                }
                self.visit_u64(u64::deserialize(inner)?)
            }
        }
        deserializer.deserialize_newtype_struct(SERDE_NAME, Bits)
    }
}
