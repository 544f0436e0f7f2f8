//! How a [`Paged`] is written. Saves hold this form, so it is fixed.
//!
//! It is a map from [`KEY`] to a list of groups. A group is a count from 1 to [`PAGE`] and then items, each of which
//! stands that many times: `[[3, 0], [1, 7, 8]]` is `0, 0, 0, 7, 8`. The limit on the count bounds what a short save
//! can make a reader allocate. A format that does not describe itself gets a plain sequence.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeMap, SerializeSeq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::loan::{self, TICKET};
use super::{PAGE, Paged};
use crate::value::hash_encoder::is_hashing;
use crate::value::{Encoder, Value, ValueError};

const KEY: &str = "$runs";
/// A shorter run takes less room as single items.
const SHORTEST_RUN: usize = 6;

/// Neighbouring runs of one length.
struct Group<'p, T> {
    paged: &'p Paged<T>,
    count: usize,
    indices: Range<usize>,
}

impl<T: Serialize> Serialize for Group<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(1 + self.indices.len() / self.count))?;
        list.serialize_element(&self.count)?;
        for index in self.indices.clone().step_by(self.count) {
            list.serialize_element(&self.paged[index])?;
        }
        list.end()
    }
}

/// Items are equal if they are written alike, which tells `0.0` from `-0.0` and needs no `PartialEq`.
fn groups<T: Serialize>(paged: &Paged<T>) -> Result<Vec<Group<'_, T>>, ValueError> {
    let mut groups: Vec<Group<'_, T>> = Vec::new();
    let mut add_run = |indices: Range<usize>| {
        let count = if indices.len() < SHORTEST_RUN { 1 } else { indices.len() };
        match groups.last_mut() {
            Some(last) if last.count == count => last.indices.end = indices.end,
            _ if indices.is_empty() => {}
            _ => groups.push(Group { paged, count, indices }),
        }
    };
    let (mut encoder, mut start) = (Encoder::new(), 0);
    for (index, item) in paged.iter().enumerate() {
        let repeats = encoder.repeats(item).map_err(|cause| cause.within(index))?;
        if !repeats || index - start == PAGE {
            add_run(start..index);
            start = index;
        }
    }
    add_run(start..paged.len());
    Ok(groups)
}

impl<T: Serialize + 'static> Serialize for Paged<T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if is_hashing::<S>() {
            return self.chapters.serialize(serializer);
        }
        if !serializer.is_human_readable() {
            let mut list = serializer.serialize_seq(Some(self.len()))?;
            self.iter().try_for_each(|item| list.serialize_element(item))?;
            return list.end();
        }
        if let Some(number) = loan::put_aside(self) {
            return serializer.collect_map([(TICKET, number)]);
        }
        let groups = groups(self).map_err(ser::Error::custom)?;
        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_entry(KEY, &groups)?;
        map.end()
    }
}

struct ReadGroup<T> {
    count: usize,
    items: Vec<T>,
}

struct GroupVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for GroupVisitor<T> {
    type Value = ReadGroup<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a count and then items")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let Some(count @ 1..=PAGE) = access.next_element()? else {
            let message = format_args!("a group of runs must start with a count from 1 to {PAGE}");
            return Err(de::Error::custom(message));
        };
        let items = Vec::deserialize(de::value::SeqAccessDeserializer::new(access))?;
        Ok(ReadGroup { count, items })
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ReadGroup<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(GroupVisitor(PhantomData))
    }
}

struct PagedVisitor<T>(PhantomData<T>);

impl<'de, T: Clone + Deserialize<'de> + 'static> Visitor<'de> for PagedVisitor<T> {
    type Value = Paged<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list, or a map with the one key `{KEY}`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, access: A) -> Result<Paged<T>, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(access)).map(Paged::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Paged<T>, A::Error> {
        let other_key = || de::Error::invalid_value(de::Unexpected::Map, &self);
        match access.next_key::<String>()?.as_deref() {
            Some(KEY) => {}
            Some(TICKET) => {
                let mut paged = loan::redeem(access.next_value()?).ok_or_else(other_key)?;
                while let Some((index, item)) = access.next_entry::<String, T>()? {
                    let place = index.parse().ok().and_then(|index| paged.get_mut(index));
                    *place.ok_or_else(other_key)? = item;
                }
                return Ok(paged);
            }
            _ => return Err(other_key()),
        }
        let groups: Vec<ReadGroup<T>> = access.next_value()?;
        if access.next_key::<String>()?.is_some() {
            return Err(other_key());
        }
        let expand =
            |ReadGroup { count, items }| items.into_iter().flat_map(move |item| std::iter::repeat_n(item, count));
        Ok(groups.into_iter().flat_map(expand).collect())
    }
}

impl<'de, T: Clone + Deserialize<'de> + 'static> Deserialize<'de> for Paged<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(PagedVisitor(PhantomData))
        } else {
            deserializer.deserialize_seq(PagedVisitor(PhantomData))
        }
    }
}

/// If the value is that of a `Paged`: the length and the item of each run.
pub(crate) fn runs_in(value: &Value) -> Option<Vec<(usize, &Value)>> {
    let groups = value.as_map().filter(|map| map.len() == 1)?.get(KEY)?.as_list()?;
    let mut runs = Vec::new();
    for group in groups {
        let (count, items) = group.as_list()?.split_first()?;
        let count = usize::try_from(count.as_int()?)
            .ok()
            .filter(|count| (1..=PAGE).contains(count))?;
        runs.extend(items.iter().map(|item| (count, item)));
    }
    Some(runs)
}
