//! The table of `--agents`: chosen fields, with a row for each entity that has any of them.

use std::collections::BTreeSet;
use std::io::Write;

use rankfile::text::{printable, suggestion};
use rankfile::{ComponentStats, Declaration, DescriptorId, Entity, Value, World};

use super::{Table, cell, text_cell};
use crate::failure::{Failure, explain};

pub struct Agents {
    choices: Vec<Choice>,
    /// The components that are accounted for, if the table is to have all.
    known: Option<BTreeSet<&'static str>>,
    /// The tick whose rows were written last.
    written: Option<u64>,
}

/// One item of `--fields`.
enum Choice {
    /// Whether the entity is built from a descriptor.
    Descriptor(DescriptorId),
    /// Whether the entity has a component that has no fields.
    Marker(String),
    Fields {
        component: String,
        columns: Vec<Column>,
        /// The columns were taken from one value of a Rust component, and may not suit another.
        is_guessed: bool,
        /// The path leads into a Rust component that has had no holder to check it against.
        is_unchecked: bool,
    },
}

struct Column {
    heading: String,
    path: String,
}

impl Agents {
    pub fn choose(world: &World, fields: &[String]) -> Result<Self, Failure> {
        let mut names: Vec<_> = fields.iter().map(|name| name.trim()).collect();
        let known = names.is_empty().then(|| all_components(world));
        names.extend(known.iter().flatten());
        let choose = |name| Choice::named(world, name).map_err(|cause| refusal(name, &cause));
        let choices = names.into_iter().map(choose);
        let agents = Self {
            choices: choices.collect::<Result<_, _>>()?,
            known,
            written: None,
        };
        let mut seen = BTreeSet::new();
        match agents
            .header()
            .into_iter()
            .find(|heading| !seen.insert(heading.clone()))
        {
            Some(heading) => Err(Failure::Message(format!(
                "`--agents` would have two columns called `{heading}`: leave one out of `--fields`"
            ))),
            None => Ok(agents),
        }
    }

    pub fn header(&self) -> Vec<String> {
        let mut header = vec!["tick".into(), "entity".into()];
        for choice in &self.choices {
            match choice {
                Choice::Descriptor(descriptor) => header.push(text_cell(descriptor.name())),
                Choice::Marker(component) => header.push(text_cell(component)),
                Choice::Fields { columns, .. } => {
                    header.extend(columns.iter().map(|column| text_cell(&column.heading)))
                }
            }
        }
        header
    }

    /// The components that should have a column, but have turned up since the header was written.
    /// Each is returned once.
    pub fn newly_left_out(&mut self, world: &World) -> Vec<&'static str> {
        let Some(known) = &mut self.known else {
            return Vec::new();
        };
        let stats = world.component_stats().into_iter();
        let held = stats.filter(|stats| stats.is_state && stats.holders > 0);
        held.map(|stats| stats.name).filter(|name| known.insert(name)).collect()
    }

    /// Does nothing if this tick has its rows already.
    pub fn write_rows(&mut self, world: &World, table: &mut Table<impl Write>) -> Result<(), Failure> {
        if self.written.replace(world.tick()) == Some(world.tick()) {
            return Ok(());
        }
        for choice in &mut self.choices {
            choice.check_path(world)?;
        }
        let mut row = vec![world.tick().to_string()];
        for entity in world.read::<Entity>() {
            if self.choices.iter().any(|choice| choice.includes(world, entity)) {
                row.truncate(1);
                row.push(entity.to_string());
                for choice in &self.choices {
                    choice.add_cells(world, entity, &mut row)?;
                }
                table.row(&row)?;
            }
        }
        Ok(())
    }
}

fn declared_components(world: &World) -> impl Iterator<Item = Declaration> {
    let declarations = world.content().into_iter().flat_map(|content| content.declarations());
    declarations.filter(|declaration| declaration.section == "component")
}

fn all_components(world: &World) -> BTreeSet<&'static str> {
    // Every world has these two, and most models use neither.
    let is_idle = |stats: &ComponentStats| stats.holders == 0 && ["Parent", "TypeName"].contains(&stats.name);
    let stats = world.component_stats().into_iter();
    let registered = stats.filter(|stats| stats.is_state && !is_idle(stats));
    let declared = declared_components(world).map(|component| component.name);
    registered.map(|stats| stats.name).chain(declared).collect()
}

fn first_holder(world: &World, component: &str) -> Option<Entity> {
    world.read::<Entity>().with_named(component).into_iter().next()
}

fn refusal(item: &str, cause: &str) -> Failure {
    Failure::Message(printable(format_args!("--fields {item}: {cause}")))
}

fn unknown(world: &World, name: &str) -> String {
    let components = world.component_stats().into_iter().map(|stats| stats.name);
    let declared = declared_components(world).map(|component| component.name);
    let descriptors = world.descriptors().into_iter().map(|descriptor| descriptor.name());
    let nearest = suggestion(name, components.chain(declared).chain(descriptors));
    format!("no component or descriptor is called `{name}`{nearest}")
}

fn column(component: &str, path: &str) -> Column {
    let dot = if path.is_empty() { "" } else { "." };
    Column {
        heading: format!("{component}{dot}{path}"),
        path: path.into(),
    }
}

/// The columns of a declared component, or of one of its fields. A vector has one for each axis.
fn declared_columns(component: &Declaration, path: &str) -> Result<Vec<Column>, String> {
    let mut columns = Vec::new();
    for field in &component.fields {
        let whole = column(component.name, field.name);
        let axes: &[_] = match field.type_name {
            "vec2" => &["x", "y"],
            "vec3" => &["x", "y", "z"],
            _ => &[],
        };
        let is_chosen = path.is_empty() || path == field.name;
        for (index, axis) in axes.iter().enumerate() {
            if is_chosen || path == format!("{}.{axis}", field.name) {
                columns.push(Column {
                    heading: format!("{}.{axis}", whole.heading),
                    path: format!("{}.{index}", whole.path),
                });
            }
        }
        let has_parts = matches!(field.type_name, "list" | "map" | "any");
        if is_chosen && axes.is_empty() {
            columns.push(whole);
        } else if has_parts && path.split('.').next() == Some(field.name) {
            columns.push(column(component.name, path));
        }
    }
    if columns.is_empty() && !path.is_empty() {
        let nearest = suggestion(path, component.fields.iter().map(|field| field.name));
        return Err(format!("`{}` has no field `{path}`{nearest}", component.name));
    }
    Ok(columns)
}

/// The fields of a Rust value that looks like a struct. An enum's variant is a map too, with a key in capitals.
fn struct_fields(value: &Value) -> Option<Vec<&str>> {
    let keys: Vec<_> = value.as_map()?.keys().map(String::as_str).collect();
    let is_field = |key: &&str| key.starts_with(char::is_lowercase) && !key.contains('.');
    (!keys.is_empty() && keys.iter().all(is_field)).then_some(keys)
}

impl Choice {
    fn named(world: &World, name: &str) -> Result<Self, String> {
        let anyone = Entity::from_bits(1).expect("the first generation of the first slot is a handle");
        let (component, path) = match name.split_once('.') {
            Some(parts) if world.has_named(anyone, name).is_err() => parts,
            _ => (name, ""),
        };
        if world.has_named(anyone, component).is_err() {
            let descriptor = world.descriptors().into_iter().find(|found| found.name() == name);
            return descriptor
                .map(Self::Descriptor)
                .ok_or_else(|| unknown(world, component));
        }
        let declared = declared_components(world).find(|declared| declared.name == component);
        let sample = first_holder(world, component).filter(|_| declared.is_none());
        let is_unchecked = declared.is_none() && sample.is_none();
        let sample = sample.map(|holder| world.field(holder, component, path)).transpose();
        let sample = sample.map_err(|error| explain(&error))?;
        let fields = sample.as_ref().and_then(struct_fields).filter(|_| name == component);
        let columns = match (declared, &fields) {
            (Some(declared), _) => declared_columns(&declared, path)?,
            (None, Some(fields)) => fields.iter().map(|field| column(component, field)).collect(),
            (None, None) => vec![column(component, path)],
        };
        if columns.is_empty() {
            return Ok(Self::Marker(component.into()));
        }
        Ok(Self::Fields {
            component: component.into(),
            is_guessed: fields.is_some(),
            is_unchecked,
            columns,
        })
    }

    fn check_path(&mut self, world: &World) -> Result<(), Failure> {
        if let Self::Fields {
            component,
            columns,
            is_unchecked,
            ..
        } = self
            && *is_unchecked
            && let Some(holder) = first_holder(world, component)
        {
            *is_unchecked = false;
            for Column { heading, path } in columns {
                let found = world.field(holder, component, path);
                found.map_err(|error| refusal(heading, &explain(&error)))?;
            }
        }
        Ok(())
    }

    fn includes(&self, world: &World, entity: Entity) -> bool {
        match self {
            Self::Descriptor(descriptor) => world.is_built_from(entity, *descriptor),
            Self::Marker(component) | Self::Fields { component, .. } => {
                world.has_named(entity, component).unwrap_or(false)
            }
        }
    }

    fn add_cells(&self, world: &World, entity: Entity, row: &mut Vec<String>) -> Result<(), Failure> {
        let is_included = self.includes(world, entity);
        let Self::Fields {
            component,
            columns,
            is_guessed,
            ..
        } = self
        else {
            row.push(is_included.to_string());
            return Ok(());
        };
        if !is_included {
            row.extend(columns.iter().map(|_| String::new()));
            return Ok(());
        }
        let value = world.field(entity, component, "")?;
        let has_a_column = |key: &String| columns.iter().any(|column| column.path == *key);
        if *is_guessed && !value.as_map().is_some_and(|fields| fields.keys().all(has_a_column)) {
            return Err(Failure::Message(format!(
                "`{component}` of {entity} has other fields than the table's columns: write `{component}.` in `--fields` to get it whole"
            )));
        }
        for column in columns {
            row.push(match value.get(&column.path) {
                // A Rust marker holds nothing but the fact that it is there.
                Some(Value::Null) if column.path.is_empty() => "true".into(),
                found => found.map_or_else(String::new, cell),
            });
        }
        Ok(())
    }
}
