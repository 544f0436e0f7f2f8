//! An index kept by hand: a `HashMap` from each key to its holders, in no order.

use harness::workload::Lookups;
use harness::{Digest, Job};
use std::collections::HashMap;
use std::hash::BuildHasher;

pub fn lookups<S: BuildHasher + Default + 'static>(lookups: &Lookups) -> Job<'_> {
    let mut keys = lookups.first.clone();
    let mut holders = HashMap::<u32, Vec<u32>, S>::default();
    for (index, &key) in keys.iter().enumerate() {
        holders.entry(key).or_default().push(index as u32);
    }
    Job::new(
        0,
        move |sum, run| {
            for &(index, key) in &lookups.ticks[run.tick] {
                let old_key = std::mem::replace(&mut keys[index], key);
                let old_holders = holders.get_mut(&old_key).unwrap();
                let place = old_holders.iter().position(|&holder| holder == index as u32);
                old_holders.swap_remove(place.unwrap());
                holders.entry(key).or_default().push(index as u32);
            }
            for key in 0..lookups.keys {
                for &index in holders.get(&key).map_or(&[][..], Vec::as_slice) {
                    *sum = Lookups::fold(*sum, key, index);
                }
            }
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
