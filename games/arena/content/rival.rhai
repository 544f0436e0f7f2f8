// The opponent of a solo game. It writes the same controls that a player's keys do.

fn start() {
    this.plan = "wait";
    this.think_in = 0;
}

fn update(dt) {
    this.think_in -= 1;
    if this.think_in > 0 {
        return;
    }
    // Its reaction time, in ticks. Lower is harder.
    this.think_in = random(6..13);

    let body = me().get("Body");
    let can_dash = me().get("Pilot", "recharging") == 0;

    for ship in query("Pilot") {
        let prey = ship.get("Body");
        let tempting = ship != me() && prey.ghost == 0 && ship.get("Pilot", "score") > 1;
        if can_dash && tempting && distance(body, prey) < 170.0 && chance(0.6) {
            this.plan = "ram";
            return head(prey.x + prey.vx * 0.12 - body.x, prey.y + prey.vy * 0.12 - body.y, true);
        }
    }
    for hazard in query("Hazard") {
        let mine = hazard.get("Body");
        if distance(body, mine) < 80.0 {
            this.plan = "dodge";
            return head(body.x - mine.x, body.y - mine.y, false);
        }
    }

    let best = ();
    let least = 1e9;
    for prize in query("Prize") {
        let place = prize.get("Body");
        let effort = distance(body, place) / sqrt(prize.get("Prize", "worth"));
        if effort < least {
            least = effort;
            best = place;
        }
    }
    if best == () {
        this.plan = "wait";
        return head(-body.x, -body.y, false);
    }
    this.plan = "collect";
    // Aiming against its own drift keeps it from circling the prize.
    let far = distance(body, best) > 260.0;
    head(best.x - body.x - body.vx * 0.15, best.y - body.y - body.vy * 0.15, far && chance(0.3));
}

fn distance(a, b) {
    hypot(a.x - b.x, a.y - b.y)
}

fn head(x, y, dash) {
    me().set("Controls", #{ x: x, y: y, dash: dash });
}
