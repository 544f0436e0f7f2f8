import "animal";

const WOLF = #{ is_a: "Wolf" };
const GROWN = #{ "Grass.grown": true };

fn update(dt) {
    if is_turn_of_sheep() {
        let safe = me().neighbours4("Grass").filter(|patch| patch.is_empty_cell(WOLF));
        me().set_position(pick(safe.query(GROWN)) ?? pick(safe) ?? me());
        live_on("Sheep", graze(), param("sheep_births"));
    }
}

fn graze() {
    for patch in me().occupants(GROWN) {
        patch.set("Grass", #{ grown: false, back_at: tick() + 2 * param("regrowth") + 1 });
        return param("sheep_meal");
    }
    0
}
