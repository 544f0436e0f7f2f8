import "animal";

fn start() {
    for cell in empty_cells() {
        let wait = if chance(0.5) { 0 } else { random(0..param("regrowth")) };
        spawn("Patch", #{ Position: #{ at: cell }, Grass: #{ grown: wait == 0, back_at: 2 * wait - 1 } });
    }
    for n in 0..param("sheep") {
        bear("Sheep", random_cell(), random() * 2 * param("sheep_meal"));
    }
    for n in 0..param("wolves") {
        bear("Wolf", random_cell(), random() * 2 * param("wolf_meal"));
    }
}
