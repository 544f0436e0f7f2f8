//! The components that a project can name, and how written values become one of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::declare::ComponentDraft;
use super::node::Node;
use super::report::{Place, Quoted, Report};
use super::{hash, limits};
use crate::plan::DynamicValue;
use crate::registry::Record;
use crate::registry::Schema;
use crate::registry::descriptor_mentions;
use crate::registry::listed::{self, ComponentType, Listed};
use crate::storage::{ComponentInfo, Role};
use crate::{DescriptorId, Value, ValueError, World};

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
}

impl Merged {
    /// A component of a descriptor that is defined in code.
    pub fn from_code(part: &DynamicValue, owner: DescriptorId) -> Self {
        let value = value_of(part).unwrap_or_default();
        let built = Built {
            part: Ok(part.clone()),
            hash: hash::value(&value),
            weight: limits::weight(&value),
            mentions: Vec::new(),
        };
        Self {
            info: part.info.clone(),
            node: Node::from_code(value, owner),
            built: built.into(),
        }
    }

    /// Its value with defaults filled in; or as written, if an abstract descriptor leaves it incomplete.
    pub fn value(&self) -> Value {
        let part = self.built.get().and_then(|built| built.part.as_ref().ok());
        part.and_then(value_of).unwrap_or_else(|| self.node.to_value())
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
        let refusal = if info
            .rules
            .as_ref()
            .is_some_and(|rules| rules.refusal_in_descriptors().is_some())
        {
            Some("names an entity, which a file cannot know: set it from a script or from code")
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
                if let Err(error) = field.accept(node.to_value()) {
                    report.add(places.value, format_args!("component {}: {error}", Quoted(&name)));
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

    fn part(&self, info: &Arc<ComponentInfo>, mut value: Value) -> Result<DynamicValue, ValueError> {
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
        })
    }

    /// Makes the component, and reports each value that does not fit, at `fallback` if no file wrote it.
    /// A missing field is left to the caller: an abstract descriptor may lack some.
    pub fn build(&self, merged: &Merged, fallback: Place, report: &mut Report<'_>) -> Built {
        let (part, mentions) = descriptor_mentions::during(|| self.part(&merged.info, merged.node.to_value()));
        if let Err(error) = &part {
            self.report_misfits(merged, error.clone(), fallback, report);
        }
        let value = part
            .as_ref()
            .ok()
            .and_then(value_of)
            .unwrap_or_else(|| merged.node.to_value());
        Built {
            part,
            hash: hash::value(&value),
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
            match self.part(&merged.info, rest.to_value()) {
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
