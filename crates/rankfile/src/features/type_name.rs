//! Type names. One holds 1 to 32 bytes of UTF-8 without NUL, padded with NUL, and is set once.

use std::any::Any;
use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::change::Timing;
use crate::descriptor::{plan_for, spawn};
use crate::storage::{Rules, Store};
use crate::{Component, ComponentSpec, Descriptor, Entity, Error, Filter, Indexed, Query, View, World};

const CAPACITY: usize = 32;

/// A short name for an entity's kind, by which a family of entities can be found, such as every `Enemy.`.
///
/// A name is a base of all that start with it: `Enemy` of `EnemyBoss`. The comparison is by plain prefix, so end a
/// base with a separator: `Car.` excludes `Carrot`.
///
/// ```
/// # use rankfile::prelude::*;
/// let mut world = World::new();
/// let ghost = world.spawn_named("Enemy.Ghost", ())?;
/// world.spawn_named("Ally.Dog", ())?;
/// assert!(world.find_derived(&TypeName::new("Enemy.")?).into_iter().eq([ghost]));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(align(32))]
pub struct TypeName([u8; CAPACITY]);

impl Component for TypeName {
    fn spec() -> ComponentSpec<Self> {
        ComponentSpec::state("TypeName", None).indexed().with_rules(SetOnce)
    }
}

impl Indexed for TypeName {}

struct SetOnce;

impl Rules for SetOnce {
    fn check_insert(&self, store: &Store, holder: Entity, _: &dyn Any) -> Result<(), Error> {
        self.check_remove(store, holder)
    }

    fn check_remove(&self, store: &Store, holder: Entity) -> Result<(), Error> {
        match store.get::<TypeName>(holder) {
            Some(name) => Err(Error::TypeNameSet {
                entity: holder,
                name: name.to_string(),
            }),
            None => Ok(()),
        }
    }
}

impl TypeName {
    /// Makes a type name.
    ///
    /// # Errors
    /// If `name` is empty, longer than 32 bytes, or holds a NUL.
    pub fn new(name: &str) -> Result<Self, Error> {
        let reason = match name.len() {
            0 => "a type name cannot be empty",
            len if len > CAPACITY => "a type name holds at most 32 bytes: shorten it",
            _ if name.contains('\0') => "a type name cannot hold a NUL",
            len => {
                let mut bytes = [0; CAPACITY];
                bytes[..len].copy_from_slice(name.as_bytes());
                return Ok(Self(bytes));
            }
        };
        Err(Error::InvalidName {
            name: name.chars().take(64).collect(),
            reason,
        })
    }

    fn bytes(&self) -> &[u8] {
        &self.0[..self.0.iter().position(|&byte| byte == 0).unwrap_or(CAPACITY)]
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.bytes()).expect("a type name is made from a string")
    }

    /// Whether the two names are equal.
    pub fn is_same(&self, other: &Self) -> bool {
        self == other
    }

    /// Whether `other` starts with this name. A name is a base of itself.
    pub fn is_base_of(&self, other: &Self) -> bool {
        other.0.starts_with(self.bytes())
    }

    /// Whether this name starts with `other`.
    pub fn is_derived_from(&self, other: &Self) -> bool {
        other.is_base_of(self)
    }

    /// Exactly the names that start with this one. The upper end is no name, and must not escape.
    fn family(&self) -> RangeInclusive<Self> {
        *self..=Self(self.0.map(|byte| if byte == 0 { u8::MAX } else { byte }))
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TypeName").field(&self.as_str()).finish()
    }
}

impl Serialize for TypeName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for TypeName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl<V: View, F: Filter> Query<'_, V, F> {
    /// Keeps the entities whose type name starts with `base`.
    pub fn find_derived(self, base: &TypeName) -> Self {
        self.find_range(base.family())
    }
}

pub(crate) fn spawn_named(world: &mut World, name: &str, descriptor: impl Descriptor) -> Result<Entity, Error> {
    let type_name = TypeName::new(name)?;
    let plan = plan_for(world, &descriptor, None)?;
    let mut columns = world.descriptor_table().plans()[plan].contents().columns();
    if columns.any(|column| Some(column) == world.store().column_of::<TypeName>()) {
        let reason = "the descriptor supplies a type name already, and one is set once";
        return Err(Error::InvalidName {
            name: name.into(),
            reason,
        });
    }
    drop(columns);
    spawn(world, None, (descriptor, type_name), Timing::Immediate)
}
