//! Writing a descriptor's values by its plan: through a batch where the block is ready for it,
//! and otherwise one value at a time.

use std::slice;
use std::sync::Arc;

use super::plan::{Plan, SKIP};
use super::{Part, Prepared, sealed};
use crate::bits::{BLOCK, bit};
use crate::storage::{Batch, Element, MISMATCH, Row, Store};
use crate::{Base, Component, Descriptor, DescriptorId};

impl Plan {
    /// Readies a batch for descriptors like this one. An overridden value leaves it without room.
    #[inline(always)]
    pub fn locate(&self, descriptor: &impl Descriptor, batch: &mut Batch<'_, '_>) {
        descriptor.describe(&mut Locator {
            batch,
            steps: &self.steps,
            dynamics: self.dynamics.iter(),
        });
    }

    #[inline(always)]
    pub fn push(&self, descriptor: impl Descriptor, batch: &mut Batch<'_, '_>) -> usize {
        batch.push(
            #[inline(always)]
            |row| {
                descriptor.write_values(&mut RowWriter {
                    row,
                    dynamics: self.dynamics.iter(),
                })
            },
        )
    }

    pub fn stamp(&self, descriptor: impl Descriptor, store: &mut Store, slot: usize) {
        let mut stamper = Stamper {
            store,
            slot,
            steps: self.steps.iter(),
            dynamics: self.dynamics.iter(),
        };
        descriptor.write_values(&mut stamper);
        assert!(stamper.steps.len() == 0, "{MISMATCH}");
        self.mark_ancestry(store, slot / BLOCK, bit(slot));
    }

    #[inline(always)]
    pub fn mark_ancestry(&self, store: &mut Store, block: usize, slots: u64) {
        for &id in &self.ancestors {
            store.put_marks(id, block, slots);
        }
    }
}

/// Goes through a plan's steps in step with `describe`, which for a typed descriptor unrolls the loop.
struct Locator<'a, 'b, 's> {
    batch: &'a mut Batch<'b, 's>,
    steps: &'a [u32],
    dynamics: slice::Iter<'a, Arc<Prepared>>,
}

impl Locator<'_, '_, '_> {
    #[inline(always)]
    fn step(&mut self, element: Option<Element>) {
        self.batch
            .add(*self.steps.split_off_first().expect(MISMATCH) as usize, element);
    }
}

impl sealed::Outline for Locator<'_, '_, '_> {
    #[inline(always)]
    fn add<T: Component>(&mut self, _value: &T) {
        self.step(Some(Element::of::<T>()));
    }

    fn add_part(&mut self, _part: &Part) {
        self.step(None);
    }

    #[inline(always)]
    fn add_base<B: Base>(&mut self) {}

    #[inline(always)]
    fn add_dynamic(&mut self, _id: DescriptorId) {
        for _ in &self.dynamics.next().expect(MISMATCH).parts {
            self.step(None);
        }
    }

    #[inline(always)]
    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        body(self);
    }
}

struct RowWriter<'a, 'b> {
    row: &'a mut Row<'b>,
    dynamics: slice::Iter<'a, Arc<Prepared>>,
}

impl sealed::Writer for RowWriter<'_, '_> {
    #[inline(always)]
    fn put<T: Component>(&mut self, value: T) {
        self.row.push(value);
    }

    #[inline(always)]
    fn put_part(&mut self, part: &Part) {
        part.value.push(self.row);
    }

    #[inline(always)]
    fn put_dynamic(&mut self, _id: DescriptorId) {
        self.dynamics
            .next()
            .expect(MISMATCH)
            .parts
            .iter()
            .for_each(|part| self.put_part(part));
    }
}

struct Stamper<'a> {
    store: &'a mut Store,
    slot: usize,
    steps: slice::Iter<'a, u32>,
    dynamics: slice::Iter<'a, Arc<Prepared>>,
}

impl Stamper<'_> {
    #[inline(always)]
    fn next_column(&mut self) -> Option<usize> {
        let &step = self.steps.next().expect(MISMATCH);
        (step != SKIP).then_some(step as usize)
    }
}

impl sealed::Writer for Stamper<'_> {
    #[inline(always)]
    fn put<T: Component>(&mut self, value: T) {
        if let Some(id) = self.next_column() {
            self.store.put(id, self.slot, value);
        }
    }

    #[inline]
    fn put_part(&mut self, part: &Part) {
        if let Some(id) = self.next_column() {
            part.value.put(self.store, id, self.slot);
        }
    }

    #[inline]
    fn put_dynamic(&mut self, _id: DescriptorId) {
        for part in &self.dynamics.next().expect(MISMATCH).parts {
            self.put_part(part);
        }
    }
}
