//! How a scripting language plugs in. Code is content; all that a script remembers is state.

use std::any::Any;
use std::sync::Arc;

use super::run::Evaluate;
use crate::base::name::Name;
use crate::features::scripts::{Attached, Factory, ScriptTypes};
use crate::{Diagnostic, Entity, Error, KnownNames, Project, Script, ScriptContext, Value, World};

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

    /// Compiles one file of a project. A language whose files can use one another implements this, and by default it
    /// is [`compile`](Self::compile).
    ///
    /// # Errors
    /// Every mistake in it. One that several files report is listed once.
    fn compile_in(&self, project: &Project, path: &str, text: &str) -> Result<Self::Code, Vec<Diagnostic>> {
        _ = project;
        self.compile(path, text)
    }

    /// Makes the script of this name for an entity.
    fn create(&self, name: &'static str, entity: Entity) -> Self::Script;

    /// What is probably wrong with this language's scripts in a world, for [`World::warnings`]. By default, nothing.
    fn warnings(&self, names: KnownNames<'_>) -> Vec<Diagnostic> {
        _ = names;
        Vec::new()
    }

    /// Compiles an expression from a TOML file, such as a report, in which each of `params` is a variable.
    /// It gives the mistake in words, or by default `None`: the language has no expressions.
    #[doc(hidden)]
    fn compile_expression(&self, text: &str, params: &[&str]) -> Option<Result<Self::Code, String>> {
        _ = (text, params);
        None
    }

    /// Works out what [`compile_expression`](Self::compile_expression) gave, on no entity. It must change nothing:
    /// those methods of `cx.world` that write and can fail do fail, and it must not call the others.
    ///
    /// # Errors
    /// Why it failed, in words.
    #[doc(hidden)]
    fn evaluate(&self, expression: &Self::Code, cx: &mut ScriptContext<'_>) -> Result<Value, String> {
        _ = (expression, cx);
        Err("this language has no expressions".into())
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
    /// Takes the project, and the script's name, path and text.
    pub compile: Box<dyn Fn(&Project, Name, &str, &str) -> Result<ScriptFile, Vec<Diagnostic>> + Send + Sync>,
    /// Takes the text and the parameters' names.
    pub compile_expression: Box<dyn Fn(&str, &[&str]) -> Option<Result<Evaluate, String>> + Send + Sync>,
    pub warnings: Box<dyn Fn(KnownNames<'_>) -> Vec<Diagnostic> + Send + Sync>,
}

/// The registered languages.
#[derive(Default)]
pub(super) struct Languages(pub Vec<Compiler>);

pub(crate) fn register_language<L: Language>(world: &mut World, language: L) -> Result<(), Error> {
    let kind = world.extension_mut::<ScriptTypes>().kind_of::<L::Script>()?;
    let language = Arc::new(language);
    let (checker, calculator) = (language.clone(), language.clone());
    let compile_expression = Box::new(move |text: &str, params: &[&str]| {
        let language = calculator.clone();
        let compiled = language.compile_expression(text, params)?;
        Some(compiled.map(|code| -> Evaluate { Arc::new(move |cx| language.evaluate(&code, cx)) }))
    });
    let compile = Box::new(move |project: &Project, name: Name, path: &str, text: &str| {
        let (code, language) = (Arc::new(language.compile_in(project, path, text)?), language.clone());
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
        compile_expression,
        warnings: Box::new(move |names| checker.warnings(names)),
    });
    Ok(())
}

pub(crate) fn script_code<L: Language>(world: &World, name: &str) -> Option<Arc<L::Code>> {
    super::content(world)?.0.scripts.get(name)?.code.clone().downcast().ok()
}
