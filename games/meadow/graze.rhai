// Eats the grass underfoot.

fn update(dt) {
    let patch = me().parent();
    let energy = me().get("Life", "energy");
    if patch == () || energy <= 0.0 {
        return;
    }
    let grass = patch.get("Patch", "grass");
    let eaten = min(grass, me().get("Grazer", "bite"));
    patch.set("Patch", "grass", grass - eaten);
    me().set("Life", "energy", energy + eaten);
}
