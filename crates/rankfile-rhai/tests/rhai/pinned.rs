//! Operation counts and results, as the first release gave them. They decide the future of every replay, so a
//! Rhai version or feature that fails here cannot be used. Never change an expected value.

use super::*;

const KINDS: &str = r#"
[component.Out]
laps = "int"
text = "string"
cells = "list"

[descriptor.Plain]

[descriptor.Probe]
scripts = ["probe"]
components.Out = {}

[[spawn]]
descriptor = "Probe"
"#;

const HELPERS: &str = "
    const TABLE = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17];
    const LONG = { let text = ``; text.pad(90000, `x`); text };
    fn twice(x) { x * 2 }
    fn bump() { this.n = 1; }";

/// Runs one update, and returns a field of `Out`.
fn output(body: &str, field: &str) -> Value {
    let mut world = World::new();
    world.register_language(Rhai::new()).unwrap();
    let source = format!("{HELPERS} fn update(dt) {{ {body} }}");
    let content = world.compile(&Project::from_files([("a.toml", KINDS), ("probe.rhai", &source)]));
    world.set_content(content.unwrap()).unwrap();
    world.populate().unwrap();
    world.run_scripts(1.0 / 60.0);
    let probe = world.read::<Entity>().into_iter().next().unwrap();
    world.field(probe, "Out", field).unwrap()
}

/// What a script writes stands when it runs out of operations, so the last lap shows what each lap cost.
/// Reading `LONG` uses up most operations quickly, which keeps the test short.
#[test]
fn operations_are_counted_as_released() {
    let cases = [
        (1879, r#""#),
        (
            626,
            r#"let x = 1 + 2 * lap; x -= 1; let y = dt / 2.0 > 0.5 || x != 3 && !true;"#,
        ),
        (
            1033,
            r#"if lap % 2 == 0 { continue; } else { switch lap { 1 => 0, 2..9 => 1, _ => 2 }; }"#,
        ),
        (
            295,
            r#"let i = 0; while i < 3 { i += 1; } do { i -= 1; } until i == 0; loop { break; }"#,
        ),
        (449, r#"twice(lap); this.bump(); [lap].map(twice);"#),
        (
            516,
            r#"let m = #{ a: [1, 2], b: () }; m.a[1] += 1; m["b"] = m.b?.c ?? 3; "a" in m;"#,
        ),
        (738, r#"let s = `lap ${lap}`; s += 'x'; s.to_upper().len();"#),
        (272, r#"cells.map(|x| x + lap).filter(|x| x > 1).reduce(|a, b| b);"#),
        (469, r#"cells.order(|a, b| b - a); TABLE.order();"#),
        (1292, r#"try { throw lap; } catch (e) { e; }"#),
        (861, r#"let big = []; big.pad(900, 0); big[5] = lap;"#),
        (
            323,
            r#"query("Out"); count(#{ with: ["Out"], group: "a" }); me().get("Out", "cells");"#,
        ),
        (738, r#"me().set("Out", "cells.5", lap); me().get("Out", "cells.5");"#),
        (
            202,
            r#"me().set("Out", "cells.5", "text"); me().set("Out", "cells.6", #{ a: TABLE });"#,
        ),
        (1088, r#"me().set("Out", #{ text: "" });"#),
    ];
    for (laps, lap) in cases {
        let body = format!(
            r#"let cells = []; cells.pad(500, "ab"); me().set("Out", "cells", cells); cells = [3, 1, 2];
            for i in 0..1350 {{ LONG; }}
            for lap in 0..1000000 {{ me().set("Out", "laps", lap); {lap} }}"#
        );
        assert_eq!(output(&body, "laps"), Value::Int(laps), "{lap}");
    }
}

#[test]
fn results_are_as_released() {
    let cases = [
        (
            r#"[7 / 2, -7 / 2, -7 % 3, 1 << 62, -8 >> 1, 7.5 % 2.0, 1 / 3.0, abs(-2), sign(-0.5)]"#,
            r#"[3, -3, -1, 4611686018427387904, -4, 1.5, 0.3333333333333333, 2, -1]"#,
        ),
        (
            r#"[`${0.1 + 0.2}`, `${1e21}`, `${1e-14}`, `${-0.0}`, `${100.0}`, to_hex(-1), to_binary(5)]"#,
            r#"["0.30000000000000004", "1e21", "1e-14", "0.0", "100.0", "ffffffffffffffff", "101"]"#,
        ),
        (
            r#"[0.1 + 0.2 == 0.3, 0.1 + 0.2 > 0.3, 1e-17 == 0.0, 1e-17 > 0.0, 1e-17 < 2e-17, 1 == 1.0]"#,
            r#"[true, false, true, false, true, true]"#,
        ),
        (
            r#"let inf = parse_float("inf"); let nan = parse_float("NaN"); [1.0 < inf, 1.0 > -inf, inf == inf, inf != 1.0, 0.0 < inf, nan != nan, !is_finite(inf)]"#,
            r#"[false, false, false, false, false, false, true]"#,
        ),
        (
            r#"let inf = parse_float("inf"); let nan = parse_float("NaN"); [min(1.0, inf), max(1.0, inf), clamp(inf, 0.0, 2.0), [inf, 1.0].order()]"#,
            r#"[1.0, inf, 2.0, [1.0, inf]]"#,
        ),
        (
            r#"let a = [3, 1, 2, 1]; a.dedup(); a.splice(1, 1, [8, 9]); [a.index_of(9), a.extract(-2), a.drain(|x| x > 8), a]"#,
            r#"[2, [2, 1], [9], [3, 8, 2, 1]]"#,
        ),
        (
            r#"let s = " Éa,b "; s.trim(); [s.to_lower(), s.split(","), s.sub_string(1, 2), s.index_of("b"), s[-1], s < "a"]"#,
            r#"["éa,b", ["Éa", "b"], "a,", 3, b, false]"#,
        ),
        (
            r#"let m = #{ b: 1, a: 2 } + #{ c: () }; [m.keys(), m.values(), m.to_json(), type_of(m), type_of(me())]"#,
            r#"[["a", "b", "c"], [2, 1, ()], "{\"a\":2,\"b\":1,\"c\":null}", "map", "entity"]"#,
        ),
        (
            r#"[random(), random(0..6), random(-1.0, 1.0), pick(TABLE), sin(1), pow(2, 0.5), round(2.5), to_int(-1.9)]"#,
            r#"[0.3245752680314067, 2, -0.28076558470528945, 1, 0.8414709848078965, 1.4142135623730951, 3.0, -1]"#,
        ),
        (
            r#"let caught; try { 9223372036854775807 + 1 } catch (e) { caught = e.message; } caught"#,
            r#""Addition overflow: 9223372036854775807 + 1""#,
        ),
        (
            r#"let caught; try { me().get("Zzz") } catch (e) { caught = e; } caught"#,
            r#""unknown component `Zzz`; register or define it first""#,
        ),
    ];
    for (block, expected) in cases {
        let body = format!(r#"me().set("Out", "text", to_debug({{ {block} }}));"#);
        assert_eq!(output(&body, "text"), expected.into(), "{block}");
    }
}
