//! `check` and `describe`: what a project resolves to, without running it.

use std::io::{self, Write};
use std::path::Path;

use rankfile::text::printable;
use rankfile::{Description, Origin, Value};
use serde_json::Value as Json;

use crate::failure::Failure;
use crate::game::{self, Game};
use crate::terminal::counted;

/// Values up to this many characters have their sources in one column.
const ALIGNED: usize = 48;

pub fn check(game: &Game<'_>, dir: &Path, out: &mut impl Write) -> Result<(), Failure> {
    let (project, (world, _)) = (game::read(dir)?, game.world(0)?);
    let descriptors = world
        .describe(&project)
        .map_err(Failure::in_project(dir, &project))?
        .len();
    let (files, descriptors) = (
        counted(project.files().len() as u64, "file"),
        counted(descriptors as u64, "descriptor"),
    );
    Ok(writeln!(out, "ok: {files}, {descriptors}")?)
}

pub fn describe(
    game: &Game<'_>,
    dir: &Path,
    name: Option<&str>,
    json: bool,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let (project, (mut world, _)) = (game::read(dir)?, game.world(0)?);
    let mut descriptions = world.describe(&project).map_err(Failure::in_project(dir, &project))?;
    descriptions.retain(|description| name.is_none_or(|name| description.name() == name));
    if let Some(name) = name.filter(|_| descriptions.is_empty()) {
        game::load(&mut world, dir, &project)?;
        let found = world.descriptor(name)?;
        return Err(Failure::Message(format!(
            "`{found}` is defined in code: describe a descriptor that extends it"
        )));
    }
    if json {
        return Ok(write_json(&descriptions, out)?);
    }
    for (index, description) in descriptions.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        write_text(description, out)?;
    }
    Ok(())
}

fn write_text(description: &Description, out: &mut impl Write) -> io::Result<()> {
    let ((path, line), kind) = (
        description.source(),
        if description.is_abstract() { "abstract, " } else { "" },
    );
    writeln!(out, "{} ({kind}{}:{line})", description.name(), printable(path))?;
    let facts: [(_, Vec<_>); 3] = [
        (
            "is a",
            description.ancestors().map(|ancestor| ancestor.name()).collect(),
        ),
        ("group", description.group().iter().map(|group| group.name()).collect()),
        ("scripts", description.scripts().collect()),
    ];
    for (label, names) in facts.iter().filter(|fact| !fact.1.is_empty()) {
        writeln!(out, "  {label}: {}", printable(names.join(", ")))?;
    }
    let rows: Vec<_> = description
        .origins()
        .iter()
        .map(|origin| (assignment(origin), source(origin)))
        .collect();
    let width = rows
        .iter()
        .map(|row| row.0.chars().count())
        .filter(|&width| width <= ALIGNED)
        .max()
        .unwrap_or(0);
    rows.iter()
        .try_for_each(|(assignment, source)| writeln!(out, "  {assignment:width$}  # {source}"))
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
fn write_json(descriptions: &[Description], out: &mut impl Write) -> io::Result<()> {
    write!(out, "{{")?;
    for (index, description) in descriptions.iter().enumerate() {
        let components: Json = description
            .components()
            .map(|(name, value)| (name, to_json(value)))
            .collect();
        let entry = format!("{}: {components}", Json::from(description.name()));
        write!(out, "{}\n  ", if index == 0 { "" } else { "," })?;
        // JSON leaves the controls from U+007F up as they are, and some terminals obey those.
        for piece in entry.split_inclusive(char::is_control) {
            match piece.char_indices().next_back().filter(|last| last.1.is_control()) {
                Some((at, control)) => write!(out, "{}\\u{:04x}", &piece[..at], u32::from(control))?,
                None => out.write_all(piece.as_bytes())?,
            }
        }
    }
    writeln!(out, "\n}}")
}

/// What JSON has no form for, such as `inf` or an entity, becomes a string.
fn to_json(value: Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => flag.into(),
        Value::Int(int) => int.into(),
        Value::Float(float) if float.is_finite() => float.into(),
        Value::String(text) => text.into(),
        Value::List(items) => items.into_iter().map(to_json).collect(),
        Value::Map(entries) => entries.into_iter().map(|(key, value)| (key, to_json(value))).collect(),
        other => other.to_string().into(),
    }
}
