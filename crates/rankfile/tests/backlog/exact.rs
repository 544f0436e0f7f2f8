//! A log whose copies and hashes are incremental equals one that never had any.

use rankfile::Snapshot;
use rankfile::prelude::*;
use serde::{Deserialize, Serialize, Serializer, ser};
use xxhash_rust::xxh3::xxh3_64;

use crate::reader;

const READERS: [&str; 3] = ["a", "b", "c"];

/// What a log should hold.
#[derive(Clone)]
struct Model<T> {
    events: Vec<T>,
    seen: [usize; 3],
}

impl<T: Event> Model<T> {
    /// The same state, in a world that has taken no snapshot and no checksum.
    fn build(&self, tick: u64) -> World {
        let mut world = World::new();
        let mut readers = Vec::new();
        for position in 0..=self.events.len() {
            for (name, _) in READERS.iter().zip(self.seen).filter(|&(_, seen)| seen == position) {
                readers.push(reader::<T>(&mut world, name));
            }
            if let Some(event) = self.events.get(position) {
                world.send(event.clone());
            }
        }
        (0..tick).for_each(|_| world.run_tick(|_| ()));
        world
    }

    fn catch_up(&mut self, reader: usize) {
        self.seen[reader] = self.events.len();
        let seen_by_all = self.seen.into_iter().min().unwrap();
        self.events.drain(..seen_by_all);
        self.seen = self.seen.map(|seen| seen - seen_by_all);
    }
}

fn follow_the_model<T: Event>(event: fn(usize) -> T) {
    let mut draws = 0_u64;
    let mut below = |limit: usize| {
        draws += 1;
        (xxh3_64(&draws.to_le_bytes()) % limit as u64) as usize
    };
    let mut world = World::new();
    let mut readers = READERS.map(|name| reader::<T>(&mut world, name));
    let mut model = Model {
        events: Vec::new(),
        seen: [0; 3],
    };
    let mut kept: [(Snapshot, Model<T>); 4] = [(); 4].map(|()| (world.snapshot(), model.clone()));
    for step in 0..800 {
        let (snapshot, its_model) = &mut kept[below(4)];
        match below(20) {
            0..8 => {
                let most = [4, 70, 400][below(3)];
                for _ in 0..below(most) {
                    model.events.push(event(below(1 << 20)));
                    world.send(model.events.last().unwrap().clone());
                }
            }
            8..11 => {
                let reader = below(3);
                readers[reader].run(&mut world).unwrap();
                model.catch_up(reader);
            }
            11..16 => {
                world.snapshot_into(snapshot);
                *its_model = model.clone();
            }
            16..19 => {
                world.restore(snapshot).unwrap();
                model = its_model.clone();
            }
            _ => *snapshot = snapshot.clone(),
        }
        if below(2) == 0 {
            let mut fresh = model.build(world.tick());
            assert_eq!(world.checksum(), fresh.checksum(), "step {step}");
            if below(10) == 0
                && let Ok(save) = fresh.save()
            {
                assert!(world.save().unwrap().as_bytes() == save.as_bytes(), "step {step}");
                world.load(&save).unwrap();
            }
        }
    }
}

#[test]
fn events_of_many_sizes() {
    #[derive(Event, Clone, Serialize, Deserialize)]
    struct Text(String);

    follow_the_model(|number| {
        Text(
            number
                .to_string()
                .repeat(if number % 500 == 0 { 900 } else { number % 4 }),
        )
    });
}

#[test]
fn events_of_no_size() {
    #[derive(Event, Clone, Serialize, Deserialize)]
    struct Unit;

    follow_the_model(|_| Unit);
}

#[test]
fn events_that_sometimes_fail_to_serialise() {
    #[derive(Event, Clone, Deserialize)]
    #[serde(transparent)]
    struct Frail(u64);

    impl Serialize for Frail {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            if self.0.is_multiple_of(1500) {
                return Err(ser::Error::custom(self.0));
            }
            serializer.serialize_u64(self.0)
        }
    }

    follow_the_model(|number| Frail(number as u64));
}
