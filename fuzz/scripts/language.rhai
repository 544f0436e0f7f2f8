const TABLE = [3, 1.5, 2];
fn half(x) { switch x { 0 => (), 1..3 if x > 1 => 1, _ => x / 2 } }
fn update(dt) {
    let n = random(0..6) + (1 << 3) % 5;
    this.list = TABLE.order(|a, b| b - a).map(|x| x * n).zip([1, 2], |a, b| a + b).filter(|x| x > 0);
    this.sum = this.list.reduce(|a, b| (a ?? 0) + b, 0) + pow(2, dt) + clamp(n, 0, 9);
    do { n = half(n); } until n == () || n < 1;
    try { throw #{ n: n }; } catch (e) { this.e = e?.n; }
    this.last = loop { break pick(TABLE); };
    for (x, i) in range(9, 0, -4) { log(x[i]); }
}
