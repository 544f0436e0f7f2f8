//! Loading. A save is first turned into a snapshot, without touching the world, so a load is all
//! or nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::envelope::SAVE;
use super::listed_scripts::{ScriptType, script_named};
use super::migrate::{Fate, Kind};
use super::parse::{Parse, Parsed, ensure, malformed};
use crate::ancestry::ANCESTOR;
use crate::bits::{BLOCK, next_epoch, ones};
use crate::entity::Key;
use crate::name::Name;
use crate::record::Record;
use crate::schedule::{BACKLOG, MEMORY};
use crate::script::{Attached, Stored, VACANT};
use crate::storage::{Boxed, Column, Info, Membership, ResourceInfo, Role};
use crate::text::nearest;
use crate::value::Decoder;
use crate::world::{LOG, recode};
use crate::{Content, Error, Group, LoadFailure, Parent, Save, Snapshot, Value, ValueError, World};

impl World {
    /// Replaces all state with a save's. No observer runs, and all local components are dropped.
    ///
    /// Set the world up as for a new game first: its systems added, and its content set, which may
    /// be newer than the save. Derived types need registering only if they are generic or share a name.
    ///
    /// # Errors
    /// If the save is malformed, or holds anything that this world has no place for. The error
    /// names it and has a [`LoadFailure`], and the world is untouched.
    pub fn load(&mut self, save: &Save) -> Result<(), Error> {
        self.load_under(save, self.content.clone())
    }

    pub(super) fn load_under(&mut self, save: &Save, content: Option<Content>) -> Result<(), Error> {
        let parsed = Parsed::of(save).map_err(|cause| SAVE.refuse(cause))?;
        if parsed.version > self.migrations.version() {
            let (theirs, ours) = (parsed.version, self.migrations.version());
            let reason = format!("a newer program wrote it, which had {theirs} migrations where this one has {ours}");
            return Err(SAVE.refuse_as(LoadFailure::NewerFormat, reason));
        }
        let mut loader = Loader {
            world: self,
            parsed: &parsed,
            content: content.as_ref(),
            listed_scripts: BTreeMap::new(),
        };
        let mut snapshot = loader.snapshot()?;
        for listed in loader.listed_scripts.into_values() {
            (listed.register)(self)?;
        }
        (snapshot.content, snapshot.blocks) = (content, self.place_blocks(parsed));
        self.restore(&snapshot)?;
        self.reloads.clear();
        Ok(())
    }

    fn place_blocks(&self, parsed: Parsed<'_>) -> Vec<crate::entity::BlockImage> {
        let renamed = |name| {
            self.migrations
                .follow(parsed.version, Kind::Component, name)
                .map(|fate| Name::new(fate.name))
        };
        let keys = parsed.keys.iter().map(|key| {
            Key::new(
                key.components.iter().copied().filter_map(renamed).collect(),
                key.cluster.map(Name::new),
            )
        });
        let keys: Vec<_> = keys.map(Arc::new).collect();
        // No entity of a save is known to be one that lives here, so none keeps a local value.
        let births = [next_epoch(); BLOCK];
        let mut blocks = parsed.blocks;
        for (image, key) in blocks.iter_mut().zip(parsed.block_keys) {
            (image.key, image.births) = (key.map(|key| keys[key].clone()), births);
        }
        blocks
    }
}

struct Loader<'a> {
    world: &'a World,
    parsed: &'a Parsed<'a>,
    content: Option<&'a Content>,
    /// The script types that the world has yet to meet.
    listed_scripts: BTreeMap<Name, &'static ScriptType>,
}

/// The error is reported under the `stored` name, and repeats that only where it has come to mean another.
fn unknown<'n>(
    stored: &str,
    kind: &str,
    name: &str,
    fix: &str,
    known: impl IntoIterator<Item = &'n str>,
) -> ValueError {
    let hint = nearest(name, known)
        .map(|nearest| format!(" (the nearest is `{nearest}`)"))
        .unwrap_or_default();
    let what = if name == stored {
        format!("such {kind}")
    } else {
        format!("{kind} `{}`", name.escape_debug())
    };
    ValueError::new(format_args!(
        "this world has no {what}{hint}: {fix} before loading, or add a migration that renames or discards it"
    ))
    .because(LoadFailure::UnknownName)
}

/// For a name that several derived types have, or that is invalid.
pub(super) fn unusable_name(error: Error) -> ValueError {
    ValueError::new(error).because(LoadFailure::UnknownName)
}

/// Reads a value with `decode`, by way of the fate's conversions if there are any.
fn converted<T>(
    fate: &Fate<'_>,
    decoder: &mut Decoder<'_>,
    decode: impl FnOnce(&mut Decoder<'_>) -> Parse<T>,
) -> Parse<T> {
    if !fate.converts() {
        return decode(decoder);
    }
    let mut value = decoder.value()?;
    fate.convert(&mut value)?;
    recode(&value, decode).map_err(|cause| fate.blame(cause))
}

impl<'a> Loader<'a> {
    fn follow<'n>(&'n self, kind: Kind, name: &'n str) -> Option<Fate<'n>> {
        self.world.migrations.follow(self.parsed.version, kind, name)
    }

    /// All but the blocks and the content.
    fn snapshot(&mut self) -> Result<Snapshot, Error> {
        let within = |name: &'a str| {
            move |cause: ValueError| SAVE.refuse_as(cause.failure(), format_args!("`{}`: {cause}", name.escape_debug()))
        };
        let mut snapshot = Snapshot {
            tick: self.parsed.tick,
            complete: true,
            ..Snapshot::default()
        };
        let mut names = BTreeSet::new();
        let mut once = |is_column: bool, name: Name| {
            ensure(
                names.insert((is_column, name)),
                "migrations give it the name of something else in the save",
            )
            .map_err(|cause| cause.because(LoadFailure::FailedMigration))
        };
        for (name, section) in &self.parsed.columns {
            if let Some(loaded) = self.column(name, section).map_err(within(name))? {
                once(true, loaded.0.name).map_err(within(name))?;
                snapshot.columns.push(Some(loaded));
            }
        }
        for (name, section) in &self.parsed.resources {
            if let Some((info, value)) = self.resource(name, &mut section.clone()).map_err(within(name))? {
                once(false, info.name).map_err(within(name))?;
                snapshot.resources.push((info, Some(value)));
            }
        }
        self.listed_scripts = self
            .scripts(&mut snapshot)
            .map_err(|cause| SAVE.refuse_as(cause.failure(), cause))?;
        Ok(snapshot)
    }

    /// Parts `SYSTEM:COMPONENT`. Either may hold a colon, but a backlog's component is in the save too,
    /// unless all of its holders lost it.
    fn split_backlog<'n>(&self, name: &'n str) -> Option<(&'n str, &'n str)> {
        let is_stored = |component: &str| {
            self.parsed
                .columns
                .binary_search_by_key(&component, |column| column.0)
                .is_ok()
        };
        let mut splits = name
            .match_indices(':')
            .take(16)
            .map(|(at, _)| (&name[..at], &name[at + 1..]));
        splits.find(|split| is_stored(split.1)).or(name.rsplit_once(':'))
    }

    /// The column that a stored name has come to mean, unless it is discarded.
    fn column_info<'n>(&'n self, stored: &'n str) -> Parse<Option<(Arc<Info>, Option<Fate<'n>>)>> {
        let store = &self.world.store;
        let known = |name: &str| {
            store
                .id_of_text(name)
                .map(|id| &store.columns[id].info)
                .filter(|info| info.is_state())
                .cloned()
        };
        if let Some(descriptor) = stored.strip_prefix(ANCESTOR) {
            let Some(fate) = self.follow(Kind::Descriptor, descriptor) else {
                return Ok(None);
            };
            Name::checked(fate.name).map_err(unusable_name)?;
            return Ok(Some((
                Info::marks(Name::new(&format!("{ANCESTOR}{}", fate.name)), Role::Ancestor),
                None,
            )));
        }
        if let Some((system, component)) = stored.strip_prefix(BACKLOG).and_then(|rest| self.split_backlog(rest)) {
            let Some((system, component)) = self
                .follow(Kind::System, system)
                .zip(self.follow(Kind::Component, component))
            else {
                return Ok(None);
            };
            let info = known(&format!("{BACKLOG}{}:{}", system.name, component.name));
            return info.map(|info| Some((info, None))).ok_or_else(|| {
                unknown(
                    stored,
                    "system that reads these changes, named",
                    system.name,
                    "add it",
                    [],
                )
            });
        }
        let Some(fate) = self.follow(Kind::Component, stored) else {
            return Ok(None);
        };
        let schemas = self.content.map(|content| &content.0.schemas);
        let declared = schemas
            .and_then(|schemas| schemas.get(fate.name))
            .map(|schema| schema.info.clone());
        let mut info = declared.or_else(|| known(fate.name).filter(|info| !Record::fills(info)));
        if info.is_none() {
            info = self.world.listed_state_component(fate.name).map_err(unusable_name)?;
        }
        match info {
            Some(info) => Ok(Some((info, Some(fate)))),
            None => {
                let infos = store
                    .columns
                    .iter()
                    .map(|stored| &stored.info)
                    .filter(|info| info.role == Role::Component && info.is_state());
                Err(unknown(
                    stored,
                    "state component",
                    fate.name,
                    "register it",
                    infos.map(|info| info.name.as_str()).filter(|name| *name != fate.name),
                ))
            }
        }
    }

    fn column(&self, stored: &str, section: &Decoder<'a>) -> Parse<Option<(Arc<Info>, Column)>> {
        let Some((info, fate)) = self.column_info(stored)? else {
            return Ok(None);
        };
        let codec = info.codec.as_ref().expect("the column is state");
        let schema = self
            .content
            .and_then(|content| content.0.schemas.get(info.name.as_str()));
        let mut column = Column::new(info.element);
        self.parsed
            .each_block(section, |block, word, decoder| match (&fate, schema) {
                (Some(fate), Some(schema)) => column.fill(block, word, || {
                    let mut value = decoder.value()?;
                    fate.convert(&mut value)?;
                    schema.conform(value).map_err(|cause| fate.blame(cause))
                }),
                (Some(fate), None) if fate.converts() => ones(0, word).try_for_each(|index| {
                    converted(fate, decoder, |decoder| {
                        codec.decode_block(&mut column, block, 1 << index, decoder)
                    })
                }),
                _ => codec.decode_block(&mut column, block, word, decoder),
            })?;
        if info.element.id() == std::any::TypeId::of::<Parent>() {
            self.check_parents(&column)?;
        } else if info.element.id() == std::any::TypeId::of::<Membership>() {
            let is_default = |slot| {
                column
                    .get::<Membership>(slot)
                    .is_some_and(|group| Group::of(group.0) == Group::DEFAULT)
            };
            ensure(
                !column.table().slots().any(is_default),
                "the default group is not stored by name",
            )?;
        }
        Ok(Some((info, column)))
    }

    /// Walks up from each entity, and marks the way with the walk's number: meeting it again is a cycle.
    fn check_parents(&self, parents: &Column) -> Parse<()> {
        let mut walks = vec![0; self.parsed.blocks.len() * BLOCK];
        for (walk, start) in (1u32..).zip(parents.table().slots()) {
            let mut next = Some(start);
            while let Some(slot) = next.filter(|&slot| walks[slot] == 0) {
                walks[slot] = walk;
                let parent = parents
                    .get::<Parent>(slot)
                    .filter(|parent| self.parsed.entity(parent.0.index()) == Some(parent.0));
                next = parent.map(|parent| parent.0.index());
            }
            ensure(
                next.is_none_or(|slot| walks[slot] != walk),
                "an entity is its own ancestor",
            )?;
        }
        Ok(())
    }

    fn resource(&self, stored: &str, section: &mut Decoder<'a>) -> Parse<Option<(Arc<ResourceInfo>, Boxed)>> {
        let (kind, what, fix, prefix) = match stored {
            _ if stored.starts_with(LOG) => (Kind::Event, "event", "add a system that reads it", LOG),
            _ if stored.starts_with(MEMORY) => (Kind::System, "system with memory named", "add it", MEMORY),
            _ => (Kind::Resource, "state resource", "register it", ""),
        };
        // A system's second memory is stored as `name#2`.
        let name = &stored[prefix.len()..];
        let numbered = name
            .rsplit_once('#')
            .filter(|(_, number)| kind == Kind::System && number.parse::<u8>().is_ok());
        let (name, suffix) = name.split_at(numbered.map_or(name.len(), |(name, _)| name.len()));
        let Some(fate) = self.follow(kind, name) else {
            return Ok(None);
        };
        let resources = &self.world.store.resources;
        let full_name = format!("{prefix}{}{suffix}", fate.name);
        let info = self.world.resource_info_named(&full_name).map_err(unusable_name)?;
        let Some((info, codec)) = info.as_ref().and_then(|info| Some((info, info.codec.as_ref()?))) else {
            let known = resources
                .all
                .iter()
                .filter_map(|single| single.info.name.as_str().strip_prefix(prefix));
            return Err(unknown(
                stored,
                what,
                fate.name,
                fix,
                known.filter(|name| *name != fate.name),
            ));
        };
        let value = match kind {
            Kind::Event => self.event_log(&fate, section, |decoder| codec.decode(decoder))?,
            _ => Some(converted(&fate, section, |decoder| codec.decode(decoder))?),
        };
        Ok(value.map(|value| (info.clone(), value)))
    }

    /// Reads a log whose readers must all be systems of this world. `None` if none is left.
    fn event_log(
        &self,
        fate: &Fate<'_>,
        section: &mut Decoder<'a>,
        decode: impl FnOnce(&mut Decoder<'_>) -> Parse<Boxed>,
    ) -> Parse<Option<Boxed>> {
        let mut log: Value = section.clone().value()?;
        let stored: Vec<(String, u64)> = log.get("readers").ok_or_else(|| malformed("it has no readers"))?.to()?;
        let follow = |(name, seen): &(String, u64)| Some((self.follow(Kind::System, name)?.name.to_owned(), *seen));
        let mut readers: Vec<_> = stored.iter().filter_map(follow).collect();
        readers.sort_unstable();
        ensure(
            readers.windows(2).all(|pair| pair[0].0 != pair[1].0),
            "it lists a reader twice",
        )?;
        if let Some((stranger, _)) = readers
            .iter()
            .find(|reader| !self.world.has_reader(fate.name, &reader.0))
        {
            return Err(unknown(
                "",
                "system that reads these events, named",
                stranger,
                "add it",
                [],
            ));
        }
        if readers.is_empty() {
            return Ok(None);
        } else if readers == stored && !fate.converts() {
            return decode(section).map(Some);
        }
        if let Some(Value::List(events)) = log.get_mut("events") {
            events.iter_mut().try_for_each(|event| fate.convert(event))?;
        }
        log.merge(Value::Map([("readers".into(), Value::of(&readers)?)].into()));
        recode(&log, decode).map(Some).map_err(|cause| fate.blame(cause))
    }

    /// Returns the types that were found only in the program's list.
    fn scripts(&self, snapshot: &mut Snapshot) -> Parse<BTreeMap<Name, &'static ScriptType>> {
        let mut from_list = BTreeMap::<&str, (Name, &ScriptType)>::new();
        let (image, types) = (&mut snapshot.scripts, &self.world.scripts.types);
        image.generations.clone_from(&self.parsed.script_generations);
        self.parsed.each_script(|stored, decoder| {
            let Some(fate) = self.follow(Kind::Script, stored.kind) else {
                image.generations[stored.id as usize] |= VACANT;
                return decoder.value::<Value>().map(drop);
            };
            let (kind, decode) = if let Some(known) = types.get(fate.name) {
                (known.name, known.decode)
            } else if let Some(&(name, listed)) = from_list.get(fate.name) {
                (name, listed.decode)
            } else {
                let fix = "derive `ListedScript` for it, or register it";
                let listed = script_named(fate.name).map_err(unusable_name)?;
                let listed = listed.ok_or_else(|| unknown("", "script type", fate.name, fix, types.keys().copied()))?;
                let name = Name::checked(fate.name).map_err(unusable_name)?;
                from_list.insert(name.as_str(), (name, listed));
                (name, listed.decode)
            };
            let script = converted(&fate, decoder, decode).map_err(|cause| {
                ValueError::new(format_args!("script `{kind}` on {}: {cause}", stored.entity)).because(cause.failure())
            })?;
            image.scripts.push(Stored {
                id: stored.id,
                entity: stored.entity,
                started: stored.started,
                attached: Attached { kind, script },
            });
            Ok(())
        })?;
        Ok(from_list.into_values().collect())
    }
}
