fn update(dt) {
    let s = " héllo, wörld ";
    s.trim(); s.pad(20, "-="); s.replace("l", "LL"); s.crop(1, 18); s[2] = 'é'; s.truncate(15); s.remove('o');
    this.a = [s.split(",", 2), s.sub_string(-3, 2), s.index_of("w", -9), s[1..4], s.to_upper(), s.to_chars(), s.pop(2)];
    for c in s.chars(1, 3) { print(c); }
    this.n = [parse_int("-12"), parse_float("1e3"), to_int(2.5), to_hex(255), abs(-1), 5[0..2]];
}
