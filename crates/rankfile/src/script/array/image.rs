//! Scripts as snapshots and saves hold them, and the copying in each direction.

use std::mem;

use super::{AnyScript, Attached, NONE, Record, Scripts, VACANT};
use crate::Entity;

/// One script as snapshots and saves hold it.
pub(crate) struct Stored {
    pub id: u32,
    pub entity: Entity,
    pub started: bool,
    pub attached: Attached,
}

/// All scripts as snapshots and saves hold them: one entity's lie together, in the order attached.
#[derive(Default)]
pub(crate) struct ScriptImage {
    pub generations: Vec<u32>,
    pub scripts: Vec<Stored>,
    spares: Vec<Option<Box<dyn AnyScript>>>,
}

impl Clone for ScriptImage {
    fn clone(&self) -> Self {
        let copy = |it: &Stored| Stored {
            attached: Attached {
                kind: it.attached.kind,
                script: it.attached.script.copy(None),
            },
            ..*it
        };
        Self {
            generations: self.generations.clone(),
            scripts: self.scripts.iter().map(copy).collect(),
            spares: Vec::new(),
        }
    }
}

impl Scripts {
    /// Copies all scripts out, after `seal`, reusing the image's boxes.
    pub fn export(&self, image: &mut ScriptImage) {
        image
            .spares
            .resize_with(self.records.len().max(image.generations.len()), || None);
        image
            .scripts
            .drain(..)
            .for_each(|old| image.spares[old.id as usize] = Some(old.attached.script));
        image.generations.clear();
        image.generations.extend(self.generations());
        for entry in self.entries() {
            let attached = Attached {
                kind: self.kind(entry.slot),
                script: entry.script.copy(image.spares[entry.slot as usize].take()),
            };
            image.scripts.push(Stored {
                id: entry.slot,
                entity: entry.entity,
                started: entry.started(),
                attached,
            });
        }
    }

    /// Replaces all scripts, reusing their boxes. If a clone panics, the rest are left out.
    pub fn import(&mut self, image: &ScriptImage, is_disabled: impl Fn(Entity) -> bool) {
        let mut spares = mem::take(&mut self.spares);
        spares.resize_with(self.records.len().max(image.generations.len()), || None);
        self.forget_all(|entry| spares[entry.slot as usize] = Some(entry.script));
        self.records.clear();
        self.records
            .extend(image.generations.iter().copied().map(Record::vacant));
        self.places.resize(self.records.len(), NONE);
        let mut scripts = scopeguard::guard(&mut *self, Self::list_free);
        for stored in &image.scripts {
            let attached = Attached {
                kind: stored.attached.kind,
                script: stored.attached.script.copy(spares[stored.id as usize].take()),
            };
            scripts.records[stored.id as usize].generation &= !VACANT;
            scripts.link(
                stored.id,
                stored.entity,
                attached,
                stored.started,
                is_disabled(stored.entity),
            );
        }
        drop(scripts);
        spares.clear();
        self.spares = spares;
    }
}
