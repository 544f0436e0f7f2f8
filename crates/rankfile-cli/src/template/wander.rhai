// The brain of every entity whose descriptor lists "wander" under `scripts`.
// Edit it during `rankfile run . --ticks 3600 --watch`, and the change applies at once.

// Runs once, before the first update. What is kept on `this` is saved with the world.
fn start() {
    this.heading = random(0.0, 2.0 * PI());
    this.steps = 0;
}

// Runs in every tick, which lasts `dt` seconds.
fn update(dt) {
    let legs = me().get("Legs");
    let at = me().get("Position");
    this.heading += random(-0.1, 0.1);
    me().set("Position", #{
        x: at.x + cos(this.heading) * legs.speed * dt,
        y: at.y + sin(this.heading) * legs.speed * dt,
    });

    this.steps += 1;
    if this.steps == legs.stamina {
        log(`${me().type_name()} is tired, and a fresh one takes over`);
        spawn(if me().is_a("Hare") { "Hare" } else { "Tortoise" }, #{ Position: at });
        me().despawn();
    }
}
