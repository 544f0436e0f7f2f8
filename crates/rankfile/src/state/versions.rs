//! How many migrations a file has been through: the program's, and each plugin's. The counts are saved, but they are
//! not state: no snapshot, checksum or dump holds them.

use std::collections::BTreeMap;

use super::format::{Envelope, Parse, Parsed, ensure};
use super::migrate::{Steps, follow};
use super::{Kind, MigratedName, Migrations, Place, Section, Sections, unknown_name};
use crate::base::name::Name;
use crate::base::stored_name::PLUGIN_MIGRATIONS;
use crate::value::Encoder;
use crate::{Error, LoadFailure, ValueError, World};

/// Each plugin's migrations, by its name.
#[derive(Default)]
pub(crate) struct PluginMigrations(BTreeMap<&'static str, Migrations>);

impl PluginMigrations {
    pub fn insert(&mut self, plugin: Name, migrations: Migrations) {
        self.0.insert(plugin.as_str(), migrations);
    }

    /// See [`Migrations::of_same_length`].
    pub fn of_same_lengths(&self) -> Self {
        let lists = self.0.iter().map(|(&plugin, list)| (plugin, list.of_same_length()));
        Self(lists.collect())
    }
}

/// The lengths of the lists that are not empty.
struct Counts(BTreeMap<&'static str, u64>);

impl Section for Counts {
    fn write(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        encoder.value(&self.0)
    }
}

/// Adds the plugins' counts to a save or a fragment, unless there are none.
pub(super) fn save_plugin_counts(world: &World, sections: &mut Sections<'_>) {
    let PluginMigrations(lists) = world.extension();
    let counts = lists.iter().map(|(&plugin, list)| (plugin, list.version()));
    let counts: BTreeMap<_, _> = counts.filter(|&(_, count)| count != 0).collect();
    if !counts.is_empty() {
        sections.add(Place::Resource, PLUGIN_MIGRATIONS.intern(), Counts(counts));
    }
}

/// The steps that one file has yet to go through: the program's, then each plugin's, by name.
pub(super) struct StepsDue<'w>(Vec<Steps<'w>>);

impl<'w> StepsDue<'w> {
    /// Refuses a file from a program with more migrations.
    pub fn of(world: &'w World, parsed: &Parsed<'_>, file: Envelope) -> Result<Self, Error> {
        let since = |list: &'w Migrations, theirs: u64, whose: &str| {
            list.since(theirs).ok_or_else(|| {
                let ours = list.version();
                let reason =
                    format!("a newer program wrote it, which had {theirs} migrations{whose} where this one has {ours}");
                file.refuse_as(LoadFailure::NewerFormat, reason)
            })
        };
        let own = since(world.extension(), parsed.migrations, "")?;
        let PluginMigrations(plugins) = world.extension();
        let counts = read_counts(parsed, own, plugins).map_err(|cause| file.refuse_as(cause.failure(), cause))?;
        let mut lists = vec![own];
        for (plugin, list) in plugins {
            let theirs = counts.get(plugin).copied().unwrap_or(0);
            lists.push(since(list, theirs, &format!(" of the plugin `{plugin}`"))?);
        }
        Ok(Self(lists))
    }

    /// What a stored name has come to mean. `None` if a migration discards it.
    pub fn follow<'n>(&'n self, kind: Kind, name: &'n str) -> Option<MigratedName<'n>> {
        follow(&self.0, kind, name)
    }
}

/// A file's counts, under the names that the program's own steps give to the plugins.
fn read_counts(
    parsed: &Parsed<'_>,
    own: Steps<'_>,
    plugins: &BTreeMap<&'static str, Migrations>,
) -> Parse<BTreeMap<&'static str, u64>> {
    let mut counts = BTreeMap::new();
    let Some(section) = &parsed.plugin_migrations else {
        return Ok(counts);
    };
    let stored = section.body.clone().value::<BTreeMap<String, u64>>();
    let stored = stored.map_err(|cause| section.blame(cause.because(LoadFailure::Damaged)))?;
    for (name, &count) in &stored {
        let Some(migrated) = follow(&[own], Kind::Plugin, name) else {
            continue;
        };
        let Some((&plugin, _)) = plugins.get_key_value(migrated.name) else {
            return Err(unknown_name(
                "",
                "plugin",
                migrated.name,
                "add it",
                plugins.keys().copied(),
            ));
        };
        let is_new = counts.insert(plugin, count).is_none();
        ensure(is_new, "migrations give two of its plugins one name")
            .map_err(|cause| cause.because(LoadFailure::FailedMigration))?;
    }
    Ok(counts)
}
