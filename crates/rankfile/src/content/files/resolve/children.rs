//! Resolving children, and checking the references among them. Trees share their branches and are never expanded:
//! each knows its extent, and the references that lead out of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::cycles::acyclic_links;
use super::{Components, NAME_WEIGHT, Resolved, Resolver};
use crate::base::name::Name;
use crate::content::files::declare::ChildDraft;
use crate::content::files::limits::UNIT;
use crate::content::files::mentions::is_one_slip_apart;
use crate::content::files::references::Written;
use crate::content::files::report::{Place, Quoted};
use crate::content::files::syntax;
use crate::plan::{Extent, Reference, Start};

#[derive(Clone)]
pub struct Child {
    /// Where a file last spoke of it.
    pub place: Option<Place>,
    pub resolved: Arc<Resolved>,
}

pub type Children = BTreeMap<Name, Child>;

/// The references in components that have been built.
fn written_in(components: &Components) -> impl Iterator<Item = &Written> {
    let built = components.values().filter_map(|merged| merged.built.get());
    built.flat_map(|built| &built.references)
}

impl Resolved {
    /// Works out what follows from its children.
    pub(super) fn measure(&mut self) {
        let children = || self.children.values().map(|child| &child.resolved);
        self.extent = Extent::above(children().map(|child| child.extent));
        self.has_acyclic_links =
            children().any(|child| child.has_acyclic_links) || acyclic_links(&self.components).next().is_some();
        self.descendants_weight = children().fold(0, |sum, child| {
            let values: u64 = child.components.values().map(|merged| super::weight(merged)).sum();
            let own = values + UNIT * (1 + child.scripts.len() as u64);
            (own + child.descendants_weight).saturating_add(sum)
        });
    }

    /// The references in its tree that start at it or above it, as seen from it.
    fn references(&self) -> BTreeSet<Written> {
        let of_children = self.children.values().flat_map(|child| &child.resolved.leading_out);
        written_in(&self.components).chain(of_children).cloned().collect()
    }

    pub(super) fn keep_references_leading_out(&mut self) {
        for mut written in self.references() {
            if let Start::Above(levels @ 1..) = &mut written.reference.start {
                *levels -= 1;
                self.leading_out.push(written);
            }
        }
    }

    /// A copy for a `children` table to change.
    fn for_changing(&self) -> Self {
        Self {
            components: self.components.clone(),
            ancestors: self.ancestors.clone(),
            group: self.group,
            scripts: self.scripts.clone(),
            children: self.children.clone(),
            is_incomplete: self.is_incomplete,
            ..Self::default()
        }
    }
}

impl Resolver<'_, '_> {
    /// Takes away inherited children, and then adds or changes those that are written.
    pub(super) fn write_children(
        &mut self,
        parent: &mut Resolved,
        removed: &[syntax::Reference],
        written: Vec<ChildDraft>,
    ) -> Option<()> {
        for syntax::Reference { name, place } in removed {
            if parent.children.remove(&Name::new(name)).is_none() && !parent.is_incomplete {
                let known = parent.children.keys().map(|name| name.as_str());
                self.report.unknown(*place, "child", name, known, "no base has it");
            }
        }
        for draft in &written {
            self.warn_if_misspelt(draft, &parent.children);
        }
        for draft in written {
            let (name, place) = (draft.name, Some(draft.body.place));
            let inherited = parent.children.get(&name).map(|child| child.resolved.clone());
            let resolved = Arc::new(self.child(inherited, draft)?);
            parent.children.insert(name, Child { place, resolved });
        }
        Some(())
    }

    /// A table that is meant to change an inherited child, and misspells its name, would add a child unnoticed.
    fn warn_if_misspelt(&mut self, draft: &ChildDraft, inherited: &Children) {
        if draft.descriptor.is_some() || inherited.contains_key(&draft.name) {
            return;
        }
        let name = draft.name.as_str();
        let nearest = self.report.nearest(name, inherited.keys().map(|name| name.as_str()));
        if let Some(meant) = nearest.filter(|meant| is_one_slip_apart(name, meant)) {
            let (name, meant) = (Quoted(name), Quoted(meant));
            let message = format_args!("no base has a child {name}, so this adds one; did you mean {meant}?");
            self.report.warn(draft.body.place, message);
        }
    }

    /// A table that names a descriptor starts afresh from that. Any other changes the inherited child.
    fn child(&mut self, inherited: Option<Arc<Resolved>>, draft: ChildDraft) -> Option<Resolved> {
        let base = match &draft.descriptor {
            Some(named) => self.spawnable(named),
            None => inherited.unwrap_or_default(),
        };
        let entries = base.components.len() + base.children.len();
        let names = base.ancestors.len() + base.scripts.len();
        self.charge(
            UNIT * (8 + entries as u64) + NAME_WEIGHT * names as u64,
            draft.body.place,
        )?;
        let mut child = base.for_changing();
        // An abstract base has been reported, and the fields that it lacks are no news.
        child.is_incomplete |= base.is_abstract;
        self.complete(child, draft.body)
    }

    /// Checks the references that start at a tree's root, and keeps those that start higher up.
    pub(super) fn check_references(&mut self, tree: &mut Resolved, name: &str, place: Place) -> Option<()> {
        let mut work = 0;
        for written in tree.references() {
            work += UNIT + NAME_WEIGHT * written.reference.path.len() as u64;
            // The heirs of an abstract descriptor may supply the child.
            if written.reference.start == Start::Above(0) && !tree.is_abstract {
                self.check_path(tree, &written, place, &format!("in descriptor {}", Quoted(name)));
            }
        }
        tree.keep_references_leading_out();
        self.charge(work, place)
    }

    /// Checks the references in the values of a `[[spawn]]`, whose descriptor is `tree`.
    pub(super) fn check_spawn_references(&mut self, tree: &Resolved, own: &Components, place: Place) {
        for written in written_in(own) {
            let Reference { start, path } = &written.reference;
            let at = written.place.unwrap_or(place);
            match *start {
                Start::Spawn(name) if tree.children.contains_key(&name) => {
                    let name = Quoted(name.as_str());
                    let message = format_args!("{name} names both a spawn and a child of this one: rename the spawn");
                    self.report.add(at, message);
                }
                Start::Spawn(name) => {
                    if let Some(named) = self.named_spawns[name.as_str()].clone() {
                        self.check_path(&named, written, place, &format!("in spawn {}", Quoted(name.as_str())));
                    }
                }
                Start::Above(_) => match path.first() {
                    Some(first) if !tree.children.contains_key(first) && !tree.is_incomplete => {
                        let children = tree.children.keys().map(|name| name.as_str());
                        let known = self.named_spawns.keys().copied().chain(children);
                        let advice = "give a `[[spawn]]` that `name`";
                        self.report.unknown(at, "spawn", first.as_str(), known, advice);
                    }
                    _ => self.check_path(tree, written, place, "in this spawn"),
                },
            }
        }
    }

    fn check_path(&mut self, mut tree: &Resolved, written: &Written, fallback: Place, within: &str) {
        for step in &written.reference.path {
            if let Some(child) = tree.children.get(step) {
                tree = &child.resolved;
                continue;
            }
            if !tree.is_incomplete && !self.report.is_full() {
                let known = tree.children.keys().map(|name| name.as_str());
                let hint = self.report.hint(step.as_str(), known, "add it, or refer to another");
                let (text, step) = (written.reference.to_string(), Quoted(step.as_str()));
                let message = format_args!(
                    "unknown reference {} {within}: there is no child {step}{hint}",
                    Quoted(&text)
                );
                self.report.add(written.place.unwrap_or(fallback), message);
            }
            return;
        }
    }
}
