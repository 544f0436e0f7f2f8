//! The types and checks that the tests share.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

pub use rankfile::prelude::*;
pub use rankfile::{Checksum, Error};
pub use serde::{Deserialize, Serialize};

pub use crate::fuse::{Callback, Token, burn, live_tokens, with_fuse};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Small(pub u32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[repr(align(32))]
pub struct Mark;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(space(0 % 32, 0 / 32))]
#[repr(align(64))]
pub struct Wide(pub u32);

/// Large enough for `shrink_to_fit` to trim its cells.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Large(pub [u128; 16]);

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Owned(pub Token);

#[derive(Component, Clone, Debug)]
#[component(local)]
pub struct Local(pub Token);

#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(index)]
pub struct Keyed(pub u32);

impl Ord for Keyed {
    fn cmp(&self, other: &Self) -> Ordering {
        burn(Callback::Compare);
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Keyed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(track)]
pub struct Heat(pub u32);

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score(pub u32);

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Tiles(pub rankfile::Paged<u32>);

/// A page and a bit.
pub const TILES: usize = 1030;

#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ping(pub u32);

#[derive(Descriptor)]
pub struct Unit {
    pub small: Small,
    pub keyed: Keyed,
}

#[derive(Descriptor)]
pub struct Cargo {
    pub owned: Owned,
    pub small: Small,
}

#[derive(Descriptor)]
pub struct Boss {
    #[extends]
    pub unit: Unit,
    #[extends]
    pub cargo: Cargo,
    pub wide: Wide,
}

pub fn unit(value: u32) -> Unit {
    Unit {
        small: Small(value),
        keyed: Keyed(value % 8),
    }
}

/// Its `Small` is that of its later base: `value + 1`.
pub fn boss(value: u32) -> Boss {
    let cargo = Cargo {
        owned: Owned(Token::new(value)),
        small: Small(value + 1),
    };
    Boss {
        unit: unit(value),
        cargo,
        wide: Wide(value),
    }
}

pub const RED: Group = Group::new("red");
pub const BLUE: Group = Group::new("blue");

pub fn list<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().collect()
}

/// The items as they display, with spaces between.
pub fn shown<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    list(items.into_iter().map(|item| item.to_string())).join(" ")
}

#[track_caller]
pub fn message<T: Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

/// The message of a call that must fail and change nothing.
#[track_caller]
pub fn refusal<T: Debug>(world: &mut World, call: impl FnOnce(&mut World) -> Result<T, Error>) -> String {
    let before = world.checksum();
    let message = message(call(world));
    assert_eq!(world.checksum(), before, "a refused call changed the world: {message}");
    world.assert_invariants();
    message
}

#[track_caller]
pub fn panic_message<R>(work: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work))
        .err()
        .expect("the call should panic");
    payload
        .downcast_ref::<String>()
        .cloned()
        .unwrap_or_else(|| payload.downcast_ref::<&str>().unwrap().to_string())
}

/// The checksum, worked out with no help from earlier ones.
pub fn fresh_checksum(world: &mut World) -> Checksum {
    let mut other = World::new();
    other.restore(&world.snapshot()).unwrap();
    other.checksum()
}

/// Checks the layout and order guarantees for one type, on real addresses.
#[track_caller]
pub fn assert_layout<T: Component>(world: &World, shrunk: bool) {
    let holders = world.read::<(Entity, &T)>().include_disabled().into_iter();
    let holders = list(holders.map(|(entity, value)| (entity.slot() as usize, std::ptr::from_ref(value).addr())));
    assert!(
        holders.iter().all(|holder| holder.1 % align_of::<T>() == 0),
        "a value is misaligned"
    );
    for pair in holders.windows(2) {
        let ((slot, address), (next_slot, next_address)) = (pair[0], pair[1]);
        assert!(slot < next_slot, "slot {next_slot} was visited after {slot}");
        if size_of::<T>() != 0 {
            assert!(address < next_address, "slot {next_slot} lies before {slot}");
            assert_eq!((next_address - address) % size_of::<T>(), 0);
            let steps = (next_address - address) / size_of::<T>();
            assert!(
                slot / 64 != next_slot / 64 || steps == next_slot - slot,
                "a block is not laid out by slot"
            );
            assert!(
                !shrunk || steps < 128,
                "{steps} elements from slot {slot} to {next_slot} after shrinking"
            );
        }
    }
}

/// What callbacks did, in order.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, line: impl ToString) {
        self.0.lock().unwrap().push(line.to_string());
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}
