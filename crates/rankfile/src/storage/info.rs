//! What a world knows of a stored type once the type itself is erased.
#![forbid(unsafe_code)]

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use super::{Column, Element, Index, Row, Store};
use crate::State;
use crate::bits::has_long_runs;
use crate::name::Name;
use crate::value::{Decoder, Defaults, Encoder, HashEncoder, ReadBack, Value, ValueError};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Role {
    Component,
    /// The entities built from one descriptor, or from one that extends it.
    Ancestor,
    /// The entities whose change one system has yet to see.
    Backlog,
    /// Group membership and the disabled flag.
    Builtin,
}

/// Describes a column.
pub(crate) struct Info {
    pub name: Name,
    pub role: Role,
    pub element: Element,
    /// For messages only.
    pub rust_name: &'static str,
    /// Set if the column is the only one of its Rust type, and so can be found by type.
    pub type_key: Option<u64>,
    /// `None` for local data.
    pub codec: Option<Box<dyn Codec>>,
    /// Clones the value in a column from one slot to another.
    pub duplicate: Option<Box<dyn Fn(&mut Store, usize, usize, usize) + Send + Sync>>,
    pub index: Option<fn() -> Box<dyn Index>>,
}

impl Info {
    pub fn local<T: Send + Sync + 'static>(name: Name, role: Role) -> Self {
        let (element, rust_name) = (Element::of::<T>(), type_name::<T>());
        Self {
            name,
            role,
            element,
            rust_name,
            type_key: None,
            codec: None,
            duplicate: None,
            index: None,
        }
    }

    pub fn state<T: State>(name: Name, role: Role, default: Option<fn() -> T>) -> Self {
        Self {
            codec: Some(Box::new(Serde(default))),
            ..Self::local::<T>(name, role)
        }
        .cloned_by(T::clone)
    }

    /// A column of bits only, which is state.
    pub fn marks(name: Name, role: Role) -> Arc<Self> {
        Arc::new(Self::state::<()>(name, role, None))
    }

    pub fn cloned_by<T: 'static>(mut self, clone: fn(&T) -> T) -> Self {
        self.duplicate = Some(Box::new(move |store, id, from, to| {
            if let Some(value) = store.columns[id].column.get(from).map(clone) {
                store.put(id, to, value);
            }
        }));
        self
    }

    pub fn is_state(&self) -> bool {
        self.codec.is_some()
    }
}

/// A value from which any number of components can be made.
pub(crate) trait Prototype: Send + Sync {
    /// Stores a clone, replacing any value in the slot.
    fn put(&self, store: &mut Store, id: usize, slot: usize);
    /// Writes a clone as the next value of a row.
    fn push(&self, row: &mut Row<'_>);
    fn value(&self) -> &dyn Any;
}

pub(crate) struct Held<T, C>(pub T, pub C);

impl<T: Send + Sync + 'static, C: Fn(&T) -> T + Send + Sync> Prototype for Held<T, C> {
    fn put(&self, store: &mut Store, id: usize, slot: usize) {
        store.put(id, slot, (self.1)(&self.0));
    }

    fn push(&self, row: &mut Row<'_>) {
        row.push((self.1)(&self.0));
    }

    fn value(&self) -> &dyn Any {
        &self.0
    }
}

/// What snapshots, checksums, saves and access by name do with a column of state.
pub(crate) trait Codec: Send + Sync {
    fn copy_block(&self, from: &Column, to: &mut Column, block: usize);
    fn hash_block(&self, column: &Column, block: usize, hasher: &mut HashEncoder);
    fn encode_block(&self, column: &Column, block: usize, encoder: &mut Encoder) -> Result<(), ValueError>;
    fn decode_block(
        &self,
        column: &mut Column,
        block: usize,
        word: u64,
        decoder: &mut Decoder<'_>,
    ) -> Result<(), ValueError>;
    /// Checks that what `encode_block` wrote loads as the same values.
    fn read_back_block(
        &self,
        column: &Column,
        block: usize,
        decoder: &mut Decoder<'_>,
        read_back: &mut ReadBack,
    ) -> Result<(), ValueError>;
    /// The value in a slot, which must have one.
    fn read(&self, column: &Column, slot: usize) -> Result<Value, ValueError>;
    /// The value of one of this type's prototypes.
    fn read_prototype(&self, prototype: &dyn Prototype) -> Result<Value, ValueError>;
    fn prototype(&self, value: &Value) -> Result<Box<dyn Prototype>, ValueError>;
    fn defaults(&self) -> Option<Defaults>;
}

/// The codec of a serde type, with its `Default` if it has one.
pub(crate) struct Serde<T>(pub Option<fn() -> T>);

impl<T: State> Codec for Serde<T> {
    fn copy_block(&self, from: &Column, to: &mut Column, block: usize) {
        to.copy_block::<T>(from, block);
    }

    fn hash_block(&self, column: &Column, block: usize, hasher: &mut HashEncoder) {
        if has_long_runs(column.table().word(block)) {
            column.runs::<T>(block).for_each(|run| hasher.values(run));
        } else {
            column.values::<T>(block).for_each(|value| hasher.value(value));
        }
    }

    fn encode_block(&self, column: &Column, block: usize, encoder: &mut Encoder) -> Result<(), ValueError> {
        column.values::<T>(block).try_for_each(|value| encoder.value(value))
    }

    fn decode_block(
        &self,
        column: &mut Column,
        block: usize,
        word: u64,
        decoder: &mut Decoder<'_>,
    ) -> Result<(), ValueError> {
        column.fill(block, word, || decode_filling(decoder, self.0))
    }

    fn read_back_block(
        &self,
        column: &Column,
        block: usize,
        decoder: &mut Decoder<'_>,
        read_back: &mut ReadBack,
    ) -> Result<(), ValueError> {
        let mut values = column.values::<T>(block);
        values.try_for_each(|value| read_back.check(value, decoder, |decoder| decode_filling(decoder, self.0)))
    }

    fn read(&self, column: &Column, slot: usize) -> Result<Value, ValueError> {
        Value::of(column.get::<T>(slot).expect("the caller checked the slot"))
    }

    fn read_prototype(&self, prototype: &dyn Prototype) -> Result<Value, ValueError> {
        Value::of(downcast::<T>(prototype.value()))
    }

    fn prototype(&self, value: &Value) -> Result<Box<dyn Prototype>, ValueError> {
        Ok(Box::new(Held(value.to::<T>()?, T::clone)))
    }

    fn defaults(&self) -> Option<Defaults> {
        Defaults::of(&self.0?()).ok()
    }
}

/// Decodes a value. Fields added to the type since it was stored come from its `Default`.
#[inline]
pub(crate) fn decode_filling<T: State>(decoder: &mut Decoder<'_>, default: Option<fn() -> T>) -> Result<T, ValueError> {
    let start = decoder.position();
    decoder.value().or_else(|error: ValueError| match default {
        Some(default) if error.is_missing_field() => {
            decoder.rewind(start);
            let mut value = decoder.value()?;
            Defaults::of(&default())?.fill(&mut value);
            value.to()
        }
        _ => Err(error),
    })
}

pub(crate) type Boxed = Box<dyn Any + Send + Sync>;

/// What snapshots, checksums and saves do with a single value.
pub(crate) trait BoxCodec: Send + Sync {
    /// Makes `to` a clone of `from`, in place if it holds a value already.
    fn copy(&self, from: &dyn Any, to: &mut Option<Boxed>);
    fn hash(&self, value: &dyn Any, hasher: &mut HashEncoder);
    fn encode(&self, value: &dyn Any, encoder: &mut Encoder) -> Result<(), ValueError>;
    fn decode(&self, decoder: &mut Decoder<'_>) -> Result<Boxed, ValueError>;
    /// Checks that what `encode` wrote loads as the same value.
    fn read_back(&self, value: &dyn Any, decoder: &mut Decoder<'_>, read_back: &mut ReadBack)
    -> Result<(), ValueError>;
    fn read(&self, value: &dyn Any) -> Result<Value, ValueError>;
}

fn downcast<T: 'static>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("a codec is given only values of its type")
}

impl<T: State> BoxCodec for Serde<T> {
    fn copy(&self, from: &dyn Any, to: &mut Option<Boxed>) {
        match to.as_mut().and_then(|to| to.downcast_mut::<T>()) {
            Some(to) => to.clone_from(downcast(from)),
            None => *to = Some(Box::new(downcast::<T>(from).clone())),
        }
    }

    fn hash(&self, value: &dyn Any, hasher: &mut HashEncoder) {
        hasher.value(downcast::<T>(value));
    }

    fn encode(&self, value: &dyn Any, encoder: &mut Encoder) -> Result<(), ValueError> {
        encoder.value(downcast::<T>(value))
    }

    fn decode(&self, decoder: &mut Decoder<'_>) -> Result<Boxed, ValueError> {
        Ok(Box::new(decode_filling(decoder, self.0)?))
    }

    fn read_back(
        &self,
        value: &dyn Any,
        decoder: &mut Decoder<'_>,
        read_back: &mut ReadBack,
    ) -> Result<(), ValueError> {
        read_back.check(downcast::<T>(value), decoder, |decoder| decode_filling(decoder, self.0))
    }

    fn read(&self, value: &dyn Any) -> Result<Value, ValueError> {
        Value::of(downcast::<T>(value))
    }
}

/// Describes a single value: a resource, a system's memory or an event log.
pub(crate) struct ResourceInfo {
    pub name: Name,
    pub type_id: TypeId,
    pub rust_name: &'static str,
    /// Set if the value is the only one of its Rust type, and so can be found by type.
    pub type_key: Option<u64>,
    /// `None` for local data.
    pub codec: Option<Box<dyn BoxCodec>>,
}

impl ResourceInfo {
    pub fn local<T: 'static>(name: Name) -> Self {
        Self {
            name,
            type_id: TypeId::of::<T>(),
            rust_name: type_name::<T>(),
            type_key: None,
            codec: None,
        }
    }

    pub fn state<T: State>(name: Name, default: Option<fn() -> T>) -> Self {
        Self {
            codec: Some(Box::new(Serde(default))),
            ..Self::local::<T>(name)
        }
    }
}
