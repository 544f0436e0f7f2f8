const TURN = PI() / 7.0;

fn start() {
    this.angle = random(0.0, 1.0);
    this.notes = #{};
}

fn update(dt) {
    this.angle += TURN * dt + tanh(me().get("Pos", "x") / 50.0);
    me().set("Vel", #{ x: cos(this.angle), y: pow(1.3, sin(this.angle)) });
    me().set("Charge", "level", ln(2.0 + exp(-this.angle % 3.0)));
    if chance(0.3) {
        let drone = spawn("Drone", #{ Pos: me().get("Pos") });
        drone.set_parent(me());
        drone.attach("Fuse");
    }
    let drones = query(#{ base_name: "Machine.", group: "swarm" });
    let here = me().get("Pos", "y");
    drones.sort(|a, b| abs(a.get("Pos", "y") - here) - abs(b.get("Pos", "y") - here));
    this.notes[`${random(0..4)}`] = [drones.get(0), `${this.angle}`, random(0..1 << 40)];
    send("Spark", #{ from: me(), power: drones.len() });
}

fn stop() {
    spawn("Queen");
}
