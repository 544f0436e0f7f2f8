//! What a link demands: targets that are alive and, if it is acyclic, no way back to the holder.

use std::any::Any;

use super::{LinkType, walk};
use crate::base::bits::BLOCK;
use crate::storage::{Column, ColumnId, Rules, Store};
use crate::{Entity, Error, ValueError};

pub(crate) struct LinkRules(pub LinkType);

impl LinkRules {
    /// Whether an acyclic link may lead from `holder` to `target`.
    #[inline]
    pub fn check_cycle(store: &Store, column: ColumnId, holder: Entity, target: Entity) -> Result<(), Error> {
        if walk::is_within(store, column, target, holder) {
            let link = store.info(column).name.as_str();
            return Err(Error::LinkCycle { link, holder, target });
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    NotYet,
    OnThePath,
    Done,
}

impl Rules for LinkRules {
    fn policy_name(&self) -> Option<&'static str> {
        Some(self.0.options.on_dead.name())
    }

    fn is_acyclic(&self) -> bool {
        self.0.options.acyclic
    }

    fn check_insert(&self, store: &Store, holder: Entity, value: &dyn Any) -> Result<(), Error> {
        if self.0.options.acyclic
            && let Some(column) = self.0.rust.and_then(|rust| (rust.column)(store))
        {
            for target in self.0.targets_in(value).iter() {
                Self::check_cycle(store, column, holder, target)?;
            }
        }
        Ok(())
    }

    fn for_each_target(&self, value: &dyn Any, visit: &mut dyn FnMut(Entity)) {
        for target in self.0.targets_in(value).iter() {
            visit(target);
        }
    }

    fn refusal_in_descriptors(&self, value: &dyn Any) -> Option<&'static str> {
        let has_target = self.0.targets_in(value).iter().next().is_some();
        has_target.then_some("it would outlive the target of its link")
    }

    /// Walks up from each holder, depth first. To meet the path again is a cycle.
    fn check_loaded(&self, column: &Column, is_alive: &dyn Fn(Entity) -> bool) -> Result<(), ValueError> {
        if !self.0.options.acyclic {
            return Ok(());
        }
        let mut visits = vec![Visit::NotYet; column.table().pages() * BLOCK * BLOCK];
        let mut path = Vec::new();
        for start in column.table().slots() {
            if visits[start] == Visit::NotYet {
                visits[start] = Visit::OnThePath;
                path.push((start, self.0.targets_at(column, start).iter()));
            }
            while let Some((slot, targets)) = path.last_mut() {
                let Some(target) = targets.find(|&target| is_alive(target)).map(Entity::index) else {
                    visits[*slot] = Visit::Done;
                    path.pop();
                    continue;
                };
                match visits.get(target) {
                    Some(Visit::OnThePath) => return Err(ValueError::new("an entity is its own ancestor")),
                    Some(Visit::NotYet) => {
                        visits[target] = Visit::OnThePath;
                        path.push((target, self.0.targets_at(column, target).iter()));
                    }
                    Some(Visit::Done) | None => {}
                }
            }
        }
        Ok(())
    }
}
