//! Going through a descriptor's values in step with its plan. They are written through a batch where the block is
//! ready for one, and otherwise one at a time.

use std::any::Any;
use std::slice;
use std::sync::Arc;

use super::{Descriptor, sealed};
use crate::base::bits::{BLOCK, bit};
use crate::change::Timing;
use crate::plan::{Contents, DynamicDescriptor, DynamicValue, OVERRIDDEN};
use crate::storage::{Batch, ColumnId, Element, MISMATCH, Row, Store};
use crate::{Base, Component, DescriptorId, Error};

/// Readies a batch for descriptors like this one. An overridden value leaves it without room.
#[inline(always)]
pub(super) fn locate(contents: &Contents, descriptor: &impl Descriptor, batch: &mut Batch<'_, '_>) {
    descriptor.describe(&mut Steps::new(contents, Locator(batch)));
}

/// Writes the next row of a batch, and returns its offset in the block.
#[inline(always)]
pub(super) fn push(contents: &Contents, descriptor: impl Descriptor, batch: &mut Batch<'_, '_>) -> usize {
    batch.push(
        #[inline(always)]
        |row| write_row(contents, descriptor, row),
    )
}

#[inline(always)]
pub(super) fn write_row(contents: &Contents, descriptor: impl Descriptor, row: &mut Row<'_>) {
    descriptor.write_values(&mut RowWriter {
        row,
        dynamics: contents.dynamics.iter(),
    });
}

pub(super) fn write_to_slot(contents: &Contents, descriptor: impl Descriptor, store: &mut Store, slot: usize) {
    let mut writer = SlotWriter {
        store,
        slot,
        steps: contents.steps.iter(),
        dynamics: contents.dynamics.iter(),
    };
    descriptor.write_values(&mut writer);
    assert!(writer.steps.len() == 0, "{MISMATCH}");
    mark_ancestry(contents, store, slot / BLOCK, bit(slot));
}

#[inline(always)]
pub(super) fn mark_ancestry(contents: &Contents, store: &mut Store, block: usize, slots: u64) {
    for &ancestor in &contents.ancestors {
        store.put_marks(ancestor, block, slots);
    }
}

/// The columns whose value links to a dead entity, where `timing` allows that.
#[inline]
pub(super) fn dangling_links(
    store: &Store,
    contents: &Contents,
    descriptor: &impl Descriptor,
    timing: Timing,
) -> Result<Vec<ColumnId>, Error> {
    let mut steps = Steps::new(
        contents,
        LinkChecker {
            store,
            timing,
            dangling: Ok(Vec::new()),
        },
    );
    descriptor.describe(&mut steps);
    steps.visitor.dangling
}

/// What is told of each value of a descriptor, with its column or `OVERRIDDEN`.
trait StepVisitor {
    fn typed<T: Component>(&mut self, column: ColumnId, value: &T);
    fn dynamic(&mut self, column: ColumnId, value: &DynamicValue);
}

/// Goes through a plan's steps in step with `describe`, which for a typed descriptor unrolls the loop.
struct Steps<'a, V> {
    visitor: V,
    steps: &'a [ColumnId],
    dynamics: slice::Iter<'a, Arc<DynamicDescriptor>>,
}

impl<'a, V> Steps<'a, V> {
    #[inline(always)]
    fn new(contents: &'a Contents, visitor: V) -> Self {
        Self {
            visitor,
            steps: &contents.steps,
            dynamics: contents.dynamics.iter(),
        }
    }

    #[inline(always)]
    fn next_column(&mut self) -> ColumnId {
        *self.steps.split_off_first().expect(MISMATCH)
    }
}

impl<V: StepVisitor> sealed::Outline for Steps<'_, V> {
    #[inline(always)]
    fn add<T: Component>(&mut self, value: &T) {
        let column = self.next_column();
        self.visitor.typed(column, value);
    }

    #[inline(always)]
    fn add_value(&mut self, value: &DynamicValue) {
        let column = self.next_column();
        self.visitor.dynamic(column, value);
    }

    #[inline(always)]
    fn add_base<B: Base>(&mut self) {}

    #[inline(always)]
    fn add_dynamic(&mut self, _id: DescriptorId) {
        for value in &self.dynamics.next().expect(MISMATCH).values {
            self.add_value(value);
        }
    }

    #[inline(always)]
    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        body(self);
    }
}

struct Locator<'a, 'b, 's>(&'a mut Batch<'b, 's>);

impl StepVisitor for Locator<'_, '_, '_> {
    #[inline(always)]
    fn typed<T: Component>(&mut self, column: ColumnId, _: &T) {
        self.0.add(column, Some(Element::of::<T>()));
    }

    #[inline(always)]
    fn dynamic(&mut self, column: ColumnId, _: &DynamicValue) {
        self.0.add(column, None);
    }
}

struct LinkChecker<'a> {
    store: &'a Store,
    timing: Timing,
    dangling: Result<Vec<ColumnId>, Error>,
}

impl LinkChecker<'_> {
    fn check(&mut self, column: ColumnId, value: &dyn Any) {
        if column == OVERRIDDEN {
            return;
        }
        match (self.timing.lets_dangle(self.store, column, value), &mut self.dangling) {
            (Ok(true), Ok(dangling)) => dangling.push(column),
            (Err(error), Ok(_)) => self.dangling = Err(error),
            _ => {}
        }
    }
}

impl StepVisitor for LinkChecker<'_> {
    #[inline(always)]
    fn typed<T: Component>(&mut self, column: ColumnId, value: &T) {
        if T::HAS_TARGETS {
            self.check(column, value);
        }
    }

    fn dynamic(&mut self, column: ColumnId, value: &DynamicValue) {
        self.check(column, value.value.value());
    }
}

struct RowWriter<'a, 'b> {
    row: &'a mut Row<'b>,
    dynamics: slice::Iter<'a, Arc<DynamicDescriptor>>,
}

impl sealed::Writer for RowWriter<'_, '_> {
    #[inline(always)]
    fn put<T: Component>(&mut self, value: T) {
        self.row.push(value);
    }

    #[inline(always)]
    fn put_value(&mut self, value: &DynamicValue) {
        value.value.push(self.row);
    }

    #[inline(always)]
    fn put_dynamic(&mut self, _id: DescriptorId) {
        for value in &self.dynamics.next().expect(MISMATCH).values {
            self.put_value(value);
        }
    }
}

struct SlotWriter<'a> {
    store: &'a mut Store,
    slot: usize,
    steps: slice::Iter<'a, ColumnId>,
    dynamics: slice::Iter<'a, Arc<DynamicDescriptor>>,
}

impl SlotWriter<'_> {
    /// The column of the next value, unless that is overridden.
    #[inline(always)]
    fn next_column(&mut self) -> Option<ColumnId> {
        let &step = self.steps.next().expect(MISMATCH);
        (step != OVERRIDDEN).then_some(step)
    }
}

impl sealed::Writer for SlotWriter<'_> {
    #[inline(always)]
    fn put<T: Component>(&mut self, value: T) {
        if let Some(column) = self.next_column() {
            self.store.put(column, self.slot, value);
        }
    }

    #[inline]
    fn put_value(&mut self, value: &DynamicValue) {
        if let Some(column) = self.next_column() {
            value.value.put(self.store, column, self.slot);
        }
    }

    #[inline]
    fn put_dynamic(&mut self, _id: DescriptorId) {
        for value in &self.dynamics.next().expect(MISMATCH).values {
            self.put_value(value);
        }
    }
}
