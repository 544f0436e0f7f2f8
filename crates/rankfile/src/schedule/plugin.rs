//! Plugins. A world is given each one's types and observers once, and a schedule its systems once.
#![forbid(unsafe_code)]

use crate::features::plugins::{self, PluginId};
use crate::{Error, Migrations, Schedule, World};

/// One part of a program, such as combat or weather, with all that it needs. See [`Schedule::add_plugin`].
///
/// ```
/// # use rankfile::{Plugin, prelude::*};
/// # #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)] struct Wind(f32);
/// struct Weather;
///
/// impl Plugin for Weather {
///     const NAME: &str = "weather";
///
///     fn install(&self, world: &mut World) -> Result<(), Error> {
///         world.insert_resource(Wind(1.0));
///         Ok(())
///     }
///
///     fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
///         schedule.add(world, |mut wind: ResMut<Wind>| wind.0 *= 0.5)?;
///         Ok(())
///     }
/// }
///
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// schedule.add_plugin(&mut world, Weather)?.run(&mut world)?;
/// assert_eq!(world.resource::<Wind>()?.0, 0.5);
/// # Ok::<(), rankfile::Error>(())
/// ```
#[allow(unused_variables)]
pub trait Plugin: 'static {
    /// The stable name, under which saves count its migrations.
    const NAME: &'static str;

    /// The names of the plugins that must have been added to the world before it.
    const DEPENDENCIES: &'static [&'static str] = &[];

    /// Registers its types, and adds its resources and observers. It is called once for each world.
    ///
    /// # Errors
    /// Any, which [`Schedule::add_plugin`] passes on.
    fn install(&self, world: &mut World) -> Result<(), Error> {
        Ok(())
    }

    /// Adds its phases, modes and systems, or further plugins. It is called once for each schedule, after `install`.
    ///
    /// # Errors
    /// Any, which [`Schedule::add_plugin`] passes on.
    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        Ok(())
    }

    /// What has happened to its names and types. Like the program's own list, this only ever grows.
    fn migrations(&self) -> Migrations {
        Migrations::new()
    }
}

impl Schedule {
    /// Installs a plugin in the world and adds its systems to this schedule, each unless it has been done before.
    ///
    /// # Errors
    /// If the world lacks one of its dependencies, or another type of plugin has its name; nothing has changed then.
    /// If the plugin itself fails, what it has done so far stays, so build the world anew.
    pub fn add_plugin<P: Plugin>(&mut self, world: &mut World, plugin: P) -> Result<&mut Self, Error> {
        let id = PluginId::of::<P>(P::NAME)?;
        let failed = |cause| Error::Plugin {
            plugin: P::NAME,
            cause: Box::new(cause),
        };
        if !plugins::is_installed(world, id)? {
            plugins::check_dependencies(world, id, P::DEPENDENCIES)?;
            plugin.install(world).map_err(failed)?;
            plugins::note_installed(world, id, plugin.migrations());
        }
        if !self.plugins.contains(&id.name) {
            // It is listed first, since a plugin that it adds may add it in turn.
            self.plugins.push(id.name);
            if let Err(cause) = plugin.add_systems(world, self) {
                self.plugins.retain(|&other| other != id.name);
                return Err(failed(cause));
            }
        }
        Ok(self)
    }
}
