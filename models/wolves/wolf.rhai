import "animal";

// A sheep that another wolf has just eaten is there until the tick ends.
const PREY = #{ with: "Sheep", "Animal.energy >=": 0 };

fn update(dt) {
    if tick() % 2 == 1 {
        let wolf = me();
        let scent = pick(cells_of(neighbours4(wolf, PREY)));
        set_position(wolf, scent ?? pick(cells_around4(wolf)));
        let meal = if scent == () { 0 } else { eat(pick(occupants(wolf, PREY))) };
        live_on(wolf, "Wolf", meal, param("wolf_births"));
    }
}

fn eat(sheep) {
    set(sheep, "Animal", "energy", -1);
    despawn(sheep);
    param("wolf_meal")
}
