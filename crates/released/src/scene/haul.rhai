const CAPACITY = 12;

fn start() {
    this.trips = [];
    this.notes = #{ born: tick(), mood: () };
}

fn update(dt) {
    let cargo = me().get("Load");
    let driver = pick(query(#{ index: #{ Crew: random(0..11) }, without: "Dazed" }));
    me().set("Load", #{ tons: cargo.tons + random(0..=1), driver: driver, full: cargo.tons >= CAPACITY });
    me().set("Position", "x", me().get("Position", "x") + cargo.speed * dt * cos(random(0.0, 3.0)));
    this.notes.mood = `${count(#{ base_name: "Vehicle." })} of us`;
    if chance(0.2) {
        this.trips.push([driver, random()]);
        spawn("Body").set_parent(me());
    }
    if cargo.full {
        send("News", #{ Hauled: #{ tons: cargo.tons } });
        me().despawn();
    }
}

fn stop() {
    spawn(if me().has("Rails") { "Barrow" } else { "Cart" }, #{ Position: me().get("Position") });
}
