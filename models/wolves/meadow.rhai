// Grass grows back in the wolves' ticks, so the order of scripts does not matter to it.
fn update(dt) {
    if tick() % 2 == 1 {
        for patch in query(#{ "Grass.back_at": tick() }) {
            set(patch, "Grass", "grown", true);
        }
    }
}
