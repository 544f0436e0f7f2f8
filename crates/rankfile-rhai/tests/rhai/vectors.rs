//! Vectors in scripts, in fields and in saves.

use crate::model::{empty_world, failure, project, stage_of, value};
use crate::*;

#[test]
fn arithmetic() {
    for (expression, expected) in [
        ("vec2(1, 2) + vec2(0.5, 1) * 2 - 2.0 * vec2(1, 1) / 4", "vec2(1.5, 3.5)"),
        (
            "{ let v = -vec2(1, 2); v.x = 3; v += v; v.y *= 2; v }",
            "vec2(6.0, -8.0)",
        ),
        (
            "[vec2(3, 4).length(), dot(vec3(1, 2, 3), vec3(4, 5, 6))]",
            "[5.0, 32.0]",
        ),
        (
            "[unit(vec2(3, 4)), unit(vec2(0, 0))]",
            "[vec2(0.6, 0.8), vec2(0.0, 0.0)]",
        ),
        (
            "[vec2(0, 4).limit(2), vec2(0, 1).limit(2)]",
            "[vec2(0.0, 2.0), vec2(0.0, 1.0)]",
        ),
        ("cross(vec3(1, 0, 0), vec3(0, 1, 0))", "vec3(0.0, 0.0, 1.0)"),
        ("vec2(2, 0).rotate(0.5).angle() == 0.5", "true"),
        (
            "[[1.5, -0.5].to_vector().floor() == vec2(1, -1), vec2(1, 2) == vec3(1, 2, 0)]",
            "[true, false]",
        ),
    ] {
        assert_eq!(eval(&format!("`${{{expression}}}`")), format!("{expected:?}"));
    }
    assert_has(&failure("", "", "vec2(1, 2) + vec3(1, 2, 3)"), "do not go together");
    assert_has(&failure("", "", "vec2(1, 2).z"), "has no `z`");
    assert_has(&failure("", "", "vec2(1, 2) + 1"), "`vector + int`");
}

#[test]
fn a_field_that_is_declared_as_a_vector_is_read_as_one() {
    let beast = r#"spawn("Beast", #{ Animal: #{ heading: vec2(1, 2), route: [vec2(3, 4)], pair: [5.0, 6.0] } });
                   set_resource("Weather", "wind", vec2(7, 8));"#;
    let block = r#"let e = first("Animal");
        let whole = e.get("Animal");
        let read = [e.get("Animal", "heading"), whole.heading, whole.route[0], e.get("Animal", "route.0"), whole.pair,
                    e.get("Animal", "heading.1"), resource("Weather", "wind"), resource("Weather").wind];
        read.map(|it| type_of(it))"#;
    let expected = r#"["vector", "vector", "vector", "vector", "array", "f64", "vector", "vector"]"#;
    assert_eq!(value("", beast, block), expected);
}

#[test]
fn a_vector_on_this_is_still_one_after_a_load() {
    let main = r#"const STEP = vec2(1, 0.5);
        fn start() { this.trail = [vec2(0, 0)]; this.posing = #{ "$vector": [1, 2] }; }
        fn update(dt) { this.trail[0] += STEP; this.kinds = type_of(this.trail[0]) + type_of(this.posing); }"#;
    let project = project("", main, &[]);
    let mut stage = stage_of(&project);
    let save = stage.tick().world.save().unwrap();
    let (fields, checksum) = (stage.tick().fields(), stage.world.checksum());

    stage.world = empty_world();
    let content = stage.world.compile(&project).unwrap();
    stage.world.set_content(content).unwrap();
    stage.world.load(&save).unwrap();
    assert_eq!(stage.tick().fields(), fields);
    assert_eq!(stage.world.checksum(), checksum);
    assert_eq!(stage.field("kinds"), r#""vectorvector""#);
}
