//! XXH3-128 of a long input, most of which is as it was last time. The result is always that of `xxh3_128`.
//!
//! XXH3 cuts a long input into blocks. Each adds a sum to eight lanes, which are then scrambled. The sum depends on the
//! block alone, so it can be kept even if an earlier block changes, which a streaming hasher does not allow.

use std::array;

use xxhash_rust::const_xxh3::const_custom_default_secret;
use xxhash_rust::xxh3::xxh3_128;

type Lanes = [u64; 8];

const STRIPE: usize = size_of::<Lanes>();
const BLOCK: usize = 16 * STRIPE;

const SECRET: [u8; 192] = const_custom_default_secret(0);
// Where in the secret each step finds its key.
const SCRAMBLE_KEY: usize = 128;
const LAST_STRIPE_KEY: usize = 121;
const LOW_HALF_KEY: usize = 11;
const HIGH_HALF_KEY: usize = 117;

const PRIME32_1: u64 = 0x9e37_79b1;
const PRIME64_1: u64 = 0x9e37_79b1_85eb_ca87;
const PRIME64_2: u64 = 0xc2b2_ae3d_27d4_eb4f;
const FIRST_LANES: Lanes = [
    0xc2b2_ae3d,
    PRIME64_1,
    PRIME64_2,
    0x1656_67b1_9e37_79f9,
    0x85eb_ca77_c2b2_ae63,
    0x85eb_ca77,
    0x27d4_eb2f_1656_67c5,
    PRIME32_1,
];

/// The sums of the last input's second block and of those after it, or of the first few of these.
#[derive(Default)]
pub(super) struct BlockSums(Vec<Lanes>);

impl BlockSums {
    /// Hashes `input`, which from its second block up to the byte `unchanged` must equal that of the last call.
    pub fn hash(&mut self, input: &[u8], unchanged: usize) -> u128 {
        // The last byte is never in a block that is scrambled.
        let (blocks, _) = input[..input.len().saturating_sub(1)].as_chunks::<BLOCK>();
        let reusable = (unchanged / BLOCK).min(blocks.len()).saturating_sub(1);
        self.0.truncate(reusable);
        if reusable == 0 {
            // The library is faster on bytes that are all new.
            return xxh3_128(input);
        }
        let new_blocks = &blocks[1 + self.0.len()..];
        self.0.extend(new_blocks.iter().map(sum_of_stripes));

        let mut lanes = FIRST_LANES;
        add_and_scramble(&mut lanes, &sum_of_stripes(&blocks[0]));
        for sum in &self.0 {
            add_and_scramble(&mut lanes, sum);
        }
        add_stripes(&mut lanes, &input[blocks.len() * BLOCK..input.len() - 1], 0);
        add_stripes(&mut lanes, &input[input.len() - STRIPE..], LAST_STRIPE_KEY);

        let length = input.len() as u64;
        let low = merge(&lanes, LOW_HALF_KEY, length.wrapping_mul(PRIME64_1));
        let high = merge(&lanes, HIGH_HALF_KEY, !length.wrapping_mul(PRIME64_2));
        u128::from(high) << 64 | u128::from(low)
    }
}

#[inline(always)]
fn read_lanes(bytes: &[u8]) -> Lanes {
    let (words, _) = bytes[..STRIPE].as_chunks();
    array::from_fn(|lane| u64::from_le_bytes(words[lane]))
}

fn sum_of_stripes(block: &[u8; BLOCK]) -> Lanes {
    let mut sum = Lanes::default();
    add_stripes(&mut sum, block, 0);
    sum
}

/// Adds the whole stripes in `bytes`. Each one's key lies eight bytes after that of the one before.
fn add_stripes(lanes: &mut Lanes, bytes: &[u8], first_key: usize) {
    for (number, stripe) in bytes.as_chunks::<STRIPE>().0.iter().enumerate() {
        let (words, key) = (read_lanes(stripe), read_lanes(&SECRET[first_key + 8 * number..]));
        for lane in 0..lanes.len() {
            let keyed = words[lane] ^ key[lane];
            let product = (keyed & 0xffff_ffff) * (keyed >> 32);
            lanes[lane] = lanes[lane].wrapping_add(product).wrapping_add(words[lane ^ 1]);
        }
    }
}

#[inline(always)]
fn add_and_scramble(lanes: &mut Lanes, sum: &Lanes) {
    let key = read_lanes(&SECRET[SCRAMBLE_KEY..]);
    for lane in 0..lanes.len() {
        let added = lanes[lane].wrapping_add(sum[lane]);
        lanes[lane] = (added ^ (added >> 47) ^ key[lane]).wrapping_mul(PRIME32_1);
    }
}

/// One half of the result.
fn merge(lanes: &Lanes, key: usize, mut hash: u64) -> u64 {
    let key = read_lanes(&SECRET[key..]);
    for lane in (0..lanes.len()).step_by(2) {
        let product = u128::from(lanes[lane] ^ key[lane]) * u128::from(lanes[lane + 1] ^ key[lane + 1]);
        hash = hash.wrapping_add(product as u64 ^ (product >> 64) as u64);
    }
    hash = (hash ^ (hash >> 37)).wrapping_mul(0x1656_6791_9e37_79f9);
    hash ^ (hash >> 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same numbers in each run, below a limit.
    fn numbers() -> impl FnMut(usize) -> usize {
        let mut count = 0_u64;
        move |limit| {
            count += 1;
            (xxh3_128(&count.to_le_bytes()) % limit as u128) as usize
        }
    }

    #[test]
    fn every_length_hashes_as_in_the_library_growing_and_shrinking() {
        let (mut below, mut sums) = (numbers(), BlockSums::default());
        let mut input: Vec<u8> = (0..5 * BLOCK + 2).map(|_| below(256) as u8).collect();
        let mut last = 0;
        for length in (0..=input.len()).chain((0..input.len()).rev()) {
            input[below(BLOCK)] ^= 1;
            let input = &input[..length];
            assert_eq!(sums.hash(input, length.min(last)), xxh3_128(input), "{length} bytes");
            last = length;
        }
    }

    #[test]
    fn any_new_ending_hashes_as_in_the_library() {
        let (mut below, mut sums, mut input) = (numbers(), BlockSums::default(), Vec::new());
        for round in 0..1000 {
            let unchanged = input.len().saturating_sub(below(3 * BLOCK));
            input.truncate(unchanged);
            input.extend((0..below(3 * BLOCK)).map(|_| below(256) as u8));
            assert_eq!(sums.hash(&input, unchanged), xxh3_128(&input), "round {round}");
        }
    }

    #[test]
    fn unchanged_blocks_are_not_read_again() {
        let (mut sums, mut input) = (BlockSums::default(), vec![1; 8 * BLOCK]);
        let before = sums.hash(&input, input.len());
        input[BLOCK..7 * BLOCK].fill(2);
        assert_eq!(sums.hash(&input, input.len()), before);
    }
}
