// A star wanders, and runs from any ship that comes near. It takes a dash, or a corner, to catch one.

fn start() {
    this.course = random(0.0, 2.0 * PI());
}

fn update(dt) {
    let wander = 140.0;
    let panic = 640.0;
    let alarm = 190.0;

    let body = me().get("Body");
    let thrust = wander;
    this.course += random(-0.15, 0.15);
    if body.x.abs() > 420.0 || body.y.abs() > 240.0 {
        this.course = atan2(-body.y, -body.x);
    }
    for ship in query("Pilot") {
        let threat = ship.get("Body");
        let distance = hypot(body.x - threat.x, body.y - threat.y);
        if distance < alarm {
            alarm = distance;
            thrust = panic;
            this.course = atan2(body.y - threat.y, body.x - threat.x);
        }
    }
    body.vx += cos(this.course) * thrust * dt;
    body.vy += sin(this.course) * thrust * dt;
    me().set("Body", body);
}
