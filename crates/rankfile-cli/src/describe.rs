//! `check` and `describe`: what a project resolves to, without running it.

use std::io::{self, Write};
use std::path::Path;

use rankfile::text::printable;
use rankfile::{Description, Origin};
use serde_json::Value as Json;

use crate::failure::Failure;
use crate::game::{self, Game};
use crate::terminal::counted;
use crate::{json, overview};

/// Values up to this many characters have their sources in one column.
const ALIGNED: usize = 48;

pub fn check(game: &Game<'_>, dir: &Path, out: &mut impl Write) -> Result<(), Failure> {
    let project = game::read(dir)?;
    let (mut world, _) = game.world(0)?;
    game::load(&mut world, dir, &project)?;
    let files = world.content().map_or(0, |content| content.project().files().len());
    let descriptors = world.describe(&project)?.len();
    let warnings = game.warn(&world, dir, &project);
    write!(
        out,
        "ok: {}, {}",
        counted(files as u64, "file"),
        counted(descriptors as u64, "descriptor")
    )?;
    if warnings > 0 {
        write!(out, ", {}", counted(warnings as u64, "warning"))?;
    }
    Ok(writeln!(out)?)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

pub fn describe(
    game: &Game<'_>,
    dir: &Path,
    name: Option<&str>,
    format: Format,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let project = game::read(dir)?;
    let (mut world, _) = game.world(0)?;
    game::load(&mut world, dir, &project)?;
    let mut descriptions = world.describe(&project).map_err(Failure::in_project(dir, &project))?;
    descriptions.retain(|description| name.is_none_or(|name| description.name() == name));
    if let Some(name) = name
        && descriptions.is_empty()
    {
        let found = world.descriptor(name)?;
        return Err(Failure::Message(format!(
            "`{found}` is defined in code: describe a descriptor that extends it"
        )));
    }
    let tables = if name.is_none() {
        overview::tables(&world)
    } else {
        Vec::new()
    };
    if format == Format::Json {
        return Ok(write_json(&tables, &descriptions, out)?);
    }
    for (index, table) in tables.iter().enumerate() {
        writeln!(out, "{}[{}]", if index == 0 { "" } else { "\n" }, table.name)?;
        for entry in &table.entries {
            writeln!(out, "  {} = {}", printable(&entry.key), printable(&entry.text))?;
        }
    }
    for (index, description) in descriptions.iter().enumerate() {
        if index > 0 || !tables.is_empty() {
            writeln!(out)?;
        }
        write_text(description, "", out)?;
    }
    Ok(())
}

/// A child is indented within its parent.
fn write_text(description: &Description, indent: &str, out: &mut impl Write) -> io::Result<()> {
    let (path, line) = description.source();
    let kind = if description.is_abstract() { "abstract, " } else { "" };
    let role = if indent.is_empty() { "" } else { "child " };
    writeln!(
        out,
        "{indent}{role}{} ({kind}{}:{line})",
        description.name(),
        printable(path)
    )?;
    let links: Vec<_> = description
        .links()
        .map(|(name, policy)| format!("{name} ({policy})"))
        .collect();
    let facts: [(_, Vec<_>); 4] = [
        (
            "is a",
            description.ancestors().map(|ancestor| ancestor.name()).collect(),
        ),
        ("group", description.group().iter().map(|group| group.name()).collect()),
        ("scripts", description.scripts().collect()),
        ("links", links.iter().map(String::as_str).collect()),
    ];
    for (label, names) in facts {
        if !names.is_empty() {
            writeln!(out, "{indent}  {label}: {}", printable(names.join(", ")))?;
        }
    }
    let origins = description.origins();
    let assignments: Vec<_> = origins.iter().map(assignment).collect();
    let widths = assignments.iter().map(|assignment| assignment.chars().count());
    let width = widths.filter(|&width| width <= ALIGNED).max().unwrap_or(0);
    for (assignment, origin) in assignments.iter().zip(&origins) {
        writeln!(out, "{indent}  {assignment:width$}  # {}", source(origin))?;
    }
    for child in description.children() {
        write_text(&child, &format!("{indent}  "), out)?;
    }
    Ok(())
}

fn assignment(origin: &Origin) -> String {
    let is_bare = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let keys = origin.field.iter().map(|key| {
        if is_bare(key) {
            format!(".{key}")
        } else {
            format!(".{key:?}")
        }
    });
    format!("{}{} = {}", origin.component, keys.collect::<String>(), origin.value)
}

fn source(origin: &Origin) -> String {
    match (origin.descriptor, &origin.source) {
        (Some(descriptor), Some((path, line))) => format!("{descriptor}, {}:{line}", printable(path)),
        (Some(descriptor), None) => format!("{descriptor}, in code"),
        (None, _) => "default".into(),
    }
}

/// One descriptor a line, so that the whole is never in memory.
fn write_json(tables: &[overview::Table], descriptions: &[Description], out: &mut impl Write) -> io::Result<()> {
    write!(out, "{{")?;
    let tables = tables.iter().map(|table| {
        let entries = table.entries.iter().map(|entry| (&*entry.key, entry.json.clone()));
        (format!("${}", table.name), entries.collect())
    });
    let descriptors =
        (descriptions.iter()).map(|description| (description.name().into(), components_as_json(description)));
    for (index, (name, components)) in tables.chain(descriptors).enumerate() {
        let comma = if index == 0 { "" } else { "," };
        let name = json::text(&name.into());
        write!(out, "{comma}\n  {name}: {}", json::text(&components))?;
    }
    writeln!(out, "\n}}")
}

/// Children stand beside the components, under a key that no component can have.
fn components_as_json(description: &Description) -> Json {
    let components = description.components().map(|(name, value)| (name, json::of(&value)));
    let mut entries: Vec<_> = components.collect();
    if description.children().next().is_some() {
        let children = description
            .children()
            .map(|child| (child.name(), components_as_json(&child)));
        entries.push(("$children", children.collect()));
    }
    entries.into_iter().collect()
}
