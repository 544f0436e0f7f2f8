//! From a project's files to content. Compiling only reads the world, so a failure changes nothing.
//!
//! `scan`, `syntax` and `declare` read each file, `resolve` merges descriptors, and `catalog` makes components.
//! All of them put their mistakes in one `report`.

mod assemble;
mod catalog;
mod declare;
mod describe;
mod error_limit;
mod experiment;
mod fields;
mod foreign;
mod hash;
mod limits;
mod mentions;
mod node;
mod order;
mod populate;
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
pub(super) use populate::Spawn;
pub(crate) use populate::populate;
pub(super) use syntax::parse_value;
#[cfg(feature = "watch")]
pub use watch::Watcher;

use self::assemble::{Experiment, Expressions};
use self::catalog::Catalog;
use self::declare::Declarations;
use self::mentions::Misspelling;
use self::report::{Place, Report};
use self::resolve::{Resolved, Resolver};
use self::scripts::ScriptFiles;
use self::syntax::Parsed;
use super::{Content, Loaded};
use crate::plan;
use crate::registry::Schema;
use crate::{DeclaredField, DescriptorId, Diagnostic, Error, Project, World};

/// A project in which nothing is wrong.
struct Resolution<'p> {
    schemas: BTreeMap<&'static str, Schema>,
    descriptors: BTreeMap<&'static str, Arc<Resolved>>,
    scripts: ScriptFiles<'p>,
    spawns: Vec<Spawn>,
    resources: BTreeMap<&'static str, Schema>,
    events: BTreeMap<&'static str, Schema>,
    experiment: Experiment,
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
    let resolution = resolve_project(world, project, misspelling)?;
    let hash = hash::content(&resolution);
    let experiment_hash = hash::experiment(hash, &resolution);
    let Resolution {
        resources,
        events,
        experiment,
        schemas,
        descriptors,
        scripts,
        spawns,
        warnings,
        foreign,
    } = resolution;
    let params = experiment.params.iter().flat_map(|params| &params.fields);
    Ok(Content(Arc::new(Loaded {
        hash,
        experiment_hash,
        params: params.map(DeclaredField::of).collect(),
        run: experiment.run,
        space: experiment.space,
        view: experiment.view,
        // A replay embeds the project, and must not carry other tools' settings along.
        project: project.without(&foreign),
        declared: Arc::new(plan::Declarations {
            schemas,
            resources,
            events,
            params: experiment.params,
            run: experiment.order,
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
    assemble::index_by_place(&declarations.experiment, &mut declarations.schemas);
    let mut expressions = Expressions::new(world, &declarations.experiment);
    let mut catalog = Catalog::new(world, declarations.schemas, &mut report);
    let named = declarations.spawns.iter().filter_map(|draft| draft.name);
    catalog.spawn_names = named.map(|(name, _)| name.as_str()).collect();
    let mut resolver = Resolver::new(world, &catalog, &scripts.compiled, &mut report);
    resolver.resolve_all(declarations.descriptors);
    let spawns = resolver.spawns(declarations.spawns, &mut expressions);
    let setup = declarations.experiment.run.as_ref().and_then(|run| run.setup.as_ref());
    let setup = setup.and_then(|setup| resolver.script(&setup.name, setup.place));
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
    let experiment = assemble::experiment(declarations.experiment, setup, &catalog, &mut expressions, &mut report);
    let resources = assemble::resources(world, declarations.resources, &mut report);
    let events = assemble::events(world, declarations.events, &mut report);
    let warnings = report.finish()?;
    Ok(Resolution {
        schemas: catalog.schemas,
        resources,
        events,
        experiment,
        descriptors,
        scripts,
        spawns,
        warnings,
        foreign,
    })
}
