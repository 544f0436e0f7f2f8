//! The merge rule: bases from left to right, then `remove`, then a descriptor's own values, and
//! defaults last. Each descriptor is resolved once, from its bases' results.

mod children;
mod cycles;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use self::children::{Child, Children};
use self::cycles::{Graph, acyclic_links};
use super::assemble::Expressions;
use super::catalog::{Catalog, Merged};
use super::declare::{ComponentDraft, DescriptorDraft, SpawnDraft};
use super::limits::{self, UNIT};
use super::order::bases_first;
use super::populate::Spawn;
use super::references::{self, Written};
use super::report::{Place, Report};
use super::syntax::Reference;
use super::{hash, mentions};
use crate::base::name::Name;
use crate::base::placeholder;
use crate::content::ScriptFile;
use crate::content::reload::check_descriptor_name;
use crate::descriptor::tree::SpawnEntry;
use crate::descriptor::variants::without_replaced_variants;
use crate::features::scripts::ScriptTypes;
use crate::plan::{DynamicDescriptor, DynamicValue, Extent};
use crate::registry::Record;
use crate::{DescriptorId, Group, Overridden, Value, World};

/// What one inherited name counts towards the limit on resolved bytes.
const NAME_WEIGHT: u64 = 8;

pub type Components = BTreeMap<&'static str, Arc<Merged>>;

#[derive(Default)]
pub struct Resolved {
    /// Where a file defines it.
    pub place: Option<Place>,
    pub components: Components,
    /// Itself and all that it extends, sorted.
    pub ancestors: Vec<DescriptorId>,
    pub group: Option<Group>,
    pub scripts: Vec<Name>,
    pub is_abstract: bool,
    pub children: Children,
    pub hash_as_child: OnceLock<u128>,
    prepared: OnceLock<Arc<DynamicDescriptor>>,
    extent: Extent,
    /// Whether a reference in its tree is the target of an acyclic link.
    has_acyclic_links: bool,
    /// What its descendants count towards the limit on spawned bytes.
    descendants_weight: u64,
    /// The references in its tree that start above it, as seen from its parent.
    leading_out: Vec<Written>,
    /// The length of its longest chain of `extends`, itself included.
    depth: usize,
    /// Whether something is missing from it because of a mistake that has been reported already.
    is_incomplete: bool,
}

/// What to do about a component that lacks a field with no default.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MissingFields {
    Report,
    Allow,
}

impl Resolved {
    /// An abstract descriptor leaves fields to its heirs, and after a mistake a missing field is no news.
    fn missing_fields(&self) -> MissingFields {
        if self.is_abstract || self.is_incomplete {
            MissingFields::Allow
        } else {
            MissingFields::Report
        }
    }

    /// `known` holds those converted so far, since trees share their branches.
    fn from_code(
        id: DescriptorId,
        descriptor: &Arc<DynamicDescriptor>,
        known: &mut BTreeMap<*const DynamicDescriptor, Arc<Self>>,
    ) -> Arc<Self> {
        if let Some(resolved) = known.get(&Arc::as_ptr(descriptor)) {
            return resolved.clone();
        }
        let child = |(&name, child)| {
            let resolved = Self::from_code(id, child, known);
            (name, Child { place: None, resolved })
        };
        let component = |part: &DynamicValue| (part.info.name.as_str(), Arc::new(Merged::from_code(part, id)));
        let mut resolved = Self {
            children: descriptor.children.iter().map(child).collect(),
            components: descriptor.values.iter().map(component).collect(),
            ancestors: descriptor.ancestors.clone(),
            group: descriptor.group,
            scripts: descriptor.scripts.clone(),
            ..Self::default()
        };
        resolved.measure();
        resolved.keep_references_leading_out();
        known
            .entry(Arc::as_ptr(descriptor))
            .or_insert(Arc::new(resolved))
            .clone()
    }

    pub fn prepare(&self) -> Arc<DynamicDescriptor> {
        self.prepared.get_or_init(|| Arc::new(self.to_descriptor())).clone()
    }

    fn to_descriptor(&self) -> DynamicDescriptor {
        let children = self.children.iter();
        DynamicDescriptor {
            children: children
                .map(|(&name, child)| (name, child.resolved.prepare()))
                .collect(),
            extent: self.extent,
            values: built_values(&self.components).collect(),
            ancestors: self.ancestors.clone(),
            group: self.group,
            scripts: self.scripts.clone(),
            is_abstract: self.is_abstract,
        }
    }
}

fn built_values(components: &Components) -> impl Iterator<Item = DynamicValue> {
    components
        .values()
        .filter_map(|merged| merged.built.get()?.part.as_ref().ok().cloned())
}

fn weight(merged: &Merged) -> u64 {
    merged.built.get().map_or(0, |built| built.weight)
}

/// Merges one component over those gathered so far. Returns what that counts towards the limit on resolved bytes.
fn merge_component(components: &mut Components, over: &Arc<Merged>) -> u64 {
    let mut under = match components.entry(over.info.name.as_str()) {
        Entry::Occupied(under) if !Arc::ptr_eq(under.get(), over) => under,
        entry => {
            entry.or_insert_with(|| over.clone());
            return UNIT;
        }
    };
    match over.node.table() {
        // `{}` sets nothing, also where the component is a plain number or a variant.
        Some(fields) if fields.is_empty() => UNIT,
        Some(_) if under.get().node.table().is_some() => {
            let mut node = under.get().node.clone();
            if !Record::fills(&over.info)
                && let Some(kept) = surviving_values(over, &node.to_value())
            {
                node.keep_only(&kept);
            }
            node.merge(&over.node);
            under.insert(Arc::new(Merged {
                info: over.info.clone(),
                node,
                built: OnceLock::new(),
            }));
            UNIT + weight(over)
        }
        _ => {
            under.insert(over.clone());
            UNIT
        }
    }
}

/// What is left of `under` once the variants that `over` replaces are gone. `None` if that is all of it.
fn surviving_values(over: &Merged, under: &Value) -> Option<Value> {
    let written = over.node.to_value();
    let prune = || without_replaced_variants(&over.info, under, &written);
    if references::may_hold_one(under) || references::may_hold_one(&written) {
        placeholder::reading(prune).0
    } else {
        prune()
    }
}

pub struct Resolver<'a, 'p> {
    world: &'a World,
    catalog: &'a Catalog<'a>,
    /// `None` for a file that does not compile.
    scripts: &'a BTreeMap<&'static str, Option<ScriptFile>>,
    report: &'a mut Report<'p>,
    /// Every descriptor that can be named; `None` until it is resolved, and if it passes a limit.
    pub descriptors: BTreeMap<&'static str, Option<Arc<Resolved>>>,
    /// The descriptors that components name, each where it is written.
    pub mentions: BTreeSet<(Place, DescriptorId)>,
    /// The descriptor of each spawn that has a name, unless a mistake hides it.
    named_spawns: BTreeMap<&'static str, Option<Arc<Resolved>>>,
    resolved_bytes: u64,
    spawned: u64,
    spawned_bytes: u64,
}

impl<'a, 'p> Resolver<'a, 'p> {
    pub fn new(
        world: &'a World,
        catalog: &'a Catalog<'a>,
        scripts: &'a BTreeMap<&'static str, Option<ScriptFile>>,
        report: &'a mut Report<'p>,
    ) -> Self {
        let mut known = BTreeMap::new();
        let in_code = world.descriptor_table().in_code().map(|(name, descriptor)| {
            (
                name,
                Some(Resolved::from_code(DescriptorId::named(name), descriptor, &mut known)),
            )
        });
        let descriptors = in_code.collect();
        Self {
            world,
            catalog,
            scripts,
            report,
            descriptors,
            mentions: BTreeSet::new(),
            named_spawns: BTreeMap::new(),
            resolved_bytes: 0,
            spawned: 0,
            spawned_bytes: 0,
        }
    }

    pub fn resolve_all(&mut self, mut drafts: BTreeMap<&'static str, DescriptorDraft>) {
        for (&name, draft) in &drafts {
            if let Err(error) = check_descriptor_name(self.world.store(), draft.id) {
                self.report.add(draft.place, error);
            }
            self.descriptors.insert(name, None);
        }
        for name in bases_first(&drafts, self.report) {
            let resolved = self.resolve(drafts.remove(name).expect("each is listed once"));
            self.descriptors.insert(name, resolved.map(Arc::new));
        }
    }

    /// Counts work against the limit, and gives `None` once there is no point in going on.
    fn charge(&mut self, bytes: u64, place: Place) -> Option<()> {
        let was_within = self.resolved_bytes <= limits::RESOLVED_BYTES;
        self.resolved_bytes += bytes;
        let is_within = self.resolved_bytes <= limits::RESOLVED_BYTES;
        if was_within && !is_within {
            let limit = limits::RESOLVED_BYTES >> 20;
            let advice = "keep large values in components that few descriptors change";
            self.report.add(
                place,
                format_args!("with all that they inherit, descriptors pass {limit} MiB: {advice}"),
            );
        }
        (is_within && !self.report.is_full()).then_some(())
    }

    fn base(&mut self, name: &str, place: Place) -> Option<Arc<Resolved>> {
        let found = self.descriptors.get(name);
        if found.is_none() {
            let advice = "define it in a `[descriptor]` table, or register it with `World::register_descriptor`";
            self.report
                .unknown(place, "descriptor", name, self.descriptors.keys().copied(), advice);
        }
        found?.clone()
    }

    pub fn script(&mut self, name: &str, place: Place) -> Option<Name> {
        let registered = self.world.extension::<ScriptTypes>().registered();
        if self.scripts.contains_key(name) || self.world.extension::<ScriptTypes>().is_registered(name) {
            return Some(Name::new(name));
        }
        let advice = "add a script file of that name, or register it with `World::register_script`";
        self.report.unknown(
            place,
            "script",
            name,
            self.scripts.keys().copied().chain(registered),
            advice,
        );
        None
    }

    fn resolve(&mut self, draft: DescriptorDraft) -> Option<Resolved> {
        let place = draft.place;
        let mut new = Resolved {
            place: Some(place),
            is_abstract: draft.is_abstract,
            ..Resolved::default()
        };
        for base in &draft.extends {
            let Some(base) = self.base(&base.name, base.place) else {
                new.is_incomplete = true;
                continue;
            };
            let mut work = 0;
            for merged in base.components.values() {
                work += merge_component(&mut new.components, merged);
            }
            work += UNIT * base.children.len() as u64;
            self.charge(
                work + NAME_WEIGHT * (base.ancestors.len() + base.scripts.len()) as u64,
                place,
            )?;
            new.ancestors.extend(&base.ancestors);
            new.scripts.extend(&base.scripts);
            new.children.extend(base.children.clone());
            new.group = base.group.or(new.group);
            new.depth = new.depth.max(base.depth);
            new.is_incomplete |= base.is_incomplete;
        }
        new.ancestors.push(draft.id);
        new.ancestors.sort();
        new.ancestors.dedup();
        new.depth += 1;
        let name = draft.id.name();
        let new = self.complete(new, draft)?;
        if new.has_acyclic_links && !new.is_abstract {
            let mut graph = self.new_graph();
            self.add_to_graph(&mut graph, None, &new.components, &new, place)?;
            self.report_cycle(&graph, &format!("in descriptor `{name}`"), place);
        }
        Some(new)
    }

    /// Applies the table of a descriptor or a child to what that inherits.
    fn complete(&mut self, mut new: Resolved, draft: DescriptorDraft) -> Option<Resolved> {
        let (name, place) = (draft.id.name(), draft.place);
        let removed = draft.remove_scripts.iter();
        let removed: BTreeSet<_> = removed
            .filter_map(|script| self.script(&script.name, script.place))
            .collect();
        new.scripts.retain(|script| !removed.contains(script));
        for component in &draft.remove {
            self.catalog.info(&component.name, component.place, self.report);
            new.components.remove(&*component.name);
        }
        new.group = draft.group.or(new.group);
        for script in &draft.scripts {
            if let Some(script) = self.script(&script.name, script.place) {
                new.scripts.push(script);
            }
        }
        let mut seen = BTreeSet::new();
        new.scripts.retain(|&script| seen.insert(script));
        let limited = [
            (new.depth, limits::DEPTH, "descriptors in one chain of `extends`"),
            (new.ancestors.len().saturating_sub(1), limits::ANCESTORS, "ancestors"),
            (new.scripts.len(), limits::SCRIPTS, "scripts"),
        ];
        for (count, limit, what) in limited {
            if count > limit {
                self.report
                    .add(place, format_args!("descriptor `{name}` has more than {limit} {what}"));
                return None;
            }
        }
        new.is_incomplete |= !self.write(&mut new.components, draft.components);
        self.build(&new.components, place, new.missing_fields())?;
        self.write_children(&mut new, &draft.remove_children, draft.children)?;
        new.measure();
        if let Some(reason) = new.extent.refusal() {
            self.report.add(place, format_args!("descriptor `{name}`: {reason}"));
            return None;
        }
        self.check_references(&mut new, name, place)?;
        Some(new)
    }

    /// Merges written values over inherited ones. Returns false if a component had to be left out.
    fn write(&mut self, components: &mut Components, written: Vec<ComponentDraft>) -> bool {
        let mut took_all = true;
        for component in written {
            if let Some(merged) = self.catalog.admit(component, self.report) {
                merge_component(components, &Arc::new(merged));
            } else {
                took_all = false;
            }
        }
        took_all
    }

    /// Builds the components that no other descriptor has built yet.
    fn build(&mut self, components: &Components, place: Place, missing_fields: MissingFields) -> Option<()> {
        for (name, merged) in components {
            if merged.built.get().is_none() {
                let built = merged
                    .built
                    .get_or_init(|| self.catalog.build(merged, place, self.report));
                mentions::locate(&merged.node, &built.mentions, &mut self.mentions);
                self.charge(built.weight, place)?;
            }
            let error = merged.built.get().and_then(|built| built.part.as_ref().err());
            if let Some(error) = error
                && error.is_missing_field()
                && missing_fields == MissingFields::Report
            {
                let at = merged.node.places.map_or(place, |places| places.key);
                let advice = "give it a value, or implement `Default` for the type";
                self.report
                    .add(at, format_args!("component `{name}`: {error}: {advice}"));
            }
        }
        Some(())
    }

    /// The descriptor that a spawn or a child names. After a mistake, it is an empty one.
    fn spawnable(&mut self, &Reference { ref name, place }: &Reference) -> Arc<Resolved> {
        let base = self.base(name, place).unwrap_or_else(|| {
            Arc::new(Resolved {
                is_incomplete: true,
                ..Resolved::default()
            })
        });
        if base.is_abstract {
            self.report.add(
                place,
                format_args!("`{name}` is abstract, so it can be extended but not spawned"),
            );
        }
        base
    }

    pub fn spawns(&mut self, drafts: Vec<SpawnDraft>, expressions: &mut Expressions<'_>) -> Vec<Spawn> {
        let mut places = BTreeMap::new();
        for draft in &drafts {
            let Some((name, place)) = draft.name else { continue };
            let first = *places.entry(name).or_insert(place);
            if first != place {
                self.report.duplicate(place, "spawn", name.as_str(), first);
            }
            let descriptor = self.descriptors.get(&*draft.descriptor.name).cloned().flatten();
            self.named_spawns.entry(name.as_str()).or_insert(descriptor);
        }
        let (mut graph, first) = (self.new_graph(), drafts.first().map(|draft| draft.descriptor.place));
        let entries = drafts
            .into_iter()
            .filter_map(|draft| self.spawn(draft, &mut graph, expressions))
            .collect();
        if let Some(first) = first {
            self.report_cycle(&graph, "among the spawns", first);
        }
        entries
    }

    fn spawn(&mut self, draft: SpawnDraft, graph: &mut Graph, expressions: &mut Expressions<'_>) -> Option<Spawn> {
        let formula = draft.formula.as_ref();
        let expression = formula.and_then(|formula| expressions.compile("`count`".into(), formula, self.report));
        let base = self.spawnable(&draft.descriptor);
        let Reference { name, place } = draft.descriptor;
        let SpawnDraft { count, count_place, .. } = draft;
        let inherited = draft
            .components
            .iter()
            .filter_map(|written| base.components.get_key_value(&*written.name));
        let mut own: Components = inherited.map(|(&name, merged)| (name, merged.clone())).collect();
        let took_all = self.write(&mut own, draft.components);
        let missing_fields = if took_all {
            base.missing_fields()
        } else {
            MissingFields::Allow
        };
        self.build(&own, place, missing_fields)?;
        self.check_spawn_references(&base, &own, place);
        if acyclic_links(&own).next().is_some() || draft.name.is_some() && base.has_acyclic_links {
            let mut components = base.components.clone();
            components.extend(own.clone());
            self.add_to_graph(graph, draft.name.map(|(name, _)| name), &components, &base, place)?;
        }

        let unchanged = base.components.iter().filter(|(name, _)| !own.contains_key(*name));
        let values: u64 = unchanged.chain(&own).map(|(_, merged)| weight(merged)).sum();
        self.charge(
            NAME_WEIGHT * (base.components.len() + base.ancestors.len()) as u64,
            place,
        )?;
        let bytes_each = values + UNIT * base.scripts.len() as u64 + base.descendants_weight;
        self.count_spawns(
            count * base.extent.entities() as u64,
            count.saturating_mul(bytes_each),
            count_place,
        );
        if base.is_incomplete {
            return None;
        }
        let descriptor = Overridden {
            base: DescriptorId::named(&name),
            values: built_values(&own).collect(),
        };
        let entry = SpawnEntry {
            descriptor,
            count,
            name: draft.name.map(|(name, _)| name),
        };
        Some(Spawn {
            hash: hash::spawn(&entry, formula, &own),
            entry,
            count: expression,
            entities_each: base.extent.entities() as u64,
            bytes_each,
        })
    }

    /// Counts entities against the limits on spawns.
    fn count_spawns(&mut self, count: u64, bytes: u64, place: Place) {
        let spawned = self.spawned + count;
        let spawned_bytes = self.spawned_bytes.saturating_add(bytes);
        if let Some(reason) = limits::refuse_spawns(spawned, spawned_bytes) {
            self.report.add(place, reason);
        } else {
            self.spawned = spawned;
            self.spawned_bytes = spawned_bytes;
        }
    }
}
