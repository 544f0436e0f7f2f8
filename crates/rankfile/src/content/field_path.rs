//! Reaching one part of a component that is declared in a file, at the cost of that part alone.

use super::schema::{MAX_NESTING, nests_within};
use crate::record::Record;
use crate::{Entity, Value, World};

impl World {
    /// Borrows a field of a component that is declared in a file, where [`field`](Self::field) would copy it.
    ///
    /// `None` if the entity has no such component or field. A Rust component holds no `Value` to borrow.
    pub fn declared_field(&self, entity: Entity, component: &str, field: &str) -> Option<&Value> {
        let (index, _) = self.content.as_ref()?.0.schemas.get(component)?.field(field)?;
        let column = &self.store.columns[self.store.id_of_text(component)?].column;
        if !self.contains(entity) {
            return None;
        }
        column.get::<Record>(entity.index())?.values.get(index)
    }

    /// The place that a path like `cells.5` names within a declared field, if `value` may go there.
    /// For every other path, and for every mistake, the caller rebuilds the whole component.
    pub(crate) fn declared_part_mut(
        &mut self,
        entity: Entity,
        component: &str,
        path: &str,
        value: &Value,
    ) -> Option<&mut Value> {
        let (field, within) = path.split_once('.').filter(|(_, within)| !within.is_empty())?;
        self.declared_field(entity, component, field)?.get(within)?;
        if !nests_within(value, MAX_NESTING.checked_sub(within.split('.').count())?) {
            return None;
        }
        let (index, _) = self.schema(component).ok()?.field(field)?;
        let column = self.store.id_of_text(component)?;
        let record = self.store.columns[column].column.get_mut::<Record>(entity.index())?;
        record.values[index].get_mut(within)
    }
}
