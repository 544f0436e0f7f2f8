//! Saves each archetype's handles and columns with serde and postcard.
//!
//! hecs's own `serialize::column` writes the same data, but its load searches the free list for each handle, which
//! takes quadratic time when archetypes interleave, as they do here. Loading by way of a [`Snapshot`] avoids that.

use crate::components::for_each_type;
use crate::frame::Game;
use crate::snapshot::{Archetype, Snapshot, occupied};
use hecs::Entity;
use postcard::ser_flavors::{AllocVec, Flavor};
use serde::{Deserialize, Serialize};

pub fn save(game: &mut Game) -> Vec<u8> {
    encode(game).expect("a world of floats serializes")
}

pub fn load(game: &mut Game, bytes: &[u8]) {
    decode(bytes).expect("the bytes are a save").restore(&mut game.world);
}

fn encode(Game { world, .. }: &Game) -> postcard::Result<Vec<u8>> {
    let mut out = postcard::Serializer {
        output: AllocVec::new(),
    };
    for (archetype, entities) in occupied(world) {
        Some(entities).serialize(&mut out)?;
        for_each_type!(|T, _id| archetype.get::<&T>().as_deref().serialize(&mut out)?);
    }
    None::<Vec<Entity>>.serialize(&mut out)?;
    Vec::from_iter(world.freelist()).serialize(&mut out)?;
    out.output.finalize()
}

fn decode(bytes: &[u8]) -> postcard::Result<Snapshot> {
    let mut input = postcard::Deserializer::from_bytes(bytes);
    let mut archetypes = Vec::new();
    while let Some(entities) = Option::deserialize(&mut input)? {
        let mut archetype = Archetype {
            entities,
            columns: Default::default(),
        };
        for_each_type!(
            |T, id| if let Some(column) = Option::<Vec<T>>::deserialize(&mut input)? {
                archetype.columns[usize::from(id)] = Some(Box::new(column));
            }
        );
        archetypes.push(archetype);
    }
    Ok(Snapshot {
        archetypes,
        free: Vec::deserialize(&mut input)?,
    })
}
