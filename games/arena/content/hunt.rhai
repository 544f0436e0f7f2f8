// A mine drifts after whoever leads, which gives the other a chance to catch up.

fn update(dt) {
    let thrust = 95.0;

    let leader = ();
    let lead = 0;
    for ship in query("Pilot") {
        let score = ship.get("Pilot", "score");
        if score > lead {
            leader = ship;
            lead = score;
        }
    }
    let body = me().get("Body");
    if !leader.is_alive() || body.ghost > 0 {
        return;
    }
    let prey = leader.get("Body");
    let angle = atan2(prey.y - body.y, prey.x - body.x);
    body.vx += cos(angle) * thrust * dt;
    body.vy += sin(angle) * thrust * dt;
    me().set("Body", body);
}
