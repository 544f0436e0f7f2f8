// What sheep and wolves have in common.

// A step is two ticks. Births and deaths apply between ticks, so each kind sees all that the other has done.
fn is_turn_of_sheep() {
    tick() % 2 == 0
}

fn bear(kind, cell, energy) {
    spawn(kind, #{ Position: #{ at: cell }, Animal: #{ energy: energy } });
}

// The end of a step, after a meal that may be 0.
fn live_on(kind, meal, births) {
    let energy = me().get("Animal", "energy") - 1 + meal;
    if energy < 0 {
        me().despawn();
    } else if chance(births) {
        energy /= 2;
        bear(kind, me().position(), energy);
    }
    me().set("Animal", "energy", energy);
}
