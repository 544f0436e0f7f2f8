// What sheep and wolves have in common.

fn bear(kind, cell, energy) {
    spawn(kind, #{ Position: #{ at: cell }, Animal: #{ energy: energy } });
}

// The end of a step, after a meal that may be 0.
fn live_on(animal, kind, meal, births) {
    let energy = get(animal, "Animal", "energy") - 1 + meal;
    if energy < 0 {
        despawn(animal);
    } else if chance(births) {
        energy /= 2;
        bear(kind, position(animal), energy);
    }
    set(animal, "Animal", "energy", energy);
}
