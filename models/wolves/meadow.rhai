import "animal";

// Sheep act in even ticks and wolves in odd ones, so each kind sees the other's births and deaths.
fn update(dt) {
    if tick() % 2 == 0 {
        forage("Sheep", #{ "Grass.grown": true }, "Wolf", graze, param("sheep_births"));
    } else {
        // A sheep that another wolf has just eaten is there until the tick ends.
        forage("Wolf", #{ with: "Sheep", "Animal.energy >=": 0 }, (), devour, param("wolf_births"));
        set_each(query(#{ "Grass.back_at": tick() }), "Grass", "grown", true);
    }
}

fn graze(patch) {
    set(patch, "Grass", "grown", false);
    set(patch, "Grass", "back_at", tick() + 2 * param("regrowth") + 1);
    param("sheep_meal")
}

fn devour(sheep) {
    set(sheep, "Animal", "energy", -1);
    despawn(sheep);
    param("wolf_meal")
}
