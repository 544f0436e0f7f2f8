//! Positions and cells in the project's space.

use crate::model::{PLANE, TORUS, failure, prepared, value};
use crate::*;

const FULL: &str = r#"for y in 0..4 { for x in 0..5 { put("Stone", x, y); } }"#;

#[test]
fn neighbours_and_cells_are_those_that_counting_steps_finds() {
    for (tables, wraps) in [(PLANE, false), (TORUS, true)] {
        for (x, y, reach) in [(0, 0, 1), (4, 3, 1), (2, 1, 0), (1, 3, 2), (3, 0, 7)] {
            for suffix in ["", "4"] {
                let steps = |a: i32, b: i32, side: i32| {
                    let direct = (a - b).abs();
                    if wraps { direct.min(side - direct) } else { direct }
                };
                let mut expected = Vec::new();
                for number in 0..20 {
                    let (across, up) = (steps(x, number % 5, 5), steps(y, number / 5, 4));
                    let distance = if suffix == "4" { across + up } else { across.max(up) };
                    if (1..=reach).contains(&distance) {
                        expected.push(number);
                    }
                }
                let block = format!(
                    "let place = vec2({x} + 0.75, {y});
                     [place.neighbours{suffix}({reach}).map(|it| it.position()), place.cells_around{suffix}({reach})]
                        .map(|cells| cells.map(|it| to_int(it.y * 5 + it.x)).order())"
                );
                assert_eq!(value(tables, FULL, &block), format!("{:?}", [&expected; 2]), "{block}");
            }
        }
    }
}

#[test]
fn a_cell_holds_all_that_lie_in_its_square() {
    let crowd = r#"put("Beast", 1, 1); put("Stone", 1.99, 1.5); put("Stone", 2, 1); put("Beast", 0.5, 0.5);"#;
    let it = |block| value(TORUS, crowd, block);
    assert_eq!(it("spots(occupants([1.5, 1]))"), "[[1.0, 1.0], [1.99, 1.5]]");
    assert_eq!(it(r#"spots(first("Animal").occupants())"#), "[[1.99, 1.5]]");
    assert_eq!(it(r#"first("Animal").neighbours().len()"#), "2");
    assert_eq!(it(r#"spots(first("Animal").neighbours("Rock"))"#), "[[2.0, 1.0]]");
    let asked =
        r#"[is_empty_cell([2, 1]), is_empty_cell([2, 1], "Animal"), is_empty_cell([7, 5]), is_empty_cell([3, 3])]"#;
    assert_eq!(it(asked), "[false, true, false, true]");
    assert_eq!(it(r#"[empty_cells().len(), empty_cells("Rock").len()]"#), "[17, 18]");
}

#[test]
fn every_empty_cell_is_as_likely_however_full_the_grid_is() {
    let three_holes = r#"for n in 0..20 { if n !in [0, 7, 19] { put("Stone", n % 5, n / 5); } }"#;
    let tally = "let hits = []; hits.pad(20, 0);
                 for n in 0..600 { let cell = random_empty_cell(); hits[to_int(cell.y * 5 + cell.x)] += 1; }
                 hits";
    let fields = prepared(PLANE, three_holes, tally).tick().fields();
    let hits: Vec<i64> = fields.get("it").unwrap().to().unwrap();
    for (cell, &count) in hits.iter().enumerate() {
        let expected = if [0, 7, 19].contains(&cell) { 160..240 } else { 0..1 };
        assert!(expected.contains(&count), "{hits:?}");
    }
    assert_eq!(value(PLANE, FULL, "random_empty_cell() == ()"), "true");
    assert_eq!(
        value(PLANE, FULL, r#"type_of(random_empty_cell("Animal"))"#),
        r#""vector""#
    );
}

#[test]
fn a_move_wraps_and_is_seen_at_once() {
    let two = r#"put("Beast", 2, 2); put("Beast", 0.5, 0);"#;
    let block = r#"let all = query("Animal");
        all[0].set_position(vec2(-0.5, 8));
        `${all[0].position()} ${all[0].offset(all[1])} ${distance(all[0], all[1])} ${all[1].within(1) == [all[0]]} ` +
            `${sum_offsets([0, 1], all)}`"#;
    let expected = r#""vec2(4.5, 0.0) vec2(1.0, 0.0) 1.0 true vec2(0.0, -2.0)""#;
    assert_eq!(value(TORUS, two, block), expected);
}

#[test]
fn a_position_of_whole_numbers_takes_the_cell() {
    let tables = r#"
        [space]
        component = "Voxel"
        size = [3, 3, 3]
        [component.Voxel]
        x = "int"
        y = "int"
        z = "int"
    "#;
    let block =
        r#"me().set_position([0.5, 1, 2.9]); [me().get("Voxel"), cells_around(me()).len(), cells_around4(me()).len()]"#;
    assert_eq!(
        value(tables, r#"me().insert("Voxel");"#, block),
        "[{ x = 0, y = 1, z = 2 }, 11, 4]"
    );
}

#[test]
fn a_move_that_fails_leaves_the_position_as_it_was() {
    let tables = "space.component = 'Low'\ncomponent.Low = { x = 'float', y = { type = 'float', max = 10 } }";
    let block = r#"try { me().set_position([5, 50]); } catch { } me().get("Low")"#;
    assert_eq!(value(tables, r#"me().insert("Low");"#, block), "{ x = 0.0, y = 0.0 }");
}

#[test]
fn a_rust_component_is_moved_only_if_its_x_and_y_give_its_place() {
    #[derive(Component, Clone, Default, Serialize, Deserialize)]
    #[component(space(x, y))]
    struct OnWall {
        x: f32,
        y: f32,
    }
    #[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[component(space(x, z))]
    struct OnFloor {
        x: f32,
        y: f32,
        z: f32,
    }
    let moving = |component| {
        let tables = format!("space.component = '{component}'");
        let mut stage = prepared(&tables, "", "me().set_position([0.1, 2]); me().position().y");
        stage.world.insert(stage.entity, OnWall::default()).unwrap();
        stage.world.insert(stage.entity, OnFloor::default()).unwrap();
        stage
    };
    assert_eq!(moving("OnWall").tick().field("it"), "2.0");
    let mut stage = moving("OnFloor");
    assert_has(&stage.failure(), "write it with `set`");
    assert_eq!(stage.world.get(stage.entity), Some(&OnFloor::default()));
}

#[test]
fn the_nearest_by_value_may_lie_behind_many_others() {
    let row = r#"for n in 0..40 { spawn("Beast", #{ Position: #{ at: [n / 10.0, 0] }, Animal: #{ age: n } }); }"#;
    let block = r#"nearest([0, 0], 2, #{ "Animal.age >": 36 }).map(|it| it.get("Animal", "age"))"#;
    assert_eq!(value(PLANE, row, block), "[37, 38]");
    assert_eq!(value(PLANE, row, r#"nearest([0, 0], 2, #{ "Animal.age": 99 })"#), "[]");
}

#[test]
fn mistakes_name_the_fix() {
    let one = r#"put("Beast", 1, 1);"#;
    let unsized_space = "[space]\ncomponent = 'Position'";
    for (tables, block, message) in [
        ("", "neighbours([1, 1])", "add a `[space]` table"),
        (unsized_space, "random_cell()", "the space has no size"),
        (&TORUS.replace('5', "5.5"), "occupants([1, 1])", "whole numbers"),
        (&TORUS.replace('5', "5.5"), "neighbours([1, 1])", "whole numbers"),
        (PLANE, "me().position()", "has no `Position`"),
        (PLANE, "me().walk()", "has no `Position`"),
        (PLANE, r#"first("Animal").walk4((), "Rok")"#, "`Rock`"),
        (PLANE, "neighbours(vec3(1, 1, 1))", "a `vec2` or an array of 2"),
        (PLANE, "neighbours([1, 1], -1)", "0 or more"),
        (unsized_space, "cells_around([1, 1], 1 << 62)", "raise `max_items`"),
        (PLANE, r#"first("Animal").set_position([5, 0])"#, "outside the space"),
        (TORUS, r#"first("Animal").set_position([0.0 / 0.0, 0])"#, "be finite"),
    ] {
        assert_has(&failure(tables, one, block), message);
    }
}

#[test]
fn a_share_counts_the_neighbours_that_match() {
    let some =
        r#"put("Stone", 0, 1); put("Stone", 0.5, 1.5); put("Beast", 0, 1); put("Beast", 4, 3); put("Beast", 0, 0);"#;
    let it = |block| value(TORUS, some, block);
    let shares = r#"[neighbour_share([0, 0], "Rock"), neighbour_share4([0, 0], #{ "Animal.age": 0 }) * 3,
                     neighbour_share([2, 2], 0, "Rock")]"#;
    assert_eq!(it(shares), "[0.5, 1.0, 0.0]");
    let shares = r#"[neighbour_share(query("Animal"), "Rock"), neighbour_share([], "Rock")]"#;
    assert_eq!(it(shares), "[[0.0, 0.0, 0.5], []]");
}

/// How often 400 walks of the first animal, each from `[0, 0]`, end in each cell.
fn ends_of(tables: &str, prepare: &str, call: &str) -> Vec<([i64; 2], i64)> {
    let block = format!(
        r#"let it = first("Animal"); let hits = []; hits.pad(20, 0);
           for n in 0..400 {{ it.set_position([0, 0]); {call}; let at = it.position(); hits[to_int(at.y * 5 + at.x)] += 1; }}
           hits"#
    );
    let prepare = format!(r#"put("Beast", 0, 0); {prepare}"#);
    let fields = prepared(tables, &prepare, &block).tick().fields();
    let hits: Vec<i64> = fields.get("it").unwrap().to().unwrap();
    let cells = (0..).map(|number| [number % 5, number / 5]);
    cells.zip(hits).filter(|&(_, count)| count > 0).collect()
}

#[test]
fn a_walk_ends_in_each_of_the_best_cells_as_often() {
    // A cell with two stones is no better than a cell with one.
    let stones = r#"put("Stone", 1, 0); put("Stone", 1.5, 0.5); put("Stone", 4, 0); put("Stone", 1, 1);"#;
    let guarded = &format!(r#"{stones} put("Beast", 1.2, 0);"#);
    for (tables, prepare, call, expected) in [
        (PLANE, "", "walk(it)", &[[1, 0], [0, 1], [1, 1]][..]),
        (TORUS, stones, "walk4(it)", &[[1, 0], [4, 0], [0, 1], [0, 3]]),
        (PLANE, "", r#"walk4(it, "Rock")"#, &[[1, 0], [0, 1]]),
        (TORUS, stones, r#"walk4(it, "Rock")"#, &[[1, 0], [4, 0]]),
        (TORUS, stones, r#"walk(it, "Rock")"#, &[[1, 0], [4, 0], [1, 1]]),
        (TORUS, stones, r#"walk4(it, (), "Rock")"#, &[[0, 1], [0, 3]]),
        (TORUS, guarded, r#"walk4(it, "Rock", "Animal")"#, &[[4, 0]]),
        (PLANE, guarded, r#"walk4(it, "Rock", "Animal")"#, &[[0, 1]]),
    ] {
        let (cells, counts): (Vec<_>, Vec<_>) = ends_of(tables, prepare, call).into_iter().unzip();
        assert_eq!(cells, expected, "{call}");
        let fair = 400 / counts.len() as i64;
        assert!(counts.iter().all(|it| (it - fair).abs() < 40), "{call}: {counts:?}");
    }
}

#[test]
fn a_walk_gives_one_that_it_sought_in_the_cell_where_it_ends() {
    let walked = |others: &str, call: &str| {
        let block = format!(r#"let it = first("Animal"); let met = {call}; spots([it, met].filter(|one| one != ()))"#);
        value(PLANE, &format!(r#"put("Beast", 0.5, 0); {others}"#), &block)
    };
    let stones = r#"put("Stone", 0.25, 0); put("Stone", 1.5, 0);"#;
    assert_eq!(walked(stones, r#"walk4(it, "Rock")"#), "[[1.0, 0.0], [1.5, 0.0]]");
    let guarded = format!(r#"{stones} put("Beast", 1, 0);"#);
    assert_eq!(walked(&guarded, r#"walk4(it, "Rock", "Animal")"#), "[[0.0, 1.0]]");
    // With no way out it stays just where it is, and does not meet itself.
    let trapped = format!(r#"{guarded} put("Beast", 0, 1);"#);
    let call = r#"walk4(it, "Rock", "Animal")"#;
    assert_eq!(walked(&trapped, call), "[[0.5, 0.0], [0.25, 0.0]]");
    assert_eq!(walked(&trapped, r#"walk4(it, "Animal", "Animal")"#), "[[0.5, 0.0]]");
}
