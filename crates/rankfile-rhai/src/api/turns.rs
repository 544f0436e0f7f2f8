//! A loop that gives entities their turns in a random order, and makes no array.

use std::sync::Arc;

use rankfile::Entity;
use rhai::{Dynamic, Module};

use super::conditions::{Condition, Test, reader};
use super::distributions::shuffle;
use super::query::select;
use super::refusal;
use crate::{Fallible, call, meter};

/// The entities whose turns are still to come.
#[derive(Clone)]
struct Turns {
    order: Arc<[Entity]>,
    next: usize,
    /// Each with its field.
    tests: Arc<[(String, Test)]>,
}

impl Turns {
    /// Structure cannot change while a script runs, but values can. So those are tested only at an entity's turn.
    fn new(filter: Dynamic) -> Fallible<Self> {
        let (mut order, tests): (Vec<_>, _) = select(&filter, |_, selection| {
            let tests = selection.conditions().iter().map(Condition::detach);
            Ok((selection.candidates().into_iter().collect(), tests.collect()))
        })?;
        shuffle(&mut order)?;
        Ok(Self {
            order: order.into(),
            next: 0,
            tests,
        })
    }

    fn advance(&mut self) -> Fallible<Option<Entity>> {
        call::with(|cx, _| {
            let mut readers = Vec::with_capacity(self.tests.len());
            for (field, test) in &*self.tests {
                readers.push((reader(&cx.world, field).map_err(refusal)?, test));
            }
            let (start, mut found) = (self.next, None);
            while found.is_none()
                && let Some(&entity) = self.order.get(self.next)
            {
                self.next += 1;
                found = Some(entity);
                for (reader, test) in &readers {
                    if !test.holds(reader, entity)? {
                        found = None;
                        break;
                    }
                }
            }
            meter::spend((self.next - start) as u64 / 16);
            Ok(found)
        })
    }
}

impl Iterator for Turns {
    type Item = Fallible<Entity>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

pub(super) fn register(module: &mut Module) {
    module
        .set_custom_type::<Turns>("iterator")
        .set_iterator_result::<Turns, Entity>();
    functions! { module: "in_random_order" => Turns::new; }
}
