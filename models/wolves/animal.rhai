// What sheep and wolves have in common.

fn bear(kind, cell, energy) {
    spawn(kind, #{ Position: #{ at: cell }, Animal: #{ energy: energy } });
}

// Each of a kind steps towards food and away from danger. `eat` takes what it finds, and returns the energy in that.
fn forage(kind, food, danger, eat, births) {
    for animal in in_random_order(kind) {
        let found = walk4(animal, food, danger);
        let energy = get(animal, "Animal", "energy") - 1.0;
        if found != () {
            energy += call(eat, found);
        }
        if energy < 0.0 {
            despawn(animal);
        } else if chance(births) {
            energy /= 2.0;
            bear(kind, position(animal), energy);
        }
        set(animal, "Animal", "energy", energy);
    }
}
