// What every animal does: it wanders, gets hungry, breeds and dies.

fn update(dt) {
    let patch = me().parent();
    if patch == () {
        // The first animals are dropped anywhere.
        me().set_parent(pick(query("Patch")));
        return;
    }

    let life = me().get("Life");
    let energy = life.energy - life.hunger;
    if energy <= 0.0 {
        energy = 0.0;
        me().despawn();
    } else if energy >= life.breeds_at {
        energy /= 2.0;
        spawn(life.young, #{ Life: #{ energy: energy } }).set_parent(patch);
    }
    me().set("Life", "energy", energy);

    // Like a birth or a death, the move happens after every script has had its turn.
    me().set_parent(pick(patch.get("Patch", "exits")));
}
