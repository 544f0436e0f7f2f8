//! Filters by value, and statistics of many entities.

use crate::model::{empty_world, failure, prepared, project, value};
use crate::*;

const HERD: &str = r#"
    for n in 0..5 {
        let kind = if n < 2 { "wolf" } else { "sheep" };
        spawn("Beast", #{ Animal: #{ age: n, energy: n * 0.5, tame: n == 4, kind: kind, heading: [n, 1] } });
    }
    spawn("Stone");"#;

#[test]
fn a_filter_compares_fields() {
    for (filter, ages) in [
        (r#""Animal.kind": "wolf""#, "[0, 1]"),
        (r#""Animal.kind !=": "wolf", "Animal.age <": 4"#, "[2, 3]"),
        (r#""Animal.age>=": 3"#, "[3, 4]"),
        (r#""Animal.age <=": 0.5"#, "[0]"),
        (r#""Animal.energy >": 1"#, "[3, 4]"),
        (r#""Animal.energy ==": 1"#, "[2]"),
        (r#""Animal.heading.0": 3"#, "[3]"),
        (r#""Animal.heading": vec2(2, 1)"#, "[2]"),
        (r#""Animal.heading": [2, 1]"#, "[2]"),
        (r#""Animal.tame": true, without: "Rock""#, "[4]"),
    ] {
        let block = format!(
            r#"let filter = #{{ {filter} }};
               let found = query(filter);
               let all = query(#{{}});
               if count(filter) != found.len() || all.count(filter) != found.len() {{ throw "counts differ"; }}
               if first(filter) != found[0] || all.query(filter) != found {{ throw "entities differ"; }}
               found.map(|it| it.get("Animal", "age"))"#
        );
        assert_eq!(value("", HERD, &block), ages, "{filter}");
    }
}

#[test]
fn rust_components_are_read_too() {
    let mut stage =
        Stage::updating(r#"this.it = [count(#{ "Pos.x >": 1, "Owner ==": 7 }), sum("Owner"), mean("Pos").x];"#);
    for (x, owner) in [(1.0, 7), (2.0, 7), (3.0, 8)] {
        stage.world.spawn((Pos { x, y: 0.0 }, Owner(owner)));
    }
    assert_eq!(stage.tick().field("it"), "[1, 22, 1.5]");
}

#[test]
fn a_misspelt_variant_of_a_rust_enum_is_an_error() {
    #[derive(Clone, Serialize, Deserialize)]
    enum Condition {
        Well,
        Ill,
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Patient {
        state: Condition,
    }
    let counting = |variant: &str| {
        let mut stage = Stage::updating(&format!(r#"this.it = count(#{{ "Patient.state": "{variant}" }});"#));
        stage
            .world
            .spawn_batch([Condition::Well, Condition::Ill].map(|state| Patient { state }));
        stage
    };
    assert_eq!(counting("Ill").tick().field("it"), "1");
    assert_has(&counting("Il").failure(), "`Il`");
}

#[test]
fn a_statistic_takes_an_array_of_names_for_a_filter() {
    assert_eq!(value("", HERD, r#"sum(["Animal", "Position"], "Animal.age")"#), "10");
}

#[test]
fn statistics_keep_the_kind_of_their_values() {
    for (block, expected) in [
        (
            r#"[sum("Animal.age"), sum("Animal.energy"), sum("Animal.tame")]"#,
            "[10, 5.0, 1]",
        ),
        (
            r#"[mean("Animal.age"), mean("Animal.tame"), variance("Animal.age")]"#,
            "[2.0, 0.2, 2.0]",
        ),
        (r#"[minimum("Animal.age"), maximum("Animal.energy")]"#, "[0, 2.0]"),
        (
            r#"mean(#{ "Animal.kind": "sheep" }, "Animal.heading").to_array()"#,
            "[3.0, 1.0]",
        ),
        (r#"query("Animal").extract(3).sum("Animal.age")"#, "7"),
        (
            r#"[sum("Rock", "Animal.energy"), [].sum("Animal.heading").x, mean("Rock", "Animal.age") == ()]"#,
            "[0.0, 0.0, true]",
        ),
        (
            "[sum([1, 2.5]), mean([1, 2]), maximum([1, 3, 2]), sum([])]",
            "[3.5, 1.5, 3, 0]",
        ),
        (
            "[is_nan(minimum([1, 0.0 / 0.0, 0])), mean([1 << 62, 1 << 62]) > 0]",
            "[true, true]",
        ),
    ] {
        assert_eq!(value("", HERD, block), expected, "{block}");
    }
}

#[test]
fn mistakes_do_not_compare_false_in_silence() {
    for (block, message) in [
        (r#"count(#{ "Animal.enrgy": 1 })"#, "did you mean `energy`?"),
        (r#"count(#{ "Animal.kind": "wolff" })"#, "wolff"),
        (r#"count(#{ "Animal.kind": 1 })"#, "is of type string"),
        (r#"count(#{ "Animal.kind <": "wolf" })"#, "takes a number"),
        (r#"sum("Animal.kind")"#, "name a number"),
        (r#"query("Position").sum("Animal.age")"#, "narrow the array"),
        (r#"[1].count("Animal")"#, "only entities"),
        (r#"maximum("Animal.heading")"#, "only a `sum` and a `mean`"),
        ("sum([1 << 62, 1 << 62])", "does not fit"),
    ] {
        assert_has(&failure("", HERD, block), message);
    }
}

#[test]
fn a_crowd_is_counted_and_summed_and_can_be_listed_where_the_run_allows() {
    let crowd = "[[spawn]]\ndescriptor = 'Beast'\ncount = 12000\ncomponents.Animal = { age = 2 }\n";
    let block = r#"[count(#{ "Animal.age": 2 }), sum("Animal.age")]"#;
    assert_eq!(value(crowd, "", block), "[12000, 24000]");

    let block = r#"let n = 0; for one in in_random_order("Animal") { n += 1; } n"#;
    assert_eq!(value(crowd, "", block), "12000");

    // To measure the array as often as a small one would take ten times these operations.
    let block = r#"let all = query("Animal"); let n = 0; for one in all { n += 1; } n"#;
    assert_has(&failure(&format!("{crowd}[run]"), "", block), "`max_items`");
    let allowed = format!("{crowd}[run]\nmax_items = 20000\nmax_operations = 100000");
    assert_eq!(prepared(&allowed, "", block).tick().field("it"), "12000");
}

#[test]
fn check_warns_of_misspelt_fields_in_the_modelling_calls() {
    for (call, message) in [
        (r#"count(#{ "Animal.enrgy <": 1 })"#, "did you mean `energy`?"),
        (r#"[].query(#{ "Animal.kind": "wolff" })"#, "wolff"),
        (r#"mean("Animl.age")"#, "did you mean `Animal`?"),
        (r#"sum("Rokc", "Animal.age")"#, "did you mean `Rock`?"),
        (r#"me().neighbours(2, "Rokc")"#, "did you mean `Rock`?"),
        (r#"me().within(2, #{ wiht: "Rock" })"#, "did you mean `with`?"),
        (r#"random_empty_cell("Rokc")"#, "did you mean `Rock`?"),
        (r#"me().walk4("Rock", "Animl")"#, "did you mean `Animal`?"),
        (r#"me().listed("Animal.par", "Rock")"#, "did you mean `pair`?"),
        (r#"set_each([], "Animal", "aeg", 1)"#, "did you mean `age`?"),
        ("binomial(0.5, 10)", "nothing fits"),
    ] {
        let mut world = empty_world();
        let project = project(model::TORUS, &format!("fn update(dt) {{ {call}; }}"), &[]);
        let content = world.compile(&project).unwrap();
        world.set_content(content).unwrap();
        let [warning] = <[_; 1]>::try_from(world.warnings()).expect(call);
        assert_has(&warning.message, message);
    }
}

#[test]
fn a_script_keeps_its_own_function_of_the_same_name() {
    let mut stage = Stage::new(
        r#"fn sum(items) { "own" } fn shuffle() { "method" } fn vec2(x, y) { [y, x] } fn position(e) { 1 }
           fn update(dt) { this.it = [sum([1]), [1, 2].shuffle(), vec2(1, 2), position(me()), [[1]].map(sum)]; }"#,
    );
    assert_eq!(stage.tick().field("it"), r#"["own", "method", [2, 1], 1, ["own"]]"#);
    assert_eq!(stage.world.warnings(), []);
}

#[test]
fn turns_come_in_a_random_order_and_values_are_tested_at_each() {
    let herd = "[[spawn]]\ndescriptor = 'Beast'\ncount = 30";
    let block = r#"let order = []; for one in in_random_order("Animal") { order.push(one); }
        [order.order() == query("Animal"), order == query("Animal")]"#;
    assert_eq!(value(herd, "", block), "[true, false]");

    // The first turn ages all, so there is no second.
    let block = r#"let turns = 0;
        for one in in_random_order(#{ "Animal.age": 0 }) {
            turns += 1;
            for other in query("Animal") { other.set("Animal", "age", 1); }
        }
        turns"#;
    assert_eq!(value(herd, "", block), "1");
    assert_has(&failure(herd, "", r#"in_random_order("Animal")"#), "an iterator");
}

#[test]
fn a_field_that_lists_entities_is_filtered_in_its_order() {
    let herd = "[[spawn]]\ndescriptor = 'Beast'\ncount = 4";
    let prepare = r#"let all = query("Animal");
        all[0].set("Animal", "pair", [all[3], me(), (), all[1], all[2], all[0]]);
        all[1].set("Animal", #{ age: 1, pair: [7] });
        all[2].despawn();"#;
    let block = r#"let all = query("Animal"); all[0].listed("Animal.pair", #{ "Animal.age": 0 }) == [all[2], all[0]]"#;
    assert_eq!(value(herd, prepare, block), "true");
    for (block, message) in [
        (r#"query("Animal")[1].listed("Animal.pair", "Rock")"#, "not a list of"),
        (r#"first("Animal").listed("Animal.age", "Rock")"#, "not a list of"),
        (r#"me().listed("Animal.pair", "Rock")"#, "has no `Animal.pair`"),
    ] {
        assert_has(&failure(herd, prepare, block), message);
    }
}

#[test]
fn a_crowd_is_given_one_value_or_one_each() {
    let herd = "[[spawn]]\ndescriptor = 'Beast'\ncount = 3";
    let block = r#"let all = query("Animal");
        all.set_each("Animal", "age", [4, 5, 6]);
        set_each(all.extract(1), "Animal", "kind", "wolf");
        all.map(|it| `${it.get("Animal", "kind")} ${it.get("Animal", "age")}`)"#;
    assert_eq!(value(herd, "", block), r#"["sheep 4", "wolf 5", "wolf 6"]"#);
    for (crowd, values, message) in [
        (r#"query("Animal")"#, "[1, 2]", "3 entities and 2 values"),
        (r#"query("Animal")"#, "0.5", "`age`"),
        ("[7]", "1", "only entities"),
    ] {
        let block = format!(r#"set_each({crowd}, "Animal", "age", {values})"#);
        assert_has(&failure(herd, "", &block), message);
    }
}

#[test]
fn calls_for_a_crowd_count_towards_the_limit_of_operations() {
    let herd = "[[spawn]]\ndescriptor = 'Beast'\ncount = 400\n[run]\nmax_operations = 400";
    let tables = format!("{}\n{herd}", model::TORUS);
    assert_eq!(value(&tables, "", r#"query("Animal").len()"#), "400");
    for call in [r#"set_each("Animal", "age", 1)"#, r#"neighbour_share("Rock")"#] {
        let block = format!(r#"query("Animal").{call}"#);
        assert_has(&failure(&tables, "", &block), "more than 400 operations");
    }
}
