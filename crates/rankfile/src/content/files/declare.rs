//! What the TOML files declare, before any name is looked up.

use std::collections::BTreeMap;

use super::limits;
use super::node::Node;
use super::report::{Place, Quoted, Report};
use super::syntax::{self, Entry, Item, Reader};
use crate::content::schema::{Field, FieldType, Schema};
use crate::value::MAX_NAME_LEN;
use crate::{DescriptorId, Group};

/// The component that the key `type_name` sets.
const TYPE_NAME: &str = "TypeName";

/// A `[descriptor.Name]` table.
pub struct Draft {
    pub id: DescriptorId,
    pub place: Place,
    pub is_abstract: bool,
    pub extends: Vec<(String, Place)>,
    pub remove: Vec<(String, Place)>,
    pub scripts: Vec<(String, Place)>,
    pub group: Option<Group>,
    pub components: Vec<Written>,
}

/// One component's values, as a descriptor or a spawn gives them.
pub struct Written {
    pub name: String,
    pub place: Place,
    pub node: Node,
}

/// A `[[spawn]]` table.
pub struct SpawnDraft {
    pub descriptor: (String, Place),
    pub count: (u64, Place),
    pub components: Vec<Written>,
}

#[derive(Default)]
pub struct Declarations {
    pub schemas: BTreeMap<&'static str, (Schema, Place)>,
    pub descriptors: BTreeMap<&'static str, Draft>,
    pub spawns: Vec<SpawnDraft>,
}

impl Declarations {
    pub fn add_file(&mut self, report: &mut Report<'_>, file: usize) {
        syntax::parse(report, file, |reader, top| match top.key {
            "component" => reader
                .table(top.item, top.key)
                .iter()
                .for_each(|entry| self.add_schema(reader, entry)),
            "descriptor" => reader
                .table(top.item, top.key)
                .iter()
                .for_each(|entry| self.add_draft(reader, entry)),
            "spawn" => {
                let expected = "a list of tables, each headed `[[spawn]]`";
                let items = reader.expect(top.item, top.key, expected, top.item.get_ref().as_array());
                let items = items.into_iter().flat_map(|items| items.iter());
                self.spawns.extend(items.filter_map(|item| spawn(reader, item)));
            }
            _ => reader.unknown_key(&top, &["component", "descriptor", "spawn"]),
        });
    }

    fn add_schema(&mut self, reader: &mut Reader<'_, '_>, entry: &Entry<'_>) {
        let fields = reader
            .table(entry.item, entry.key)
            .iter()
            .filter_map(|entry| field(reader, entry))
            .collect();
        let Some(name) = reader.report.name(entry.place, entry.key) else {
            return;
        };
        match self.schemas.get(name.as_str()) {
            Some(&(_, first)) => reader.report.duplicate(entry.place, "component", entry.key, first),
            None => {
                _ = self
                    .schemas
                    .insert(name.as_str(), (Schema::new(name, fields), entry.place))
            }
        }
    }

    fn add_draft(&mut self, reader: &mut Reader<'_, '_>, entry: &Entry<'_>) {
        let Some(name) = reader.report.name(entry.place, entry.key) else {
            return;
        };
        let draft = descriptor(reader, entry);
        match self.descriptors.get(name.as_str()) {
            Some(first) => reader
                .report
                .duplicate(entry.place, "descriptor", entry.key, first.place),
            None => _ = self.descriptors.insert(name.as_str(), draft),
        }
    }
}

/// A field whose type is in doubt takes anything, so that its uses are not reported as well.
fn field(reader: &mut Reader<'_, '_>, entry: &Entry<'_>) -> Option<Field> {
    if entry.key.contains('.') || entry.key.len() > MAX_NAME_LEN {
        let rule = format_args!("a field's name has no dot and at most {MAX_NAME_LEN} bytes");
        reader.report.add(
            entry.place,
            format_args!("{} is not a valid name: {rule}", Quoted(entry.key)),
        );
        return None;
    }
    let name = reader.report.name(entry.place, entry.key)?.as_str();
    let (mut kind, mut default) = (None, None);
    if entry.item.get_ref().is_table() {
        let parts = reader.table(entry.item, name);
        if parts.iter().all(|part| part.key == "default") {
            let example = "`{ type = \"int\", default = 1 }`";
            reader.report.add(
                entry.place,
                format_args!("field `{name}` needs a type, as in {example}"),
            );
        }
        for part in parts {
            match part.key {
                "type" => kind = field_type(reader, &part),
                "default" => default = reader.value(part.item, 1).map(|value| (value, reader.place(part.item))),
                _ => reader.unknown_key(&part, &["type", "default"]),
            }
        }
    } else {
        kind = field_type(reader, entry);
    }
    let kind = kind.unwrap_or(FieldType::Any);
    let mut field = Field {
        name,
        kind,
        default: kind.zero(),
    };
    if let Some((value, place)) = default {
        field.default = field
            .accept(value)
            .map_err(|error| reader.report.add(place, error))
            .unwrap_or_default();
    }
    Some(field)
}

fn field_type(reader: &mut Reader<'_, '_>, entry: &Entry<'_>) -> Option<FieldType> {
    let text = reader.expect(
        entry.item,
        entry.key,
        "a type, such as `\"int\"`",
        entry.item.get_ref().as_str(),
    )?;
    let kind = FieldType::ALL.into_iter().find(|kind| kind.name() == text);
    if kind.is_none() {
        let names = FieldType::ALL.map(FieldType::name);
        let advice = format_args!("expected one of `{}`", names.join("`, `"));
        reader
            .report
            .unknown(reader.place(entry.item), "type", text, names, advice);
    }
    kind
}

fn components(reader: &mut Reader<'_, '_>, table: &Entry<'_>, owner: Option<DescriptorId>) -> Vec<Written> {
    let entries = reader.table(table.item, table.key).into_iter();
    entries
        .filter_map(|entry| {
            Some(Written {
                name: entry.key.into(),
                place: entry.place,
                node: reader.node(&entry, owner, 0)?,
            })
        })
        .collect()
}

fn descriptor(reader: &mut Reader<'_, '_>, table: &Entry<'_>) -> Draft {
    const KEYS: &[&str] = &[
        "abstract",
        "extends",
        "remove",
        "type_name",
        "group",
        "scripts",
        "components",
    ];
    let id = DescriptorId::named(table.key);
    let mut draft = Draft {
        id,
        place: table.place,
        is_abstract: false,
        extends: Vec::new(),
        remove: Vec::new(),
        scripts: Vec::new(),
        group: None,
        components: Vec::new(),
    };
    let mut type_name = None;
    for entry in reader.table(table.item, table.key) {
        match entry.key {
            "abstract" => {
                let flag = reader.expect(
                    entry.item,
                    entry.key,
                    "`true` or `false`",
                    entry.item.get_ref().as_bool(),
                );
                draft.is_abstract = flag.unwrap_or_default();
            }
            "extends" => draft.extends = reader.names(&entry),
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
                type_name = node.map(|node| Written {
                    name: TYPE_NAME.into(),
                    place: entry.place,
                    node,
                });
            }
            "components" => draft.components = components(reader, &entry, Some(id)),
            _ => reader.unknown_key(&entry, KEYS),
        }
    }
    match (
        type_name,
        draft.components.iter().find(|written| written.name == TYPE_NAME),
    ) {
        (Some(second), Some(first)) => reader
            .report
            .duplicate(second.place, "component", TYPE_NAME, first.place),
        (type_name, _) => draft.components.extend(type_name),
    }
    draft
}

fn spawn(reader: &mut Reader<'_, '_>, item: Item<'_>) -> Option<SpawnDraft> {
    let (mut descriptor, mut count, mut written) = (None, (1, reader.place(item)), Vec::new());
    let entries = reader.table(item, "spawn");
    if item.get_ref().is_table() && entries.iter().all(|entry| ["count", "components"].contains(&entry.key)) {
        reader.report.add(
            reader.place(item),
            "a spawn needs a descriptor, as in `descriptor = \"Ghost\"`",
        );
    }
    for entry in entries {
        match entry.key {
            "descriptor" => descriptor = reader.text(&entry).map(|(name, place)| (name.to_owned(), place)),
            "count" => {
                let place = reader.place(entry.item);
                let integer = reader.expect(entry.item, entry.key, "an integer", entry.item.get_ref().as_integer());
                match integer
                    .and_then(|_| reader.value(entry.item, 0)?.as_int())
                    .map(u64::try_from)
                {
                    Some(Ok(number)) if number <= limits::SPAWNS => count = (number, place),
                    Some(_) => reader
                        .report
                        .add(place, format_args!("`count` goes from 0 to {}", limits::SPAWNS)),
                    None => {}
                }
            }
            "components" => written = components(reader, &entry, None),
            _ => reader.unknown_key(&entry, &["descriptor", "count", "components"]),
        }
    }
    Some(SpawnDraft {
        descriptor: descriptor?,
        count,
        components: written,
    })
}
