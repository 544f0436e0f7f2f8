//! The rules of links, as plainly as possible: by lists and recursion.

use std::collections::{BTreeMap, BTreeSet};

use super::{Edit, Model, Work};
use crate::common::*;
use crate::model::ops::{LinkEdit, TIES, Tie};

/// All that lies below an entity, in two orders.
#[derive(Default)]
pub struct Descent {
    pub top_down: Vec<Entity>,
    pub leaves_first: Vec<Entity>,
}

impl Model {
    fn targets(&self, tie: Tie, holder: Entity) -> Vec<Entity> {
        let body = self.state.entities.get(&holder);
        list(
            body.and_then(|body| body.links.get(&tie))
                .into_iter()
                .flatten()
                .copied(),
        )
    }

    fn holders(&self, tie: Tie, target: Entity) -> BTreeSet<Entity> {
        self.state
            .holders
            .get(&(tie, target))
            .into_iter()
            .flatten()
            .copied()
            .collect()
    }

    pub fn ancestors(&self, tie: Tie, start: Entity) -> Vec<Entity> {
        fn climb(model: &Model, tie: Tie, from: Entity, met: &mut Vec<Entity>) {
            for target in model.targets(tie, from) {
                if model.is_alive(target) && !met.contains(&target) {
                    met.push(target);
                    climb(model, tie, target, met);
                }
            }
        }
        let mut met = vec![start];
        climb(self, tie, start, &mut met);
        met.split_off(1)
    }

    pub fn descend(&self, tie: Tie, root: Entity) -> Descent {
        fn descend(model: &Model, tie: Tie, root: Entity, from: Entity, met: &mut Descent) {
            for holder in model.holders(tie, from) {
                if holder != root && !met.top_down.contains(&holder) {
                    met.top_down.push(holder);
                    descend(model, tie, root, holder, met);
                    met.leaves_first.push(holder);
                }
            }
        }
        let mut met = Descent::default();
        descend(self, tie, root, root, &mut met);
        met
    }

    /// Each enabled entity with the parent that it is handed.
    pub fn parents_first(&self, tie: Tie) -> Vec<(Entity, Option<Entity>)> {
        type Visits = Vec<(Entity, Option<Entity>)>;
        /// Returns whether the entity has been visited by now, which in a cycle it has not.
        fn visit(model: &Model, tie: Tie, entity: Entity, done: &mut BTreeMap<Entity, bool>, all: &mut Visits) -> bool {
            if let Some(&is_done) = done.get(&entity) {
                return is_done;
            }
            done.insert(entity, false);
            let parent = model.targets(tie, entity).pop();
            let parent = parent.filter(|&it| !model.state.entities[&it].disabled && visit(model, tie, it, done, all));
            all.push((entity, parent));
            done.insert(entity, true);
            true
        }
        let (mut done, mut all) = (BTreeMap::new(), Vec::new());
        for entity in self.select(|body| !body.disabled) {
            visit(self, tie, entity, &mut done, &mut all);
        }
        all
    }

    /// Returns whether the call succeeds. The entity is alive.
    pub(super) fn edit_link(&mut self, entity: Entity, tie: Tie, edit: LinkEdit) -> bool {
        match edit {
            LinkEdit::Link(target) => return self.link(entity, tie, target),
            LinkEdit::Unlink(target) => self.unlink(entity, tie, target),
            LinkEdit::Remove => self.remove_link(entity, tie),
            LinkEdit::DespawnTree => {
                for entity in self.descend(tie, entity).leaves_first.into_iter().chain([entity]) {
                    self.edit(entity, Edit::Despawn);
                }
            }
            LinkEdit::EnableTree(enabled) => {
                for entity in self.descend(tie, entity).top_down.into_iter().chain([entity]) {
                    self.body(entity).disabled = !enabled;
                }
            }
            LinkEdit::ComeFirst => {
                for target in self.targets(tie, entity) {
                    if self.is_alive(target) {
                        let holders = self.state.holders.get_mut(&(tie, target)).unwrap();
                        holders.sort_by_key(|&holder| holder != entity);
                    }
                }
            }
        }
        true
    }

    fn link(&mut self, holder: Entity, tie: Tie, target: Entity) -> bool {
        let is_dead = !self.is_alive(target);
        let closes_cycle = target == holder || self.ancestors(tie, target).contains(&holder);
        if is_dead && !self.may_follow(target) || tie.is_acyclic() && closes_cycle {
            return false;
        }
        if !self.targets(tie, holder).contains(&target) {
            if !tie.is_many() {
                self.remove_link(holder, tie);
            }
            self.body(holder).links.entry(tie).or_default().insert(target);
            self.state.holders.entry((tie, target)).or_default().push(holder);
        }
        if is_dead {
            self.queue.push_back(Work::Policy { holder, tie, target });
        }
        true
    }

    fn forget_holder(&mut self, holder: Entity, tie: Tie, target: Entity) {
        let holders = self.state.holders.get_mut(&(tie, target)).unwrap();
        holders.retain(|&other| other != holder);
    }

    fn unlink(&mut self, holder: Entity, tie: Tie, target: Entity) {
        if !self.targets(tie, holder).contains(&target) {
            return;
        }
        if !tie.is_many() {
            return self.remove_link(holder, tie);
        }
        self.body(holder).links.get_mut(&tie).unwrap().remove(&target);
        self.forget_holder(holder, tie, target);
    }

    fn remove_link(&mut self, holder: Entity, tie: Tie) {
        for target in self.body(holder).links.remove(&tie).unwrap_or_default() {
            self.forget_holder(holder, tie, target);
        }
    }

    /// A clone comes last among the holders of each of its targets.
    pub(super) fn list_as_holder(&mut self, holder: Entity) {
        for tie in TIES {
            for target in self.targets(tie, holder) {
                self.state.holders.entry((tie, target)).or_default().push(holder);
            }
        }
    }

    /// Queues the policies for an entity that is about to die, and ends its own links.
    pub(super) fn end_links(&mut self, target: Entity) {
        for tie in TIES {
            let holders = self.holders(tie, target).into_iter();
            self.queue
                .extend(holders.map(|holder| Work::Policy { holder, tie, target }));
            self.remove_link(target, tie);
        }
    }

    pub(super) fn apply_policy(&mut self, holder: Entity, tie: Tie, target: Entity) {
        if self.targets(tie, holder).contains(&target) {
            match tie {
                Tie::Chained | Tie::Needs => _ = self.edit(holder, Edit::Despawn),
                Tie::Allies | Tie::Seat => self.unlink(holder, tie, target),
            }
        }
    }
}
