//! A script's errors speak of what its author can see and change.

use super::*;

#[test]
fn errors_name_no_rust_type_and_no_rust_function() {
    for (body, expected) in [
        (
            "me().get(`Zzz`)",
            "unknown component `Zzz`: declare it in a `[component]` table",
        ),
        (
            "spawn(`Zzz`)",
            "unknown descriptor `Zzz`: define it in a `[descriptor]` table",
        ),
        ("send(`Zzzzz`)", "declare it in an `[event]` table"),
        (
            "query(#{ index: #{ Health: #{} } })",
            "not indexed: find its holders by `with`",
        ),
        (
            "random(0, 6)",
            "nothing fits `random(int, int)`: use `random()` or `random(float, float)` or `random(range)`",
        ),
        (
            "sqrt(`four`)",
            "nothing fits `sqrt(string)`: use `sqrt(float)` or `sqrt(int)`",
        ),
        ("despawn(1..2, || 1)", "nothing fits `despawn(range, closure)`"),
        ("sqrt(range(0, 9, 2))", "nothing fits `sqrt(range)`"),
        (
            "this.n + 1",
            "nothing fits `() + int`; `()` is what a field holds before it is set",
        ),
        ("me() * 1.5", "nothing fits `entity * float`"),
        ("let n = 1; if n {}", "expected bool, found int"),
        ("me().hp", "an entity has no property `hp`: use `get` and `set`"),
        ("let e = me(); e.hp = 1;", "an entity has no property `hp`"),
        ("this.pos.x", "there is no property `x` on `()`"),
        ("this.list[0]", "`[..]` cannot be used on `()`"),
        ("let a = [1]; let k = `x`; a[k]", "expected int, found string"),
        ("let m = #{}; for x in m {}", "`for` needs an array or a range"),
    ] {
        assert_has(&Stage::updating(body).failure(), expected);
    }
    let helper = "fn update(dt) { helper(); } fn helper() { this.n = 1; }";
    assert_has(&Stage::new(helper).failure(), "as in `this.helper()`");
}
