//! Scripts as state. They are copied by blocks of ids, hashed whole if any has changed, and are the trailer of a save: the
//! generations of their ids, then each script's id, entity, started flag, type and value.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::array::{ScriptBlock, ScriptImage, ScriptsImage, VACANT};
use super::types::{self, Decode, ListedType};
use super::{Attached, ScriptTypes, Scripts};
use crate::base::Version;
use crate::base::name::Name;
use crate::base::stored_name::StoredName;
use crate::error::checked_name;
use crate::registry::builtin::DISABLED;
use crate::state::format::{Parse, Parsed, below, count, ensure, malformed, read_generation, write_generation};
use crate::state::{
    Dump, Kind, Loading, Place, Section, Sections, StatePart, Summary, unknown_name, unsavable, unusable_name,
};
use crate::storage::{CommonSpares, MAX_SLOTS, Newer, ShelfSpares};
use crate::value::{Decoder, Encoder, ReadBack};
use crate::{Entity, Error, Value, ValueError, World};

pub(crate) struct ScriptsPart;

#[derive(Clone, Default)]
pub(crate) struct Image {
    scripts: ScriptsImage,
    spares: CommonSpares<ShelfSpares<ScriptBlock>>,
    /// The types in a save that were found only in the program's list.
    listed: BTreeMap<&'static str, (Name, &'static ListedType)>,
}

impl StatePart for ScriptsPart {
    type Image = Image;
    type HashCache = u128;

    fn install(&self, world: &mut World) {
        world.add_extension(Scripts::default());
        world.add_extension(ScriptTypes::default());
    }

    fn flush(&self, world: &mut World) {
        world.extension_mut::<Scripts>().put_all_in_order();
    }

    fn commit(&self, world: &mut World, version: Version) {
        world.extension_mut::<Scripts>().commit(version);
    }

    fn capture(&self, world: &mut World, image: &mut Image, since: Option<Version>, newer: Option<Newer<'_, Image>>) {
        let mut spares = image.spares.open(newer.map(|newer| &newer.image.spares));
        let newer = newer.map(|newer| newer.map(|image| &image.scripts));
        image.scripts.update(world.extension(), since, newer, &mut spares);
    }

    fn admit(&self, world: &mut World, image: &Image) -> Result<(), Error> {
        for (_, listed) in image.listed.values() {
            (listed.register)(world.extension_mut())?;
        }
        Ok(())
    }

    fn restore(&self, world: &mut World, image: &Image, since: Option<Version>) {
        let (store, scripts) = world.store_and_extension::<Scripts>();
        if !scripts.changed_at().is_after(since) {
            return;
        }
        for entity in image.scripts.entities() {
            store.watch(entity.index());
        }
        scripts.import(&image.scripts, since, |entity| store.has(DISABLED, entity.index()));
    }

    fn repair(&self, world: &mut World) {
        world.extension_mut::<Scripts>().leak_all();
    }

    fn hash(&self, world: &World, hash: &mut u128, since: Option<Version>, summary: &mut Summary) {
        let (scripts, hasher) = (world.extension::<Scripts>(), &mut summary.hasher);
        if scripts.changed_at().is_after(since) {
            hasher.word(scripts.generations().len() as u64);
            for generation in scripts.generations() {
                hasher.value(&generation);
            }
            for entry in scripts.entries() {
                hasher.value(&(
                    entry.entity,
                    entry.id_slot,
                    entry.started(),
                    scripts.kind(entry.id_slot).id(),
                ));
                entry.script.hash(hasher);
            }
            *hash = hasher.finish();
        }
        summary.unnamed(*hash);
    }

    fn save<'w>(&self, world: &'w World, sections: &mut Sections<'w>) {
        sections.add(
            Place::Trailer,
            StoredName::Scripts.intern(),
            world.extension::<Scripts>(),
        );
    }

    fn load(&self, save: &Loading<'_>) -> Parse<Image> {
        let Decoded {
            mut image,
            generations,
            scripts,
        } = Decoded::of(save)?;
        image.scripts = ScriptsImage::new(&generations, scripts);
        Ok(image)
    }

    fn dump(&self, save: &Parsed<'_>, dump: &mut Dump) -> Parse<()> {
        let (saved, mut by_entity) = (SavedScripts::of(save)?, BTreeMap::<Entity, Vec<Value>>::new());
        saved.each(|script, decoder| {
            let id = format!("{}v{}", script.id_slot, saved.generations[script.id_slot as usize]);
            let fields = [
                ("type".into(), script.kind.into()),
                ("id".into(), id.into()),
                ("started".into(), script.started.into()),
                ("fields".into(), decoder.value()?),
            ];
            by_entity
                .entry(script.entity)
                .or_default()
                .push(Value::Map(fields.into()));
            Ok(())
        })?;
        let name = Arc::from(StoredName::Scripts.to_string());
        for (entity, scripts) in by_entity {
            dump.add_to_entity(entity.index(), &name, Value::List(scripts));
        }
        let generations = saved
            .generations
            .iter()
            .map(|generation| Value::Int((generation & !VACANT).into()));
        dump.add_bookkeeping("script_generations", generations);
        Ok(())
    }

    fn check(&self, world: &World) {
        world.extension::<Scripts>().assert_invariants(world.store());
    }

    fn shrink_to_fit(&self, world: &mut World) {
        world.extension_mut::<Scripts>().shrink_to_fit();
    }
}

/// The scripts of a save or a fragment, in its order.
pub(super) struct Decoded {
    /// It has their types, and no script yet.
    pub image: Image,
    generations: Vec<u32>,
    pub scripts: Vec<ScriptImage>,
}

impl Decoded {
    pub fn of(save: &Loading<'_>) -> Parse<Self> {
        let (saved, mut image) = (SavedScripts::of(save.parsed)?, Image::default());
        let (mut generations, mut scripts) = (saved.generations.clone(), Vec::new());
        saved.each(
            |SavedScript {
                 id_slot,
                 entity,
                 started,
                 kind,
             },
             decoder| {
                let Some(migrated) = save.follow(Kind::Script, kind) else {
                    generations[id_slot as usize] |= VACANT;
                    return decoder.value::<Value>().map(drop);
                };
                let (kind, decode) = image.decoder(save.world.extension(), migrated.name)?;
                let script = migrated.read(decoder, decode).map_err(|cause| {
                    ValueError::new(format_args!("script `{kind}` on {entity}: {cause}")).because(cause.failure())
                })?;
                scripts.push(ScriptImage {
                    id_slot,
                    entity,
                    started,
                    attached: Attached { kind, script },
                });
                Ok(())
            },
        )?;
        Ok(Self {
            image,
            generations,
            scripts,
        })
    }
}

impl Image {
    /// The name and the decoder of a type that the world has met, or else of a listed one.
    fn decoder(&mut self, known: &ScriptTypes, name: &str) -> Parse<(Name, Decode)> {
        if let Some(found) = known.decoder(name) {
            return Ok(found);
        }
        if let Some(&(kind, listed)) = self.listed.get(name) {
            return Ok((kind, listed.decode));
        }
        let Some(listed) = types::listed(name).map_err(unusable_name)? else {
            let fix = "derive `ListedScript` for it, or register it";
            return Err(unknown_name("", "script type", name, fix, known.names()));
        };
        let kind = checked_name(name).map_err(unusable_name)?;
        self.listed.insert(kind.as_str(), (kind, listed));
        Ok((kind, listed.decode))
    }
}

impl Section for &Scripts {
    fn write(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        encoder.varint(self.generations().len() as u64);
        for generation in self.generations() {
            write_generation(encoder, generation);
        }
        for entry in self.entries() {
            encoder.varint(entry.id_slot.into());
            encoder.varint(entry.entity.slot().into());
            encoder.varint(entry.started().into());
            encoder.text(self.kind(entry.id_slot).as_str());
            entry.script.encode(encoder)?;
        }
        Ok(())
    }

    fn read_back(&self, mut written: Decoder<'_>, mut checker: ReadBack) -> Result<(), Error> {
        read_generations(&mut written).map_err(unsavable("the world"))?;
        for entry in self.entries() {
            let mut check = || {
                let _id_entity_started_and_type =
                    (written.varint()?, written.varint()?, written.varint()?, written.text()?);
                entry.script.read_back(&mut written, &mut checker)
            };
            check().map_err(unsavable(self.kind(entry.id_slot).as_str()))?;
        }
        Ok(())
    }
}

pub(super) fn read_generations(decoder: &mut Decoder<'_>) -> Parse<Vec<u32>> {
    (0..count(decoder, 1)?)
        .map(|_| Ok(read_generation(decoder)?.get()))
        .collect()
}

struct SavedScripts<'a, 'p> {
    save: &'p Parsed<'a>,
    generations: Vec<u32>,
    /// From the first script on.
    scripts: Decoder<'a>,
}

struct SavedScript<'a> {
    id_slot: u32,
    entity: Entity,
    started: bool,
    kind: &'a str,
}

impl<'a, 'p> SavedScripts<'a, 'p> {
    fn of(save: &'p Parsed<'a>) -> Parse<Self> {
        let mut scripts = save.trailer.body.clone();
        Ok(Self {
            save,
            generations: read_generations(&mut scripts)?,
            scripts,
        })
    }

    /// Calls `read` with each script, to read its value.
    fn each(&self, mut read: impl FnMut(SavedScript<'a>, &mut Decoder<'a>) -> Parse<()>) -> Parse<()> {
        let mut decoder = self.scripts.clone();
        let mut unclaimed: Vec<bool> = self.generations.iter().map(|&generation| generation < VACANT).collect();
        while decoder.remaining() != 0 {
            let id_slot = below(&mut decoder, unclaimed.len(), "a script's id is out of range")?;
            ensure(
                std::mem::take(&mut unclaimed[id_slot]),
                "a script's id is vacant or used twice",
            )?;
            let slot = below(&mut decoder, MAX_SLOTS, "a script's entity is out of range")?;
            let Some(entity) = self.save.slots.entity(slot) else {
                return Err(malformed("a script belongs to an entity that is not alive"));
            };
            let started = below(&mut decoder, 2, "a script is malformed")? == 1;
            read(
                SavedScript {
                    id_slot: id_slot as u32,
                    entity,
                    started,
                    kind: decoder.text()?,
                },
                &mut decoder,
            )?;
        }
        ensure(!unclaimed.contains(&true), "a script's id has no script")
    }
}
