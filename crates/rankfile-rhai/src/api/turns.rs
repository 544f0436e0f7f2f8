//! A loop that gives entities their turns in a random order, and makes no array.

use std::sync::Arc;

use rankfile::Entity;
use rhai::{Dynamic, Module};

use super::distributions::shuffle;
use super::query::select;
use crate::{Fallible, meter};

/// The entities whose turns are still to come.
#[derive(Clone)]
struct Turns {
    order: Arc<[Entity]>,
    next: usize,
    filter: Arc<Dynamic>,
}

impl Turns {
    /// Structure cannot change while a script runs, but values can. So those are tested only at an entity's turn.
    fn new(filter: Dynamic) -> Fallible<Self> {
        let mut order: Vec<_> = select(&filter, |_, selection| Ok(selection.candidates().into_iter().collect()))?;
        shuffle(&mut order)?;
        Ok(Self {
            order: order.into(),
            next: 0,
            filter: Arc::new(filter),
        })
    }

    fn advance(&mut self) -> Fallible<Option<Entity>> {
        select(&self.filter, |_, selection| {
            let start = self.next;
            let mut found = None;
            while found.is_none()
                && let Some(&entity) = self.order.get(self.next)
            {
                self.next += 1;
                found = selection.passes(entity)?.then_some(entity);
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
