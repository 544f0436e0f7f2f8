fn start() {
    let young = spawn("Thing", #{ Mind: #{ plan: #{ Chase: #{ who: me() } } } });
    young.set_parent(me());
    young.move_to("young");
    young.insert("Side", 2);
    young.set_enabled(false);
}
fn update(dt) {
    for e in query(#{ with: ["Sack"], without: "Parent", group: "things", is_a: "Thing", disabled: true }) {
        if e != me() { e.remove("Mind"); e.attach("main"); e.detach("main"); e.despawn_as("Thing"); }
    }
    this.found = [first(#{ index: #{ Side: 1 } }), count(#{ base_name: "Thing." }), me().children()];
    if tick() == 2 { move_group("young", "old"); despawn_group("old"); detach(); }
}
fn stop() { spawn("Actor"); }
