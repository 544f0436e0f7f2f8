//! Which plugins a world has. They are part of the program, not of the state.

use std::any::{TypeId, type_name};

use crate::base::name::Name;
use crate::error::checked_name;
use crate::state::PluginMigrations;
use crate::{Error, Migrations, World};

#[derive(Clone, Copy)]
pub(crate) struct PluginId {
    pub name: Name,
    type_id: TypeId,
    rust_name: &'static str,
}

impl PluginId {
    pub fn of<P: 'static>(name: &str) -> Result<Self, Error> {
        Ok(Self {
            name: checked_name(name)?,
            type_id: TypeId::of::<P>(),
            rust_name: type_name::<P>(),
        })
    }
}

#[derive(Default)]
struct Installed(Vec<PluginId>);

pub(crate) fn install(world: &mut World) {
    world.add_extension(Installed::default());
}

fn find(world: &World, name: &str) -> Option<PluginId> {
    let Installed(plugins) = world.extension();
    plugins.iter().copied().find(|plugin| plugin.name.as_str() == name)
}

/// Fails if another type has the plugin's name.
pub(crate) fn is_installed(world: &World, plugin: PluginId) -> Result<bool, Error> {
    match find(world, plugin.name.as_str()) {
        Some(known) if known.type_id != plugin.type_id => Err(Error::NameClash {
            name: plugin.name.as_str(),
            first: known.rust_name,
            second: plugin.rust_name,
        }),
        known => Ok(known.is_some()),
    }
}

pub(crate) fn check_dependencies(world: &World, plugin: PluginId, dependencies: &[&'static str]) -> Result<(), Error> {
    match dependencies.iter().find(|name| find(world, name).is_none()) {
        Some(dependency) => Err(Error::MissingPlugin {
            plugin: plugin.name.as_str(),
            dependency,
        }),
        None => Ok(()),
    }
}

pub(crate) fn note_installed(world: &mut World, plugin: PluginId, migrations: Migrations) {
    world.extension_mut::<Installed>().0.push(plugin);
    world
        .extension_mut::<PluginMigrations>()
        .insert(plugin.name, migrations);
}
