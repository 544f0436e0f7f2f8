//! Checks that a value which was just written loads as the same value. Serde lets a type write what
//! it cannot read, and only reading it shows that.

use std::any::type_name;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use super::convert::section_of;
use super::{Decoder, Encoder, HashEncoder, Value, ValueError, runs_in};

type Result<T = ()> = std::result::Result<T, ValueError>;

/// What a type's `Deserialize` has asked of a decoder, from the plainest to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reading {
    /// Structs, tuples and scalars only, so every value of the type is read in the same way.
    Fixed,
    /// Options, enums or collections, in which other values may hold more.
    Branching,
    /// The type went by the data, as untagged and flattened ones do, or filled in a field.
    Guessing,
}

/// What is demanded of a value that is read back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strictness {
    SameValue,
    /// An equal checksum too, which an unknown kind of set does not keep.
    SameChecksum,
}

/// Reads back the values of one section.
pub(crate) struct ReadBack {
    strictness: Strictness,
    /// Whether the writer left a field out of any value.
    skipped_fields: bool,
    reading: Reading,
    hasher: HashEncoder,
    encoder: Encoder,
}

impl ReadBack {
    pub(crate) fn new(strictness: Strictness, skipped_fields: bool) -> Self {
        Self {
            strictness,
            skipped_fields,
            reading: Reading::Fixed,
            hasher: HashEncoder::default(),
            encoder: Encoder::new(),
        }
    }

    /// Whether the values read so far stand for all others of their type.
    pub(crate) fn has_seen_enough(&self) -> bool {
        self.reading == Reading::Fixed && self.strictness == Strictness::SameValue && !self.skipped_fields
    }

    /// Reads the next value with `decode`, and compares it with the one that was written.
    #[inline]
    pub(crate) fn check<T: Serialize>(
        &mut self,
        written: &T,
        decoder: &mut Decoder<'_>,
        decode: impl FnOnce(&mut Decoder<'_>) -> Result<T>,
    ) -> Result {
        decoder.reading = Reading::Fixed;
        let loaded = decode(decoder).map_err(|cause| self.unloadable(type_name::<T>(), cause))?;
        self.reading = self.reading.max(decoder.reading);
        if self.strictness == Strictness::SameChecksum || self.skipped_fields || decoder.reading == Reading::Guessing {
            self.compare(written, &loaded)?;
        }
        Ok(())
    }

    fn compare<T: Serialize>(&mut self, written: &T, loaded: &T) -> Result {
        let [before, after] = [written, loaded].map(|value| {
            self.hasher.value(value);
            self.hasher.finish()
        });
        if before == after && self.encoder.writes_alike(written, loaded)? {
            return Ok(());
        }
        self.judge(
            type_name::<T>(),
            &section_of(written)?,
            &section_of(loaded)?,
            before != after,
        )
    }

    /// Decides on a value and its loaded copy, given as sections, whose bytes or checksums differ.
    /// The order of a map or a set is a harmless cause.
    #[cold]
    fn judge(&self, rust_name: &str, mut written: &[u8], mut loaded: &[u8], checksums_differ: bool) -> Result {
        if written == loaded {
            return Err(ValueError::new(format_args!(
                "a `{rust_name}` would load as another value that is written alike: if it holds an untagged enum, give that a tag"
            )));
        }
        let written: Value = Decoder::section(&mut written)?.value()?;
        let loaded: Value = Decoder::section(&mut loaded)?.value()?;
        if unordered_hash(&written) != unordered_hash(&loaded) {
            return Err(changed_field(rust_name, &written, &loaded, self.cure()));
        }
        if self.strictness == Strictness::SameChecksum && checksums_differ {
            return Err(ValueError::new(format_args!(
                "equal values of `{rust_name}` have different checksums, since it holds a hash set that is flattened or is not std's: use a `BTreeSet`"
            )));
        }
        Ok(())
    }

    #[cold]
    fn unloadable(&self, rust_name: &str, cause: ValueError) -> ValueError {
        let cure = self.cure();
        ValueError::new(format_args!(
            "a `{rust_name}` could not be loaded again ({cause}): {cure}"
        ))
    }

    fn cure(&self) -> &'static str {
        if self.skipped_fields {
            "give each field that has `skip_serializing_if` a `#[serde(default)]` that is the skipped value"
        } else {
            "its `Deserialize` must read all that its `Serialize` writes, which `flatten`, `untagged` and `tag` can prevent"
        }
    }
}

/// A hash in which the order of a list does not count, since a list may stand for a set.
fn unordered_hash(value: &Value) -> u128 {
    // Equal sets may be written in different orders, and so be cut into different runs.
    if let Some(runs) = runs_in(value) {
        let hashes = runs
            .iter()
            .map(|&(count, item)| unordered_hash(item).wrapping_mul(count as u128));
        return hashes.fold(0, u128::wrapping_add);
    }
    let mut hasher = HashEncoder::default();
    match value {
        Value::List(items) => hasher.value(&(0u8, items.iter().map(unordered_hash).fold(0, u128::wrapping_add))),
        Value::Map(fields) => {
            for (name, field) in fields {
                hasher.value(&(name, unordered_hash(field)));
            }
        }
        plain => return xxh3_128(plain.to_string().as_bytes()),
    }
    hasher.finish()
}

/// The error for two values that differ, with the path of the first field that does.
fn changed_field(rust_name: &str, written: &Value, loaded: &Value, cure: &str) -> ValueError {
    let changed = |cause: &str| ValueError::new(format_args!("in a `{rust_name}`, {cause}: {cure}"));
    let differ = |written: &Value, loaded: &Value| unordered_hash(written) != unordered_hash(loaded);
    match (written, loaded) {
        (Value::Map(written), Value::Map(loaded)) => {
            for name in written.keys().chain(loaded.keys()) {
                let error = match (written.get(name), loaded.get(name)) {
                    (Some(written), Some(loaded)) if !differ(written, loaded) => continue,
                    (Some(written), Some(loaded)) => changed_field(rust_name, written, loaded, cure),
                    (Some(_), None) => changed("it would be lost on loading"),
                    (None, _) => changed("it is left out, and would load as another value"),
                };
                return error.within(name);
            }
        }
        (Value::List(written), Value::List(loaded)) if written.len() == loaded.len() => {
            if let Some(at) = written
                .iter()
                .zip(loaded)
                .position(|(written, loaded)| differ(written, loaded))
            {
                return changed_field(rust_name, &written[at], &loaded[at], cure).within(at);
            }
        }
        _ => {}
    }
    changed("it would load as another value")
}
