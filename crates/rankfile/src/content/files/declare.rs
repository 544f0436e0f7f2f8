//! What the TOML files declare, before any name is looked up.

use std::collections::BTreeMap;

use super::experiment::{self, ExperimentDraft, Formula};
use super::fields::fields;
use super::node::Node;
use super::report::{Place, Report};
use super::syntax::{self, Item, KeyValue, Parsed, Reader, Reference};
use super::{foreign, limits};
use crate::base::name::Name;
use crate::plan::{Extent, MAX_TREE_DEPTH, checked_step};
use crate::registry::Schema;
use crate::{DescriptorId, Group};

/// The component that the key `type_name` sets.
const TYPE_NAME: &str = "TypeName";

/// A `[descriptor.Name]` table, or the body of one of its children.
pub struct DescriptorDraft {
    pub id: DescriptorId,
    pub place: Place,
    pub is_abstract: bool,
    pub extends: Vec<Reference>,
    pub remove: Vec<Reference>,
    pub scripts: Vec<Reference>,
    pub group: Option<Group>,
    pub components: Vec<ComponentDraft>,
    pub remove_scripts: Vec<Reference>,
    pub remove_children: Vec<Reference>,
    pub children: Vec<ChildDraft>,
}

/// A `[descriptor.Name.children.name]` table.
pub struct ChildDraft {
    pub name: Name,
    pub descriptor: Option<Reference>,
    pub body: DescriptorDraft,
}

/// One component's values, as a descriptor or a spawn gives them.
pub struct ComponentDraft {
    pub name: String,
    pub place: Place,
    pub node: Node,
}

/// A `[[spawn]]` table.
pub struct SpawnDraft {
    pub descriptor: Reference,
    /// 0 if there is a `formula`.
    pub count: u64,
    pub formula: Option<Formula>,
    pub count_place: Place,
    pub name: Option<(Name, Place)>,
    pub components: Vec<ComponentDraft>,
}

pub struct Declarations {
    pub schemas: BTreeMap<&'static str, (Schema, Place)>,
    pub descriptors: BTreeMap<&'static str, DescriptorDraft>,
    pub spawns: Vec<SpawnDraft>,
    pub resources: BTreeMap<&'static str, (Schema, Place)>,
    pub events: BTreeMap<&'static str, (Schema, Place)>,
    pub experiment: ExperimentDraft,
    nested_tables_left: usize,
}

impl Declarations {
    pub fn new(project_bytes: usize) -> Self {
        Self {
            schemas: BTreeMap::new(),
            descriptors: BTreeMap::new(),
            spawns: Vec::new(),
            resources: BTreeMap::new(),
            events: BTreeMap::new(),
            experiment: ExperimentDraft::default(),
            nested_tables_left: limits::nested_tables(project_bytes),
        }
    }

    pub fn add_file(&mut self, report: &mut Report<'_>, file: usize) -> Parsed {
        let mut nested_tables_left = self.nested_tables_left;
        let parsed = syntax::parse(report, file, &mut nested_tables_left, |reader, section| {
            self.add_section(reader, &section);
        });
        self.nested_tables_left = nested_tables_left;
        parsed
    }

    fn add_section(&mut self, reader: &mut Reader<'_, '_>, section: &KeyValue<'_>) {
        let KeyValue { key, item, .. } = *section;
        match key {
            "component" => add_schemas(&mut self.schemas, reader, section),
            "resource" => add_schemas(&mut self.resources, reader, section),
            "event" => add_schemas(&mut self.events, reader, section),
            "params" | "run" | "space" | "report" | "view" => self.experiment.add_section(reader, section),
            "descriptor" => {
                for entry in reader.table(item, key) {
                    self.add_draft(reader, &entry);
                }
            }
            "spawn" => {
                let expected = "a list of tables, each headed `[[spawn]]`";
                if let Some(items) = reader.expect(item, key, expected, item.get_ref().as_array()) {
                    for item in items.iter() {
                        self.spawns.extend(spawn(reader, item));
                    }
                }
            }
            _ => reader.unknown_key(section, &foreign::SECTIONS),
        }
    }

    fn add_draft(&mut self, reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) {
        let Some(name) = reader.report.name(entry.place, entry.key) else {
            return;
        };
        let (draft, _) = descriptor(reader, entry, DescriptorId::named(entry.key));
        if let Some(first) = self.descriptors.get(name.as_str()) {
            return reader
                .report
                .duplicate(entry.place, "descriptor", entry.key, first.place);
        }
        self.descriptors.insert(name.as_str(), draft);
    }
}

fn add_schemas(
    schemas: &mut BTreeMap<&'static str, (Schema, Place)>,
    reader: &mut Reader<'_, '_>,
    section: &KeyValue<'_>,
) {
    for entry in reader.table(section.item, section.key) {
        let fields = fields(reader, &entry);
        let Some(name) = reader.report.name(entry.place, entry.key) else {
            continue;
        };
        match schemas.get(name.as_str()) {
            Some(&(_, first)) => reader.report.duplicate(entry.place, section.key, entry.key, first),
            None => _ = schemas.insert(name.as_str(), (Schema::new(name, fields), entry.place)),
        }
    }
}

fn components(reader: &mut Reader<'_, '_>, table: &KeyValue<'_>, owner: Option<DescriptorId>) -> Vec<ComponentDraft> {
    let entries = reader.table(table.item, table.key).into_iter();
    entries
        .filter_map(|entry| {
            Some(ComponentDraft {
                name: entry.key.into(),
                place: entry.place,
                node: reader.node(&entry, owner, 0)?,
            })
        })
        .collect()
}

/// Reads the descriptor `id`, or one of its children together with the descriptor that the child names.
fn descriptor(
    reader: &mut Reader<'_, '_>,
    table: &KeyValue<'_>,
    id: DescriptorId,
) -> (DescriptorDraft, Option<Reference>) {
    const SHARED_KEYS: &[&str] = &[
        "remove",
        "type_name",
        "group",
        "scripts",
        "components",
        "children",
        "remove_children",
        "remove_scripts",
    ];
    let is_child = reader.level > 0;
    let own_keys: &[&str] = if is_child {
        &["descriptor"]
    } else {
        &["abstract", "extends"]
    };
    let mut named = None;
    let mut draft = DescriptorDraft {
        id,
        place: table.place,
        is_abstract: false,
        extends: Vec::new(),
        remove: Vec::new(),
        scripts: Vec::new(),
        group: None,
        components: Vec::new(),
        remove_scripts: Vec::new(),
        remove_children: Vec::new(),
        children: Vec::new(),
    };
    let mut type_name = None;
    for entry in reader.table(table.item, table.key) {
        match entry.key {
            "abstract" if !is_child => {
                let flag = reader.expect(
                    entry.item,
                    entry.key,
                    "`true` or `false`",
                    entry.item.get_ref().as_bool(),
                );
                draft.is_abstract = flag.unwrap_or_default();
            }
            "descriptor" if is_child => named = reader.reference(&entry),
            "extends" if !is_child => draft.extends = reader.names(&entry),
            "remove" => draft.remove = reader.names(&entry),
            "scripts" => draft.scripts = reader.names(&entry),
            "group" => {
                draft.group = reader
                    .text(&entry)
                    .and_then(|(text, at)| reader.report.name(at, text))
                    .map(Group::of);
            }
            "type_name" => {
                let node = reader.text(&entry).and_then(|_| reader.node(&entry, Some(id), 0));
                type_name = node.map(|node| ComponentDraft {
                    name: TYPE_NAME.into(),
                    place: entry.place,
                    node,
                });
            }
            "components" => draft.components = components(reader, &entry, Some(id)),
            "remove_scripts" => draft.remove_scripts = reader.names(&entry),
            "remove_children" => draft.remove_children = reader.names(&entry),
            "children" => draft.children = children(reader, &entry, id),
            _ => reader.unknown_key(&entry, &[own_keys, SHARED_KEYS].concat()),
        }
    }
    if let Some(type_name) = type_name {
        match draft.components.iter().find(|written| written.name == TYPE_NAME) {
            Some(first) => reader
                .report
                .duplicate(type_name.place, "component", TYPE_NAME, first.place),
            None => draft.components.push(type_name),
        }
    }
    (draft, named)
}

/// The name of a child or a spawn.
fn step_name(reader: &mut Reader<'_, '_>, text: &str, place: Place) -> Option<Name> {
    checked_step(text).map_err(|error| reader.report.add(place, error)).ok()
}

fn children(reader: &mut Reader<'_, '_>, table: &KeyValue<'_>, id: DescriptorId) -> Vec<ChildDraft> {
    let mut children = Vec::new();
    for entry in reader.table(table.item, table.key) {
        if usize::from(reader.level) == MAX_TREE_DEPTH {
            let reason = Extent::too_deep();
            reader
                .report
                .add(entry.place, format_args!("descriptor `{id}`: {reason}"));
            break;
        }
        reader.level += 1;
        let (body, descriptor) = descriptor(reader, &entry, id);
        reader.level -= 1;
        if let Some(name) = step_name(reader, entry.key, entry.place) {
            children.push(ChildDraft { name, descriptor, body });
        }
    }
    children
}

fn spawn(reader: &mut Reader<'_, '_>, item: Item<'_>) -> Option<SpawnDraft> {
    let mut descriptor = None;
    let mut name = None;
    let (mut count, mut formula) = (1, None);
    let mut count_place = reader.place(item);
    let mut written = Vec::new();
    let entries = reader.table(item, "spawn");
    if item.get_ref().is_table()
        && entries
            .iter()
            .all(|entry| ["count", "components", "name"].contains(&entry.key))
    {
        reader.report.add(
            reader.place(item),
            "a spawn needs a descriptor, as in `descriptor = \"Ghost\"`",
        );
    }
    for entry in entries {
        match entry.key {
            "descriptor" => descriptor = reader.reference(&entry),
            "name" => {
                let text = reader.text(&entry);
                name = text.and_then(|(text, place)| Some((step_name(reader, text, place)?, place)));
            }
            "count" => {
                count_place = reader.place(entry.item);
                if entry.item.get_ref().is_str() {
                    (count, formula) = (0, experiment::formula(reader, &entry));
                } else {
                    count = spawn_count(reader, &entry).unwrap_or(1);
                }
            }
            "components" => written = components(reader, &entry, None),
            _ => reader.unknown_key(&entry, &["descriptor", "count", "components", "name"]),
        }
    }
    if name.is_some() && count != 1 {
        let message = "a spawn with a `name` makes one entity: leave out `count` or `name`";
        reader.report.add(count_place, message);
    }
    Some(SpawnDraft {
        descriptor: descriptor?,
        count,
        formula,
        count_place,
        name,
        components: written,
    })
}

fn spawn_count(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) -> Option<u64> {
    reader.expect(
        entry.item,
        entry.key,
        "an integer, or an expression in quotes",
        entry.item.get_ref().as_integer(),
    )?;
    match u64::try_from(reader.value(entry.item, 0)?.as_int()?) {
        Ok(count) if count <= limits::SPAWNS => Some(count),
        _ => {
            let place = reader.place(entry.item);
            reader
                .report
                .add(place, format_args!("`count` goes from 0 to {}", limits::SPAWNS));
            None
        }
    }
}
