//! Files that are damaged, foreign or forged.

use rankfile::prelude::*;
use rankfile::{Playback, Replay, Save};

use crate::scene::{advance, played, program, record};

pub const HEADER: usize = 20;

/// Gives changed bytes a right length and checksum again.
pub fn reseal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 16);
    let length = (bytes.len() - HEADER) as u64;
    bytes[12..HEADER].copy_from_slice(&length.to_le_bytes());
    bytes.extend(xxhash_rust::xxh3::xxh3_128(&bytes).to_le_bytes());
    bytes
}

fn refusal(bytes: &[u8]) -> String {
    Save::from_bytes(bytes.into()).unwrap_err().to_string()
}

#[test]
fn every_truncation_and_bit_flip_is_refused_with_its_cause() {
    let bytes = World::new().save().unwrap().into_bytes();
    for length in 0..bytes.len() {
        assert!(refusal(&bytes[..length]).contains("truncated"));
    }
    for bit in HEADER * 8..bytes.len() * 8 {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(refusal(&flipped).contains("damaged"));
    }
    assert!(refusal(&[&bytes[..], b"\n"].concat()).contains("damaged"));
}

#[test]
fn foreign_and_newer_files_are_told_apart() {
    assert!(refusal(b"PK\x03\x04 and so on, and so on").contains("this is not a rankfile save"));
    let (mut world, mut schedule) = program().unwrap();
    assert!(refusal(&record(&mut world, &mut schedule, 1).to_bytes()).contains("this is a replay, not a save"));
    let mut newer = world.save().unwrap().into_bytes();
    assert!(
        Replay::from_bytes(&newer)
            .unwrap_err()
            .to_string()
            .contains("this is a save, not a replay")
    );
    newer[8] = 2;
    assert!(refusal(&newer).contains("it has format 2, which is newer"));
}

#[test]
fn a_claim_of_four_billion_slots_is_refused_at_once() {
    let mut bytes = World::new().save().unwrap().into_bytes();
    // The first section is its length and then numbers of one byte each, of which the last counts the blocks.
    let last = HEADER + usize::from(bytes[HEADER]);
    bytes.splice(last..=last, [0xa0, 0xd9, 0xe6, 0x1d]);
    bytes[HEADER] += 3;
    let message = World::new()
        .load(&Save::from_bytes(reseal(bytes)).unwrap())
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("a count is larger than the file can hold"),
        "{message}"
    );
}

#[test]
fn a_forged_parent_cycle_is_refused() {
    let mut world = World::new();
    let entities = world.spawn_batch([(); 3]);
    world.insert(entities[1], Parent(entities[2])).unwrap();
    let mut bytes = world.save().unwrap().into_bytes();
    let name = bytes.windows(6).rposition(|window| window == b"Parent").unwrap();
    // After the name come the block, its word, the value's tag, and a varint whose fifth byte holds the slot.
    bytes[name + 6 + 1 + 8 + 1 + 4] = 1 << 4;
    let message = world
        .load(&Save::from_bytes(reseal(bytes)).unwrap())
        .unwrap_err()
        .to_string();
    assert!(message.contains("an entity is its own ancestor"), "{message}");
}

/// Yields copies of a file with one byte changed behind a valid checksum.
fn forgeries(bytes: Vec<u8>, count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = Rng::new(1);
    (0..count).map(move |_| {
        let mut forged = bytes.clone();
        forged[HEADER + rng.below((bytes.len() - HEADER - 16) as u64) as usize] ^= 1 << rng.below(8);
        reseal(forged)
    })
}

#[test]
fn a_forged_save_loads_whole_or_changes_nothing() {
    let (mut world, mut schedule) = played();
    let (good, mut outcomes) = (world.snapshot(), [0, 0]);
    let before = world.checksum();
    for save in forgeries(world.save().unwrap().into_bytes(), 1_000).filter_map(|bytes| Save::from_bytes(bytes).ok()) {
        let loaded = world.load(&save).is_ok();
        outcomes[usize::from(loaded)] += 1;
        if loaded {
            world.assert_invariants();
            save.dump().unwrap();
            world.clear();
            world.restore(&good).unwrap();
        }
        assert_eq!(world.checksum(), before);
    }
    assert!(outcomes[0] > 100 && outcomes[1] > 100, "{outcomes:?}");
    advance(&mut world, &mut schedule, 1);
}

#[test]
fn a_forged_replay_never_plays_to_another_end() {
    let (mut world, mut schedule) = program().unwrap();
    let bytes = record(&mut world, &mut schedule, 12).to_bytes();
    let (end, mut refused) = (world.checksum(), 0);
    for forged in forgeries(bytes, 500) {
        let played = Replay::from_bytes(&forged).and_then(|replay| Playback::new(&mut world, replay));
        match played.and_then(|mut playback| playback.seek(&mut world, &mut schedule, 12)) {
            Ok(()) => assert_eq!(world.checksum(), end),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 400);
}
