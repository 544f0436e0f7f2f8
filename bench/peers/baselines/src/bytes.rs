//! The values of the frame's world in one flat array: no handles, no presence bits, no gaps.

use harness::workload::frame::{self, Frames};
use harness::workload::state::{self, TileMap, nudge};
use harness::{Digest, Job};
use xxhash_rust::xxh3::xxh3_128;

#[derive(Default)]
struct Flat {
    floats: Vec<f32>,
    /// The label and the number of floats of each value.
    values: Vec<(&'static str, usize)>,
}

impl Flat {
    fn new(frames: &Frames) -> Self {
        let mut flat = Self::default();
        for seed in &frames.seeds {
            let components: [(_, _, &[f32]); 7] = [
                (0, "pos", &seed.pos()),
                (0, "vel", &seed.vel()),
                (frame::ACC, "acc", &seed.acc()),
                (frame::DRAG, "drag", &[seed.value]),
                (frame::HEALTH, "health", &[seed.value]),
                (frame::REGEN, "regen", &[seed.value]),
                (frame::HEAT, "heat", &[seed.value]),
            ];
            for (_, label, value) in components.into_iter().filter(|&(bit, ..)| seed.kind & bit == bit) {
                flat.floats.extend(value);
                flat.values.push((label, value.len()));
            }
        }
        flat
    }

    fn nudge(&mut self) {
        nudge(&mut self.floats);
    }

    fn checksum(&mut self) -> u128 {
        // SAFETY: floats have no padding, so all of their bytes are initialised.
        xxh3_128(unsafe { std::slice::from_raw_parts(self.floats.as_ptr().cast(), size_of_val(&self.floats[..])) })
    }

    fn digest(&mut self) -> Digest {
        let mut rest = &self.floats[..];
        Digest::of(|digest| {
            for &(label, length) in &self.values {
                digest.floats(label, rest.split_off(..length).expect("the lengths add up"));
            }
        })
    }
}

/// One copy each way, into memory that is already there.
pub fn snapshot(frames: &Frames) -> Job<'_> {
    state::snapshot(
        Flat::new(frames),
        Vec::new(),
        Flat::nudge,
        |flat, copy| copy.clone_from(&flat.floats),
        |flat, copy| flat.floats.copy_from_slice(copy),
        Flat::digest,
    )
}

/// One call of the 128-bit XXH3.
pub fn checksum(frames: &Frames) -> Job<'_> {
    state::checksum(Flat::new(frames), Flat::nudge, Flat::checksum, Flat::digest)
}

/// The whole map is copied and hashed.
pub fn tile_map(map: &TileMap) -> Job<'_> {
    map.job(
        (map.tiles.clone(), Vec::new()),
        |(tiles, copy), index| {
            tiles[index] += 1;
            copy.clone_from(tiles);
            // SAFETY: integers have no padding.
            xxh3_128(unsafe { std::slice::from_raw_parts(tiles.as_ptr().cast(), size_of_val(&tiles[..])) })
        },
        |(tiles, _)| tiles.clone(),
    )
}
