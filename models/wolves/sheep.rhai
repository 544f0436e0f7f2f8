import "animal";

// Sheep act in even ticks and wolves in odd ones, so each kind sees the other's births and deaths.
fn update(dt) {
    if tick() % 2 == 0 {
        let sheep = me();
        let wolves = neighbours4(sheep, "Wolf");
        let patch = pick(apart_from(neighbours4(sheep, #{ "Grass.grown": true }), wolves));
        let goal = patch ?? pick(apart_from(cells_around4(sheep), wolves));
        if goal == () {
            patch = pick(occupants(sheep, #{ "Grass.grown": true }));
        } else {
            set_position(sheep, goal);
        }
        live_on(sheep, "Sheep", if patch == () { 0 } else { graze(patch) }, param("sheep_births"));
    }
}

fn graze(patch) {
    set(patch, "Grass", "grown", false);
    set(patch, "Grass", "back_at", tick() + 2 * param("regrowth") + 1);
    param("sheep_meal")
}
