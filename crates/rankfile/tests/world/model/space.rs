//! Searches by place, against brute force over the model.

use super::ops::Kind;
use super::plain::Model;
use crate::common::*;

pub fn assert_space(world: &World, model: &Model, rng: &mut Rng) {
    let (space, side) = (world.space::<Wide>(), model.state.torus);
    let centre = [rng.range(0..40), rng.range(0..40)];
    let distance_squared = |value: u32| {
        let gaps = [value % 32, value / 32]
            .into_iter()
            .zip(centre)
            .map(|(at, from)| match side {
                Some(side) => {
                    let gap = (at % side).abs_diff(from % side);
                    gap.min(side - gap)
                }
                None => at.abs_diff(from),
            });
        gaps.map(|gap| gap * gap).sum::<u32>()
    };
    let enabled = model.state.entities.iter().filter(|(_, body)| !body.disabled);
    let holders =
        enabled.filter_map(|(&entity, body)| Some((distance_squared(*body.values.get(&Kind::Wide)?), entity)));
    let (mut holders, centre) = (list(holders), centre.map(f64::from));

    let within = holders.iter().filter(|&&(distance, _)| distance <= 100);
    assert_eq!(list(space.within(centre, 10.0)), list(within.map(|it| it.1)));
    holders.sort();
    holders.retain(|(_, entity)| model.state.entities[entity].has(Kind::Small));
    let nearest = space.among(&world.read::<&Small>()).nearest(centre, 5);
    assert_eq!(list(nearest), list(holders.iter().take(5).map(|it| it.1)));
}
