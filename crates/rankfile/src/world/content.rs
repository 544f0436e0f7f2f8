//! Content from a project's files, and the languages of its scripts.

use std::sync::Arc;

use crate::{Content, Diagnostic, Error, Language, World, content};
#[cfg(feature = "files")]
use crate::{Description, Project};

impl World {
    /// The loaded content, if any.
    pub fn content(&self) -> Option<&Content> {
        content::content(self)
    }

    /// Loads content, or reloads it. Call it between ticks.
    ///
    /// New descriptors affect later spawns, new code keeps each script's fields, and a field added
    /// to a component takes its default. If a restore goes back before this tick, the reload
    /// happens again when the tick is reached.
    ///
    /// # Errors
    /// If a component that some entity holds has changed in any other way, or a name belongs to
    /// something that is defined in code. The old content keeps running.
    pub fn set_content(&mut self, content: Content) -> Result<(), Error> {
        content::set_content(self, content)
    }

    /// What is probably wrong with the loaded content, though it runs: a name that nothing has, a
    /// call that cannot work, an attached script whose file is gone. Ask after
    /// [`set_content`](Self::set_content), and after a [`load`](Self::load).
    ///
    /// It visits every attached script, and changes nothing. A later release may find more.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        content::warnings(self)
    }

    /// Lets projects hold scripts in a language, in place of any with the same extension.
    ///
    /// # Errors
    /// If another script type has the name of the language's.
    pub fn register_language<L: Language>(&mut self, language: L) -> Result<(), Error> {
        content::register_language(self, language)
    }

    /// The current code of a script file, if the loaded content has one of this name and language.
    pub fn script_code<L: Language>(&self, name: &str) -> Option<Arc<L::Code>> {
        content::script_code::<L>(self, name)
    }
}

#[cfg(feature = "files")]
impl World {
    /// Checks and resolves a project, for [`set_content`](Self::set_content).
    ///
    /// The files can name derived components, and the components, descriptors, scripts and languages that
    /// this world has registered.
    ///
    /// ```
    /// # use rankfile::{Project, World};
    /// let text = r#"
    /// [component.Health]
    /// current = { type = "int", default = 10 }
    ///
    /// [descriptor.Wolf]
    /// components.Health = {}
    ///
    /// [[spawn]]
    /// descriptor = "Wolf"
    /// count = 3
    /// "#;
    /// let mut world = World::new();
    /// let content = world.compile(&Project::from_files([("game.toml", text)]))?;
    /// world.set_content(content)?;
    /// world.populate()?;
    /// assert_eq!(world.len(), 3);
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Content`], with all of the project's mistakes in the order of its files.
    pub fn compile(&self, project: &Project) -> Result<Content, Error> {
        content::compile(self, project)
    }

    /// Resolves a project's descriptors, abstract ones too, and lists them by name.
    ///
    /// ```
    /// # use rankfile::{Project, World};
    /// let text = "
    /// component.Health = { max = 'int' }
    /// descriptor.Creature.components.Health = { max = 10 }
    /// descriptor.Wolf.extends = ['Creature']";
    /// let described = World::new().describe(&Project::from_files([("game.toml", text)]))?;
    ///
    /// let max = &described[1].origins()[0];
    /// assert_eq!(max.descriptor.unwrap().name(), "Creature");
    /// assert_eq!(max.source, Some(("game.toml".into(), 3)));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`compile`](Self::compile).
    pub fn describe(&self, project: &Project) -> Result<Vec<Description>, Error> {
        content::describe(self, project)
    }

    /// Applies the `[[spawn]]` entries of the loaded content: by sorted path, then from top to bottom.
    /// Then it runs the `setup`, if `[run]` has one. Set the parameters first.
    ///
    /// # Errors
    /// If no content is loaded, or it was compiled by a world that has registered what this one has not.
    /// Nothing is spawned then, nor if a `count` cannot be worked out. If the setup fails, the spawns stand.
    pub fn populate(&mut self) -> Result<(), Error> {
        content::populate(self)
    }
}
