// A patch of ground, on which grass grows back.

const GROWTH = 2.0;     // in each tick
const MOST_GRASS = 10.0;

// Finds the four neighbours. The edges wrap round, so nobody gets stuck in a corner.
fn start() {
    let patches = query("Patch");
    let side = sqrt(patches.len()).to_int();
    let place = patches.index_of(me());
    let exits = [];
    for step in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
        let x = (place % side + step[0] + side) % side;
        let y = (place / side + step[1] + side) % side;
        exits.push(patches[y * side + x]);
    }
    me().set("Patch", "exits", exits);
}

fn update(dt) {
    me().set("Patch", "grass", min(me().get("Patch", "grass") + GROWTH, MOST_GRASS));
}
