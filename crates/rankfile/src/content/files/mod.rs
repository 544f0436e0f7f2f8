//! From a project's files to content. Compiling only reads the world, so a failure changes nothing.
//!
//! `scan`, `syntax` and `declare` read each file, `resolve` merges descriptors, and `catalog` makes components.
//! All of them put their mistakes in one `report`.

mod catalog;
mod declare;
mod describe;
mod error_limit;
mod foreign;
mod hash;
mod limits;
mod mentions;
mod node;
mod order;
mod read;
mod references;
mod report;
mod resolve;
mod scan;
mod scripts;
mod syntax;
mod table_count;
#[cfg(feature = "watch")]
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use describe::describe;
pub use describe::{Description, Origin};
#[cfg(feature = "watch")]
pub use watch::Watcher;

use self::catalog::Catalog;
use self::declare::Declarations;
use self::mentions::Misspelling;
use self::report::{Place, Report};
use self::resolve::{Resolved, Resolver};
use self::scripts::ScriptFiles;
use self::syntax::Parsed;
use super::{Content, Loaded};
use crate::change::Timing;
use crate::descriptor::tree::{self, SpawnEntry};
use crate::registry::Schema;
use crate::{DescriptorId, Diagnostic, Error, Project, World};
use crate::{descriptor, plan};

/// A project in which nothing is wrong.
struct Resolution<'p> {
    schemas: BTreeMap<&'static str, Schema>,
    descriptors: BTreeMap<&'static str, Arc<Resolved>>,
    scripts: ScriptFiles<'p>,
    spawns: Vec<SpawnEntry>,
    warnings: Vec<Diagnostic>,
    /// The paths of the TOML files that belong to other tools.
    foreign: Vec<&'p str>,
}

pub(crate) fn compile(world: &World, project: &Project) -> Result<Content, Error> {
    compile_with(world, project, Misspelling::IsMistake)
}

/// Compiles a project that a replay embeds. It has run, so what is only likely to be wrong does not stop it.
pub(crate) fn compile_recorded(world: &World, project: &Project) -> Result<Content, Error> {
    compile_with(world, project, Misspelling::IsWarning)
}

fn compile_with(world: &World, project: &Project, misspelling: Misspelling) -> Result<Content, Error> {
    let Resolution {
        schemas,
        descriptors,
        scripts,
        spawns,
        warnings,
        foreign,
    } = resolve_project(world, project, misspelling)?;
    Ok(Content(Arc::new(Loaded {
        hash: hash::content(&schemas, &descriptors, &scripts.texts),
        // A replay embeds the project, and must not carry other tools' settings along.
        project: project.without(&foreign),
        declared: Arc::new(plan::Declarations {
            schemas,
            descriptors: descriptors
                .into_iter()
                .map(|(name, resolved)| (name, resolved.prepare()))
                .collect(),
        }),
        scripts: scripts
            .compiled
            .into_iter()
            .filter_map(|(name, file)| Some((name, file?)))
            .collect(),
        spawns,
        warnings,
    })))
}

pub(crate) fn populate(world: &mut World) -> Result<(), Error> {
    let content = super::content(world).cloned().ok_or(Error::NoContent {})?;
    let spawns = &content.0.spawns;
    if spawns.iter().any(|entry| entry.name.is_some()) {
        return tree::spawn_together(world, spawns);
    }
    for entry in spawns {
        // A tree's plan is as large as the tree.
        if entry.count > 0
            || world
                .descriptor_table()
                .named(entry.descriptor.base.name())?
                .children
                .is_empty()
        {
            descriptor::plan_for(world, &entry.descriptor, None)?;
        }
    }
    world.operation(|world| {
        for SpawnEntry { descriptor, count, .. } in spawns {
            for _ in 0..*count {
                descriptor::spawn(world, None, descriptor.clone(), Timing::Immediate)?;
            }
        }
        Ok(())
    })
}

fn resolve_project<'p>(world: &World, project: &'p Project, misspelling: Misspelling) -> Result<Resolution<'p>, Error> {
    let mut total = 0;
    for (earlier, (path, text)) in project.files().enumerate() {
        total += text.len() as u64;
        if let Some(reason) = limits::refuse_file(text.len() as u64, earlier + 1, total) {
            return Err(Error::Content {
                diagnostics: vec![Diagnostic::new(path, "", 0..0, reason)],
            });
        }
    }
    let mut report = Report::new(project);
    let mut declarations = Declarations::new(total as usize);
    let mut scripts = ScriptFiles::default();
    let mut foreign = Vec::new();
    for (file, (path, _)) in project.files().enumerate() {
        if report.is_full() {
            break;
        }
        let name = path.rsplit('/').next().unwrap_or(path);
        match name.rsplit_once('.') {
            Some((_, extension)) if extension.eq_ignore_ascii_case("toml") => {
                match declarations.add_file(&mut report, file) {
                    Parsed::Own => {}
                    Parsed::Foreign => foreign.push(path),
                    // All that the file would have defined would be reported as unknown.
                    Parsed::TooLarge => return Err(report.into_error()),
                }
            }
            Some((stem, extension)) => scripts.add_file(world, &mut report, file, stem, extension),
            None => report.add(
                Place::new(file, 0..0),
                "the file's name needs an ending, such as `.toml`",
            ),
        }
    }
    let mut catalog = Catalog::new(world, declarations.schemas, &mut report);
    let named = declarations.spawns.iter().filter_map(|draft| draft.name);
    catalog.spawn_names = named.map(|(name, _)| name.as_str()).collect();
    let mut resolver = Resolver::new(world, &catalog, &scripts.compiled, &mut report);
    resolver.resolve_all(declarations.descriptors);
    let spawns = resolver.spawns(declarations.spawns);
    let mentions = resolver.mentions;
    let mut known: BTreeSet<&str> = resolver.descriptors.keys().copied().collect();
    // A typed descriptor that code merely uses cannot be spawned by name, but `is_built_from` knows it.
    for column in world.store().column_ids() {
        if world.store().name_owner(column).is_some() {
            known.insert(DescriptorId::of_column(world.store().info(column).name).name());
        }
    }
    let resolved = resolver
        .descriptors
        .into_iter()
        .filter_map(|(name, resolved)| Some((name, resolved?)));
    let descriptors = resolved.filter(|(_, resolved)| resolved.place.is_some()).collect();
    mentions::check(&mentions, &known, misspelling, &mut report);
    let warnings = report.finish()?;
    Ok(Resolution {
        schemas: catalog.schemas,
        descriptors,
        scripts,
        spawns,
        warnings,
        foreign,
    })
}
