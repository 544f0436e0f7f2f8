//! Saves with a right checksum that break one rule of the format each.

use rankfile::Save;
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::bad_files::{HEADER, reseal};

#[derive(Component, Clone, Serialize, Deserialize)]
struct TagA;
#[derive(Component, Clone, Serialize, Deserialize)]
struct TagB;

/// Why a save does not load after `edit`. It has `TagA` in slots 0 and 64, and `TagB` in slot 1.
fn refusal(edit: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut world = World::new();
    let entities = world.spawn_batch([(); 65]);
    [0, 64]
        .into_iter()
        .for_each(|slot| world.insert(entities[slot], TagA).unwrap());
    world.insert(entities[1], TagB).unwrap();
    let mut bytes = world.save().unwrap().into_bytes();
    edit(&mut bytes);
    world
        .load(&Save::from_bytes(reseal(bytes)).unwrap())
        .unwrap_err()
        .to_string()
}

fn after(bytes: &[u8], name: &str) -> usize {
    bytes
        .windows(name.len())
        .position(|window| window == name.as_bytes())
        .unwrap()
        + name.len()
}

#[test]
fn a_column_stored_twice_is_refused() {
    let message = refusal(|bytes| {
        let end = after(bytes, "TagB");
        bytes[end - 1] = b'A';
    });
    assert!(message.contains("its sections are out of order"), "{message}");
}

#[test]
fn a_block_stored_twice_is_refused() {
    let message = refusal(|bytes| {
        // The first block is its number, its word and one value's tag.
        let second = after(bytes, "TagA") + 1 + 8 + 1;
        assert_eq!(std::mem::take(&mut bytes[second]), 1);
    });
    assert!(message.contains("its blocks are out of order or empty"), "{message}");
}

#[test]
fn bytes_after_the_last_section_are_refused() {
    let message = refusal(|bytes| bytes.insert(bytes.len() - 16, 0));
    assert!(message.contains("it has bytes that belong to nothing"), "{message}");
}

#[test]
fn a_count_of_blocks_is_weighed_against_the_bytes_that_each_needs() {
    let message = refusal(|bytes| {
        // The header's length takes two bytes; then come its table of names and four numbers.
        let blocks = &mut bytes[HEADER + 2 + 1 + 4];
        assert_eq!(std::mem::replace(blocks, 3), 2);
    });
    assert!(
        message.contains("a count is larger than the file can hold"),
        "{message}"
    );
}

#[test]
fn a_file_that_is_longer_than_it_says_is_refused_whatever_its_hash() {
    let mut bytes = World::new().save().unwrap().into_bytes();
    bytes.extend(xxhash_rust::xxh3::xxh3_128(&bytes).to_le_bytes());
    assert!(Save::from_bytes(bytes).unwrap_err().to_string().contains("damaged"));
}
