fn start() {
    look_around();
}

// First all the unhappy move, in a random order. Only then does anyone look around.
fn update(dt) {
    for home in shuffled(query(#{ "Household.happy": false })) {
        home.set_position(random_empty_cell() ?? home);
    }
    look_around();
}

fn look_around() {
    let wanted = param("wanted");
    for orange in [false, true] {
        let same = #{ "Household.orange": orange };
        for home in query(same) {
            let near = home.neighbours();
            let alike = near.count(same) / max(near.len(), 1.0);
            home.set("Household", "alike", alike);
            home.set("Household", "happy", alike >= wanted);
        }
    }
}
