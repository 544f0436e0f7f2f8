// Grass grows back only in the wolves' ticks, so the order of scripts does not matter to it.
fn update(dt) {
    for patch in query(#{ "Grass.back_at": tick() }) {
        patch.set("Grass", "grown", true);
    }
}
