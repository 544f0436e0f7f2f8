//! How a scripting language plugs in. Code is content; all that a script remembers is state.

use std::any::Any;
use std::sync::Arc;

use crate::base::name::Name;
use crate::features::scripts::{Attached, Factory, ScriptTypes};
use crate::{Diagnostic, Entity, Error, KnownNames, Script, World};

/// A language in which a project's files can define scripts, such as that of `rankfile-rhai`.
///
/// A file's script is named by its stem: `ai/haunt.rhai` is `haunt`.
pub trait Language: Send + Sync + 'static {
    /// The ending of its files, without the dot.
    const EXTENSION: &'static str;

    /// One file, compiled.
    type Code: Send + Sync + 'static;

    /// What is attached to an entity: the script's name and its fields. It finds its code with
    /// [`World::script_code`], so that a reload or a restore swaps the code under it.
    type Script: Script;

    /// Compiles one file.
    ///
    /// # Errors
    /// Every mistake in it.
    fn compile(&self, path: &str, text: &str) -> Result<Self::Code, Vec<Diagnostic>>;

    /// Makes the script of this name for an entity.
    fn create(&self, name: &'static str, entity: Entity) -> Self::Script;

    /// What is probably wrong with this language's scripts in a world, for [`World::warnings`]. By default, nothing.
    fn warnings(&self, names: KnownNames<'_>) -> Vec<Diagnostic> {
        _ = names;
        Vec::new()
    }
}

pub(super) struct ScriptFile {
    pub code: Arc<dyn Any + Send + Sync>,
    pub factory: Factory,
}

/// A registered language.
#[cfg_attr(not(feature = "files"), allow(dead_code, reason = "only the loader compiles"))]
pub(super) struct Compiler {
    pub extension: &'static str,
    /// Takes the script's name, its path and its text.
    pub compile: Box<dyn Fn(Name, &str, &str) -> Result<ScriptFile, Vec<Diagnostic>> + Send + Sync>,
    pub warnings: Box<dyn Fn(KnownNames<'_>) -> Vec<Diagnostic> + Send + Sync>,
}

/// The registered languages.
#[derive(Default)]
pub(super) struct Languages(pub Vec<Compiler>);

pub(crate) fn register_language<L: Language>(world: &mut World, language: L) -> Result<(), Error> {
    let kind = world.extension_mut::<ScriptTypes>().kind_of::<L::Script>()?;
    let language = Arc::new(language);
    let checker = language.clone();
    let compile = Box::new(move |name: Name, path: &str, text: &str| {
        let (code, language) = (Arc::new(language.compile(path, text)?), language.clone());
        let factory = Arc::new(move |entity| Attached {
            kind,
            script: Box::new(language.create(name.as_str(), entity)),
        });
        Ok(ScriptFile { code, factory })
    });
    let Languages(languages) = world.extension_mut();
    languages.retain(|known| known.extension != L::EXTENSION);
    languages.push(Compiler {
        extension: L::EXTENSION,
        compile,
        warnings: Box::new(move |names| checker.warnings(names)),
    });
    Ok(())
}

pub(crate) fn script_code<L: Language>(world: &World, name: &str) -> Option<Arc<L::Code>> {
    super::content(world)?.0.scripts.get(name)?.code.clone().downcast().ok()
}
