fn update(dt) {
    let a = [5, 3, 3, 1];
    a.pad(6, 0); a.insert(-1, 7); a.splice(1, 2, [8]); a.sort(); a.dedup(); a.reverse(); a.chop(4); a[-1] += 1;
    this.a = [a.extract(1, 2), a.split(2), a.drain(0..1), a.retain(0, 1), a.shift(), a.get(9), a.index_of(3), 3 in a];
    let m = #{ a: 1, b: #{ c: [] } };
    m.mixin(#{ d: 2 }); m.fill_with(#{ e: 3 }); m.b.c.push(m.remove("a"));
    this.m = [m.keys(), m.values(), m.to_json(), m == #{}, type_of(m)];
}
