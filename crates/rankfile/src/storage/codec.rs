//! What snapshots, checksums, saves and access by name do with state whose type has been erased.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::block_copy::Values;
use super::{BlockCopy, Cloned, Column, ColumnId, Prototype, Store, wide_hash};
use crate::base::bits::has_long_runs;
use crate::value::{Decoder, Defaults, Encoder, HashEncoder, ListHasher, ReadBack, Value, ValueError, pick};

/// Data that snapshots, checksums and saves can capture. Implemented for every type that qualifies.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is part of the world's state, so it must be `Clone`, `Serialize`, `Deserialize`, `Send` and `Sync`",
    label = "cannot be captured in snapshots and saves",
    note = "add `#[derive(Clone, serde::Serialize, serde::Deserialize)]`",
    note = "if it never affects the simulation, mark it `#[component(local)]` or `#[resource(local)]`"
)]
pub trait State: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> State for T {}

/// What snapshots, checksums, saves and access by name do with a column of state.
pub(crate) trait ColumnCodec: Send + Sync {
    /// Room for a copy of a block.
    fn blank_block(&self) -> Arc<dyn BlockCopy>;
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
    /// As `encode_block`, for one slot, which must have a value.
    fn encode_at(&self, column: &Column, slot: usize, encoder: &mut Encoder) -> Result<(), ValueError>;
    /// As `read_back_block`, for what `encode_at` wrote.
    fn read_back_at(
        &self,
        column: &Column,
        slot: usize,
        decoder: &mut Decoder<'_>,
        read_back: &mut ReadBack,
    ) -> Result<(), ValueError>;
    /// Moves a value from a column that is no store's to a live slot, and tells nobody.
    fn move_value(&self, from: &mut Column, from_slot: usize, store: &mut Store, column: ColumnId, slot: usize);
    /// The value in a slot, which must have one.
    fn read(&self, column: &Column, slot: usize) -> Result<Value, ValueError>;
    /// The part of that value at a path, if it can be had without the rest.
    fn pick(&self, column: &Column, slot: usize, path: &str) -> Option<Value>;
    /// The value of one of this type's prototypes.
    fn read_prototype(&self, prototype: &dyn Prototype) -> Result<Value, ValueError>;
    fn prototype(&self, value: &Value) -> Result<Box<dyn Prototype>, ValueError>;
    fn defaults(&self) -> Option<Defaults>;
}

/// The codec of a serde type.
pub(super) struct Serde<T> {
    /// Fills in the fields that a stored value lacks.
    pub default: Option<fn() -> T>,
}

impl<T: State> ColumnCodec for Serde<T> {
    fn blank_block(&self) -> Arc<dyn BlockCopy> {
        Values::<T>::blank()
    }

    fn hash_block(&self, column: &Column, block: usize, hasher: &mut HashEncoder) {
        if has_long_runs(column.table().word(block)) {
            column
                .runs::<T>(block)
                .for_each(|run| wide_hash::write_values(hasher, run));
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
        column.fill(block, word, || decode_filling(decoder, self.default))
    }

    fn read_back_block(
        &self,
        column: &Column,
        block: usize,
        decoder: &mut Decoder<'_>,
        read_back: &mut ReadBack,
    ) -> Result<(), ValueError> {
        let mut values = column.values::<T>(block);
        values.try_for_each(|value| read_back.check(value, decoder, |decoder| decode_filling(decoder, self.default)))
    }

    fn encode_at(&self, column: &Column, slot: usize, encoder: &mut Encoder) -> Result<(), ValueError> {
        encoder.value(column.get::<T>(slot).expect("the caller checked the slot"))
    }

    fn read_back_at(
        &self,
        column: &Column,
        slot: usize,
        decoder: &mut Decoder<'_>,
        read_back: &mut ReadBack,
    ) -> Result<(), ValueError> {
        let value = column.get::<T>(slot).expect("the caller checked the slot");
        read_back.check(value, decoder, |decoder| decode_filling(decoder, self.default))
    }

    fn move_value(&self, from: &mut Column, from_slot: usize, store: &mut Store, column: ColumnId, slot: usize) {
        if let Some(value) = from.remove::<T>(from_slot, || ()) {
            store.put(column, slot, value);
        }
    }

    fn read(&self, column: &Column, slot: usize) -> Result<Value, ValueError> {
        Value::of(column.get::<T>(slot).expect("the caller checked the slot"))
    }

    fn pick(&self, column: &Column, slot: usize, path: &str) -> Option<Value> {
        pick(column.get::<T>(slot)?, path)
    }

    fn read_prototype(&self, prototype: &dyn Prototype) -> Result<Value, ValueError> {
        Value::of(downcast::<T>(prototype.value()))
    }

    fn prototype(&self, value: &Value) -> Result<Box<dyn Prototype>, ValueError> {
        Ok(Box::new(Cloned {
            value: value.to::<T>()?,
            clone: T::clone,
        }))
    }

    fn defaults(&self) -> Option<Defaults> {
        Defaults::of(&self.default?()).ok()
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

/// Gives the same hash as [`ResourceCodec::hash`] for a value that starts with a growing list,
/// or `None` to leave the work to that.
pub(super) type HashAsList = fn(&dyn Any, &mut ListHasher) -> Option<u128>;

/// What snapshots, checksums and saves do with a single value.
pub(crate) trait ResourceCodec: Send + Sync {
    /// Makes `to` a clone of `from`, in place if it holds a value already.
    fn copy(&self, from: &dyn Any, to: &mut Option<Boxed>);
    fn hash(&self, value: &dyn Any, hasher: &mut HashEncoder);
    fn encode(&self, value: &dyn Any, encoder: &mut Encoder) -> Result<(), ValueError>;
    fn decode(&self, decoder: &mut Decoder<'_>) -> Result<Boxed, ValueError>;
    /// Checks that what `encode` wrote loads as the same value.
    fn read_back(&self, value: &dyn Any, decoder: &mut Decoder<'_>, read_back: &mut ReadBack)
    -> Result<(), ValueError>;
    fn read(&self, value: &dyn Any) -> Result<Value, ValueError>;
    /// The part of the value at a path, if it can be had without the rest.
    fn pick(&self, value: &dyn Any, path: &str) -> Option<Value>;
}

fn downcast<T: 'static>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("a codec is given only values of its type")
}

impl<T: State> ResourceCodec for Serde<T> {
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
        Ok(Box::new(decode_filling(decoder, self.default)?))
    }

    fn read_back(
        &self,
        value: &dyn Any,
        decoder: &mut Decoder<'_>,
        read_back: &mut ReadBack,
    ) -> Result<(), ValueError> {
        read_back.check(downcast::<T>(value), decoder, |decoder| {
            decode_filling(decoder, self.default)
        })
    }

    fn read(&self, value: &dyn Any) -> Result<Value, ValueError> {
        Value::of(downcast::<T>(value))
    }

    fn pick(&self, value: &dyn Any, path: &str) -> Option<Value> {
        pick(downcast::<T>(value), path)
    }
}
