//! Searches by place in scripts.

use crate::*;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(space(x, y))]
struct Spot {
    x: f32,
    y: f32,
}

#[test]
fn a_script_searches_from_where_it_has_just_moved() {
    let mut stage = Stage::updating(
        r#"me().set("Spot", "x", 9.0);
           this.near = within("Spot", me(), 2);
           this.owned = within("Spot", me(), 9.5, "Owner");
           this.nearest = nearest("Spot", me(), 2);
           this.at = nearest("Spot", [9, 0.0], 1);
           this.boxed = in_box("Spot", [0, 0], [8, 0], #{ without: "Owner" });
           this.way = offset("Spot", me(), this.nearest[0]).to_array();"#,
    );
    let spot = |x| Spot { x, y: 0.0 };
    stage.world.insert(stage.entity, spot(4.0)).unwrap();
    stage.world.set_torus::<Spot>([10.0, 10.0]).unwrap();
    let [a, b] = [7.0, 0.5].map(|x| stage.world.spawn(spot(x)));
    let owned = stage.world.spawn((spot(4.0), Owner(1)));
    stage.tick();
    assert_eq!(stage.field("near"), format!("[{a}, {b}]"));
    assert_eq!(stage.field("owned"), format!("[{owned}]"));
    assert_eq!(stage.field("nearest"), format!("[{b}, {a}]"));
    assert_eq!(stage.field("at"), "[0v1]");
    assert_eq!(stage.field("boxed"), format!("[{a}, {b}]"));
    assert_eq!(stage.field("way"), "[1.5, 0.0]");
}

#[test]
fn mistakes_name_the_fix() {
    let failure = |body| Stage::updating(body).failure();
    assert_has(&failure(r#"within("Pos", me(), 1)"#), "it is not indexed by place");
    assert_has(&failure(r#"within("Spot", me(), 1)"#), "has no `Spot`");
    assert_has(&failure(r#"within("Spot", [1, 2, 3], 1)"#), "an array of 2 numbers");
    assert_has(&failure(r#"within("Spot", [1, 2], "far")"#), "a radius is a number");
    assert_has(&failure(r#"nearest("Spot", [1, 2], -1)"#), "not negative");
}
