import "animal";

// A sheep that another wolf has just eaten is there until the tick ends.
const PREY = #{ is_a: "Sheep", "Animal.energy >=": 0 };

fn update(dt) {
    if !is_turn_of_sheep() {
        let around = me().cells_around4();
        me().set_position(pick(around.filter(|cell| !cell.is_empty_cell(PREY))) ?? pick(around));
        live_on("Wolf", hunt(), param("wolf_births"));
    }
}

fn hunt() {
    let sheep = pick(me().occupants(PREY));
    if sheep == () {
        return 0;
    }
    sheep.set("Animal", "energy", -1);
    sheep.despawn();
    param("wolf_meal")
}
