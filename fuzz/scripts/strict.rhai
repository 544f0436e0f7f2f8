// strict
fn update(dt) {
    this.turns = (this.turns ?? 0) + param("side");
    this.seen = this.seen?.last ?? #{ rule: param("rule") }["other"] ?? `${this.list[0] ?? 1}`.len();
    this.seen = #{ last: events("Call").map(|it| it.when ?? it.who) };
    send("Call", #{ who: me() });
    set_resource("Board", #{ at: [dt, 2], marks: [1, 9] });
    set_resource("Board", "marks.1", 3);
}
