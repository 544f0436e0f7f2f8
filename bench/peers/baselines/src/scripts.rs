//! Scripts as boxed trait objects in a `Vec`.

use harness::workload::scripts::{Scripts, update};
use harness::{DT, Digest, Job, Seed};

trait Script {
    fn update(&mut self, dt: f32);
    fn fields(&self) -> &[f32];
}

struct Brain<const KIND: usize>([f32; 2]);

impl<const KIND: usize> Script for Brain<KIND> {
    fn update(&mut self, dt: f32) {
        update::<KIND>(&mut self.0, dt);
    }

    fn fields(&self) -> &[f32] {
        &self.0
    }
}

fn script(seed: Seed) -> Box<dyn Script> {
    let fields = Scripts::fields(seed);
    match seed.kind {
        0 => Box::new(Brain::<0>(fields)),
        1 => Box::new(Brain::<1>(fields)),
        2 => Box::new(Brain::<2>(fields)),
        _ => Box::new(Brain::<3>(fields)),
    }
}

fn all(scripts: &Scripts) -> impl Iterator<Item = Box<dyn Script>> {
    scripts.churn.seeds.iter().copied().map(script)
}

fn digest<'s>(scripts: impl Iterator<Item = &'s Box<dyn Script>>) -> Digest {
    Digest::of(|digest| scripts.for_each(|script| digest.floats("script", script.fields())))
}

pub fn tight(scripts: &Scripts) -> Job<'_> {
    Job::new(
        Vec::from_iter(all(scripts)),
        |array, _| array.iter_mut().for_each(|script| script.update(DT)),
        |array| digest(array.iter()),
    )
}

pub fn holes(scripts: &Scripts) -> Job<'_> {
    let mut array = Vec::from_iter(all(scripts).map(Some));
    for &index in &scripts.removed {
        array[index] = None;
    }
    Job::new(
        array,
        |array, _| array.iter_mut().flatten().for_each(|script| script.update(DT)),
        |array| digest(array.iter().flatten()),
    )
}

/// A removal swaps the last script in and mends the two maps between a script's index and its place.
pub fn churn(scripts: &Scripts) -> Job<'_> {
    let mut place_of = Vec::from_iter(0..scripts.churn.seeds.len());
    let mut index_at = place_of.clone();
    Job::new(
        Vec::from_iter(all(scripts)),
        move |array, run| {
            let tick = &scripts.churn.ticks[run.tick];
            for old in tick {
                let place = place_of[old.index];
                array.swap_remove(place);
                index_at.swap_remove(place);
                if let Some(&moved) = index_at.get(place) {
                    place_of[moved] = place;
                }
            }
            for new in tick {
                place_of[new.index] = array.len();
                index_at.push(new.index);
                array.push(script(new.seed));
            }
            array.iter_mut().for_each(|script| script.update(DT));
        },
        |array| digest(array.iter()),
    )
}
