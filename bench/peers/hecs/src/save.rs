//! Saves through `serialize::column`, the faster of hecs's two formats, with postcard.

use crate::components::for_each_type;
use crate::frame::Game;
use hecs::serialize::column::{self, DeserializeContext, SerializeContext};
use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, World};
use serde::de::SeqAccess;
use serde::ser::SerializeTuple;
use serde::{Serialize, Serializer};

pub fn save(game: &mut Game) -> Vec<u8> {
    postcard::to_allocvec(&Saved(&game.0)).expect("a world of floats serializes")
}

pub fn load(game: &mut Game, bytes: &[u8]) {
    let mut input = postcard::Deserializer::from_bytes(bytes);
    game.0 = column::deserialize(&mut Columns::default(), &mut input).expect("the bytes are a save");
}

struct Saved<'w>(&'w World);

impl Serialize for Saved<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        column::serialize(self.0, &mut Columns::default(), serializer)
    }
}

/// The types of the archetype being read.
#[derive(Default)]
struct Columns(Vec<u8>);

impl SerializeContext for Columns {
    fn component_count(&self, archetype: &Archetype) -> usize {
        archetype.component_types().len()
    }

    fn serialize_component_ids<S: SerializeTuple>(&mut self, from: &Archetype, mut out: S) -> Result<S::Ok, S::Error> {
        for_each_type!(|T, id| column::try_serialize_id::<T, _, _>(from, &id, &mut out)?);
        out.end()
    }

    fn serialize_components<S: SerializeTuple>(&mut self, from: &Archetype, mut out: S) -> Result<S::Ok, S::Error> {
        for_each_type!(|T, _id| column::try_serialize::<T, _>(from, &mut out)?);
        out.end()
    }
}

impl DeserializeContext for Columns {
    fn deserialize_component_ids<'de, A: SeqAccess<'de>>(&mut self, mut ids: A) -> Result<ColumnBatchType, A::Error> {
        self.0.clear();
        while let Some(id) = ids.next_element()? {
            self.0.push(id);
        }
        let mut types = ColumnBatchType::new();
        for_each_type!(|T, id| if self.0.contains(&id) {
            types.add::<T>();
        });
        Ok(types)
    }

    fn deserialize_components<'de, A: SeqAccess<'de>>(
        &mut self,
        count: u32,
        mut columns: A,
        batch: &mut ColumnBatchBuilder,
    ) -> Result<(), A::Error> {
        for_each_type!(|T, id| if self.0.contains(&id) {
            column::deserialize_column::<T, _>(count, &mut columns, batch)?;
        });
        Ok(())
    }
}
