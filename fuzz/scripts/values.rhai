fn update(dt) {
    let sack = me().get("Sack");
    me().set("Sack", "items.1", sack.items[3]);
    me().set("Sack", #{ n: -1, x: 0.0 / 0.0, text: `t${tick()}`, who: me(), extra: ['c', (), #{ "$some": () }] });
    me().set("Mind", "plan", #{ Go: [1.5, -3] });
    me().set("Mind", #{ big: "18446744073709551615", letter: 'x', seen: [[1, "Idle"]], heir: "Thing" });
    set_resource("Tally", "points", [1, 2]);
    this.all = [me().get("Mind"), resource("Tally", "points.1"), me().components(), me().group(), me().type_name()];
    send("Shout", #{ who: me() });
}
