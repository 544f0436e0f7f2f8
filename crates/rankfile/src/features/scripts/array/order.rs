//! Restores the order of the tight array after swaps.

use std::mem;

use super::{AnyScript, NONE, ScriptContext, ScriptEntry, Scripts};
use crate::value::{Decoder, Encoder, HashEncoder, ReadBack};
use crate::{Entity, Value, ValueError};

/// How many of `entries` have a key below `key`, found in time that grows with the answer's logarithm.
fn gallop(entries: &[ScriptEntry], key: u64) -> usize {
    let (mut start, mut end) = (0, 0);
    while entries.get(end).is_some_and(|entry| entry.key() < key) {
        (start, end) = (end + 1, end * 4 + 3);
    }
    start + entries[start..end.min(entries.len())].partition_point(|entry| entry.key() < key)
}

/// Fills a place for the moment in which `restore_order` has taken its script out.
struct Hole;

impl AnyScript for Hole {
    fn start(&mut self, _: &mut ScriptContext<'_>) {}
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
    fn stop(&mut self, _: &mut ScriptContext<'_>) {}
    fn copy(&self, _: Option<Box<dyn AnyScript>>) -> Box<dyn AnyScript> {
        Box::new(Self)
    }
    fn hash(&self, _: &mut HashEncoder) {}
    fn encode(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        encoder.value(&())
    }
    fn read_back(&self, decoder: &mut Decoder<'_>, _: &mut ReadBack) -> Result<(), ValueError> {
        decoder.value()
    }
    fn value(&self) -> Result<Value, ValueError> {
        Ok(Value::Null)
    }
}

impl Scripts {
    /// Sorts the loose entries and merges them back. Only the stretches whose place changes are moved.
    pub(super) fn restore_order(&mut self) {
        let Self {
            active,
            places,
            taken,
            shifts,
            ..
        } = self;
        for place in self.loose.slots() {
            // A hole has the key of the entry before it, so the array can still be searched.
            let (entity, order) = place.checked_sub(1).map_or((Entity::FIRST, 0), |before| {
                (active[before].entity, active[before].order)
            });
            taken.push(mem::replace(
                &mut active[place],
                ScriptEntry {
                    script: Box::new(Hole),
                    entity,
                    id_slot: NONE,
                    order,
                },
            ));
        }
        taken.sort_unstable_by_key(ScriptEntry::key);

        // Walks the holes and the places of insertion in order. Between two, all entries shift alike.
        let (mut holes, mut from, mut to) = (self.loose.slots().peekable(), 0, 0);
        for rank in 0..=taken.len() {
            let key = taken.get(rank).map_or(u64::MAX, ScriptEntry::key);
            let mut keep = |from: &mut usize, stop: usize| {
                if *from != to && *from != stop {
                    shifts.push((*from..stop, to));
                }
                to += stop - *from;
                *from = stop;
            };
            // The holes are in the cache, and narrow the search to the stretch after one of them.
            while let Some(hole) = holes.next_if(|&hole| active[hole].key() < key) {
                keep(&mut from, hole);
                from += 1;
            }
            let end = from + gallop(&active[from..], key);
            keep(&mut from, end);
            if let Some(entry) = taken.get(rank) {
                places[entry.id_slot as usize] = to as u32;
                to += 1;
            }
        }
        drop(holes);
        self.loose.clear();

        let mut shift = |from: usize, to: usize| {
            places[active[from].id_slot as usize] = to as u32;
            active.swap(from, to);
        };
        for (stretch, to) in shifts.iter().filter(|(stretch, to)| *to < stretch.start) {
            for (from, to) in stretch.clone().zip(*to..) {
                shift(from, to);
            }
        }
        for (stretch, to) in shifts.drain(..).rev().filter(|(stretch, to)| *to > stretch.start) {
            for from in stretch.clone().rev() {
                shift(from, from + (to - stretch.start));
            }
        }
        for entry in taken.drain(..) {
            let place = places[entry.id_slot as usize] as usize;
            active[place] = entry;
        }
    }
}
