fn start() {
    look_around();
}

// First all the unhappy move. Only then does anyone look around.
fn update(dt) {
    for home in in_random_order(#{ "Household.alike <": param("wanted") }) {
        set_position(home, random_empty_cell() ?? home);
    }
    look_around();
}

fn look_around() {
    for colour in ["Orange", "Blue"] {
        let homes = query(colour);
        set_each(homes, "Household", "alike", neighbour_share(homes, colour));
    }
}
