//! The components that a project can name, and how written values become one of them.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::declare::ComponentDraft;
use super::node::Node;
use super::references::{self, Written};
use super::report::{Place, Quoted, Report};
use super::{hash, limits};
use crate::base::placeholder;
use crate::plan::DynamicValue;
use crate::registry::FieldType;
use crate::registry::Record;
use crate::registry::Schema;
use crate::registry::descriptor_mentions;
use crate::registry::listed::{self, ComponentType, Listed};
use crate::storage::{ComponentInfo, Role};
use crate::{DescriptorId, Parent, Value, ValueError, World};

/// One component of a descriptor. Descriptors that inherit it unchanged share it.
pub struct Merged {
    pub info: Arc<ComponentInfo>,
    /// The values as they were written. Defaults fill in when it is built. A local component has none.
    pub node: Node,
    pub built: OnceLock<Built>,
}

pub struct Built {
    /// The component, or why the values make none.
    pub part: Result<DynamicValue, ValueError>,
    pub hash: u128,
    pub weight: u64,
    /// The descriptors that its fields name.
    pub mentions: Vec<DescriptorId>,
    pub references: Vec<Written>,
}

impl Merged {
    /// A component of a descriptor that is defined in code.
    pub fn from_code(part: &DynamicValue, owner: DescriptorId) -> Self {
        let value = value_of(part).unwrap_or_default();
        let unplaced = |reference| Written { reference, place: None };
        let built = Built {
            part: Ok(part.clone()),
            hash: hash::component(&value, part.references()),
            weight: limits::weight(&value),
            mentions: Vec::new(),
            references: part.references().iter().cloned().map(unplaced).collect(),
        };
        let mut node = Node::from_code(value, owner);
        if part.references.is_some() {
            references::spell_out_node(&mut node, part);
        }
        Self {
            info: part.info.clone(),
            node,
            built: built.into(),
        }
    }

    /// Its value with defaults filled in; or as written, if an abstract descriptor leaves it incomplete.
    pub fn value(&self) -> Value {
        let part = self.built.get().and_then(|built| built.part.as_ref().ok());
        let Some((part, mut value)) = part.and_then(|part| Some((part, value_of(part)?))) else {
            return self.node.to_value();
        };
        references::spell_out(&mut value, part);
        value
    }
}

fn value_of(part: &DynamicValue) -> Option<Value> {
    match part.record() {
        Some(record) => Some(record.to_value()),
        None => part.read(),
    }
}

pub struct Catalog<'w> {
    world: &'w World,
    pub schemas: BTreeMap<&'static str, Schema>,
    /// The world's Rust components. Those of content that is loaded already are left out, since it is being replaced.
    rust: BTreeMap<&'static str, &'w Arc<ComponentInfo>>,
    pub spawn_names: BTreeSet<&'static str>,
}

impl<'w> Catalog<'w> {
    pub fn new(world: &'w World, declared: BTreeMap<&'static str, (Schema, Place)>, report: &mut Report<'_>) -> Self {
        let infos = world.store().column_ids().map(|column| world.store().info(column));
        let rust = infos.filter(|info| info.role == Role::Component && !Record::fills(info));
        for (schema, place) in declared.values() {
            if let Err(error) = world.store().check_name(&schema.info) {
                report.add(*place, error);
            }
        }
        Self {
            world,
            schemas: declared.into_iter().map(|(name, (schema, _))| (name, schema)).collect(),
            rust: rust.map(|info| (info.name.as_str(), info)).collect(),
            spawn_names: BTreeSet::new(),
        }
    }

    /// The component of a name: a declared one, a registered one, or a derived one. Reports if there is none.
    pub fn info(&self, name: &str, place: Place, report: &mut Report<'_>) -> Option<Arc<ComponentInfo>> {
        let info = self
            .schemas
            .get(name)
            .map(|schema| &schema.info)
            .or_else(|| self.rust.get(name).copied());
        if info.is_some() {
            return info.cloned();
        }
        let listed = listed::unregistered_component(self.world.store(), name);
        let info = listed.map_err(|error| report.add(place, error)).ok()?;
        if info.is_none() {
            // The order decides how far the search for a suggestion gets.
            let listed: BTreeSet<_> = Listed::<ComponentType>::names().collect();
            let advice = "declare it in a `[component]` table, or register its Rust type";
            report.unknown(
                place,
                "component",
                name,
                self.schemas.keys().chain(self.rust.keys()).chain(&listed).copied(),
                advice,
            );
        }
        info
    }

    /// Checks what can be checked before merging, and leaves out the fields that are wrong.
    pub fn admit(&self, written: ComponentDraft, report: &mut Report<'_>) -> Option<Merged> {
        let ComponentDraft { name, place, mut node } = written;
        let info = self.info(&name, place, report)?;
        let is_reference_in_spawn = || node.owner.is_none() && references::may_hold_one(&node.to_value());
        let refusal = if info.element.id() == TypeId::of::<Parent>() && !is_reference_in_spawn() {
            Some("names an entity: use `children`, or in a `[[spawn]]` give it a reference such as `\"@boss\"`")
        } else if !info.is_state() {
            Some("is local, so it has no fields that a file could set: put it in a typed base")
        } else if Record::fills(&info) && node.table().is_none() {
            Some("takes a table of fields, as in `{ field = 1 }` or `{}`")
        } else {
            None
        };
        if let Some(refusal) = refusal {
            report.add(place, format_args!("component {} {refusal}", Quoted(&name)));
            return None;
        }
        if let Some(schema) = self.schemas.get(&*name)
            && let Some(fields) = node.table_mut()
        {
            fields.retain(|key, node| {
                let places = node.places.expect("a file wrote it");
                let Some((_, field)) = schema.field(key) else {
                    let advice = format_args!("component {} declares no such field", Quoted(&name));
                    report.unknown(
                        places.key,
                        "field",
                        key,
                        schema.fields.iter().map(|field| field.name),
                        advice,
                    );
                    return false;
                };
                if let (Err(error), _) = placeholder::reading(|| field.accept(node.to_value())) {
                    let mut message = format!("component {}: {error}", Quoted(&name));
                    if field.kind == FieldType::Entity {
                        message += &format!("; write {}", placeholder::AS_REFERENCE);
                    }
                    report.add(places.value, message);
                    return false;
                }
                true
            });
        }
        Some(Merged {
            info,
            node,
            built: OnceLock::new(),
        })
    }

    /// The component that `node` writes, with its references. A value that fits as it stands holds none.
    fn part(&self, info: &Arc<ComponentInfo>, node: &Node) -> Result<(DynamicValue, Vec<Written>), ValueError> {
        if let Ok(plain) = self.decode(info, node.to_value()) {
            return Ok((plain, Vec::new()));
        }
        let (part, texts) = placeholder::reading(|| self.decode(info, node.to_value()));
        let mut value = value_of(&part?).ok_or_else(|| ValueError::new("it holds a reference, and cannot be saved"))?;
        let written = references::identify(&mut value, node, &texts, &self.spawn_names);
        let mut part = self.decode(info, value)?;
        part.references = Some(written.iter().map(|written| written.reference.clone()).collect());
        Ok((part, written))
    }

    fn decode(&self, info: &Arc<ComponentInfo>, mut value: Value) -> Result<DynamicValue, ValueError> {
        let value = match self.schemas.get(info.name.as_str()) {
            Some(schema) => schema.conform(value)?.into_prototype(),
            None if Record::fills(info) => return Err(ValueError::new("it is no longer declared")),
            None => {
                let codec = info.codec.as_ref().expect("local components are never merged");
                if let Some(defaults) = codec.defaults() {
                    defaults.fill(&mut value);
                }
                codec.prototype(&value)?
            }
        };
        Ok(DynamicValue {
            info: info.clone(),
            value: value.into(),
            references: None,
        })
    }

    /// Makes the component, and reports each value that does not fit, at `fallback` if no file wrote it.
    /// A missing field is left to the caller: an abstract descriptor may lack some.
    pub fn build(&self, merged: &Merged, fallback: Place, report: &mut Report<'_>) -> Built {
        let (part, mentions) = descriptor_mentions::during(|| self.part(&merged.info, &merged.node));
        let (part, references) = match part {
            Ok((part, references)) => (Ok(part), references),
            Err(error) => (Err(error), Vec::new()),
        };
        if part.as_ref().is_ok_and(DynamicValue::links_without_reference) {
            let at = merged.node.places.map_or(fallback, |places| places.key);
            let advice = "give it a reference, such as `\"@\"`";
            report.add(
                at,
                format_args!("component `{}` links to nothing: {advice}", merged.info.name),
            );
        }
        if let Err(error) = &part {
            self.report_misfits(merged, error.clone(), fallback, report);
        }
        let value = part
            .as_ref()
            .ok()
            .and_then(value_of)
            .unwrap_or_else(|| merged.node.to_value());
        Built {
            hash: hash::component(&value, part.as_ref().map_or(&[], DynamicValue::references)),
            part,
            references,
            weight: limits::weight(&value),
            mentions,
        }
    }

    /// A conversion stops at its first error, so the next is found by leaving the culprit out.
    fn report_misfits(&self, merged: &Merged, mut error: ValueError, fallback: Place, report: &mut Report<'_>) {
        let mut rest = merged.node.clone();
        for _ in 0..limits::MISFITS {
            if error.is_missing_field() {
                return;
            }
            let culprit = Culprit::find(&rest, &error);
            report.add(
                culprit.place.unwrap_or(fallback),
                format_args!("component `{}`: {error}", merged.info.name),
            );
            if rest.remove(&culprit.path).is_none() {
                return;
            }
            match self.part(&merged.info, &rest) {
                Ok(_) => return,
                Err(next) => error = next,
            }
        }
    }
}

/// The written value that an error is about.
struct Culprit {
    path: Vec<String>,
    place: Option<Place>,
}

impl Culprit {
    fn find(root: &Node, error: &ValueError) -> Self {
        let mut path = Vec::new();
        let mut node = root;
        for step in error.path() {
            let Some(inner) = node.table().and_then(|table| table.get(step)) else {
                break;
            };
            path.push(step.clone());
            node = inner;
        }
        // The path of an unknown field ends at its struct, and only the message names it.
        let message = error.to_string();
        for (key, field) in node.table().into_iter().flatten() {
            if message.contains(&format!("unknown field `{key}`")) {
                path.push(key.clone());
                return Self {
                    path,
                    place: field.places.map(|places| places.key),
                };
            }
        }
        Self {
            path,
            place: node.places.map(|places| places.value),
        }
    }
}
