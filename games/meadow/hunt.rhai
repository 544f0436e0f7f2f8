// Catches at most one grazer in a tick, on the same patch.

fn update(dt) {
    let patch = me().parent();
    let energy = me().get("Life", "energy");
    if patch == () || energy <= 0.0 {
        return;
    }
    let hunter = me().get("Hunter");
    for prey in query(#{ parent: patch, with: "Grazer" }) {
        if prey.get("Life", "energy") > 0.0 && chance(hunter.skill) {
            // The despawn waits for the end of the tick. Without energy, the prey does nothing until then.
            prey.set("Life", "energy", 0.0);
            prey.despawn();
            me().set("Life", "energy", energy + hunter.meal);
            return;
        }
    }
}
