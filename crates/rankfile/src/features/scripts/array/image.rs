//! Scripts as snapshots hold them, and the copying in each direction.

use std::mem;

use super::{AnyScript, Attached, IdRecord, NONE, Scripts, VACANT};
use crate::Entity;

pub(crate) struct ScriptImage {
    pub id_slot: u32,
    pub entity: Entity,
    pub started: bool,
    pub attached: Attached,
}

/// All scripts. One entity's lie together, in the order attached.
#[derive(Default)]
pub(crate) struct ScriptsImage {
    pub generations: Vec<u32>,
    pub scripts: Vec<ScriptImage>,
    /// Boxes to reuse, by the slot of their id.
    spares: Vec<Option<Box<dyn AnyScript>>>,
}

impl Attached {
    /// A clone, made in `spare` if that is of the same type.
    fn copy(&self, spare: Option<Box<dyn AnyScript>>) -> Self {
        Self {
            kind: self.kind,
            script: self.script.copy(spare),
        }
    }
}

impl Clone for ScriptsImage {
    fn clone(&self) -> Self {
        let scripts = self.scripts.iter().map(|script| ScriptImage {
            attached: script.attached.copy(None),
            ..*script
        });
        Self {
            generations: self.generations.clone(),
            scripts: scripts.collect(),
            spares: Vec::new(),
        }
    }
}

impl Scripts {
    /// Copies all scripts out, after `put_all_in_order`, reusing the image's boxes.
    pub fn export(&self, image: &mut ScriptsImage) {
        image
            .spares
            .resize_with(self.records.len().max(image.generations.len()), || None);
        for old in image.scripts.drain(..) {
            image.spares[old.id_slot as usize] = Some(old.attached.script);
        }
        image.generations.clear();
        image.generations.extend(self.generations());
        for entry in self.entries() {
            let (id_slot, entity) = (entry.id_slot, entry.entity);
            let script = entry.script.copy(image.spares[id_slot as usize].take());
            let attached = Attached {
                kind: self.kind(id_slot),
                script,
            };
            image.scripts.push(ScriptImage {
                id_slot,
                entity,
                started: entry.started(),
                attached,
            });
        }
    }

    /// Replaces all scripts, reusing their boxes. If a clone panics, the rest are left out.
    pub fn import(&mut self, image: &ScriptsImage, is_disabled: impl Fn(Entity) -> bool) {
        let mut spares = mem::take(&mut self.spares);
        spares.resize_with(self.records.len().max(image.generations.len()), || None);
        self.remove_all(|entry| spares[entry.id_slot as usize] = Some(entry.script));
        self.records.clear();
        self.records
            .extend(image.generations.iter().copied().map(IdRecord::vacant));
        self.places.resize(self.records.len(), NONE);
        let mut scripts = scopeguard::guard(&mut *self, Self::list_free_ids);
        for &ScriptImage {
            id_slot,
            entity,
            started,
            ref attached,
        } in &image.scripts
        {
            let attached = attached.copy(spares[id_slot as usize].take());
            scripts.records[id_slot as usize].generation &= !VACANT;
            let entry = scripts.link(id_slot, entity, attached, started);
            scripts.push(entry, is_disabled(entity));
        }
        drop(scripts);
        spares.clear();
        self.spares = spares;
    }

    /// Removes every script without running any of its code, its destructor included.
    pub fn leak_all(&mut self) {
        self.remove_all(mem::forget);
        self.list_free_ids();
    }
}
