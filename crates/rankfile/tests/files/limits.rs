//! Projects at and past the stated limits.

use std::fmt::Write;

use crate::{assert_one, loaded, mistakes, shown, spawn};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn chain(length: usize) -> String {
    lines(length - 1, |at| format!("descriptor.D{at}.extends = ['D{}']", at + 1))
        + &format!("[descriptor.D{}]", length - 1)
}

#[test]
fn inheritance_goes_256_deep() {
    let mut world = loaded(&chain(256));
    let entity = spawn(&mut world, "D0");
    assert!(world.is_built_from(entity, world.descriptor("D255").unwrap()));
    assert_one(mistakes(&chain(257)), "`D0` has more than 256 descriptors in one chain");
}

#[test]
fn a_very_long_cycle_overflows_no_stack_and_is_shown_in_short() {
    let found = mistakes(&lines(20_000, |at| {
        format!("descriptor.D{at}.extends = ['D{}']", (at + 1) % 20_000)
    }));
    assert!(
        found
            .iter()
            .any(|mistake| mistake.contains("D7 -> ... -> D19992") && mistake.len() < 300),
        "{found:#?}"
    );
}

#[test]
fn a_ladder_of_diamonds_resolves_though_it_has_two_to_the_hundred_paths() {
    let mut text = "component.C.n = 'int'\ndescriptor.T0.components.C.n = 0\n".to_owned();
    for rung in 1..=100 {
        let below = rung - 1;
        writeln!(text, "descriptor.L{rung}.extends = ['T{below}']").unwrap();
        writeln!(
            text,
            "descriptor.R{rung} = {{ extends = ['T{below}'], components.C.n = {rung} }}"
        )
        .unwrap();
        writeln!(text, "descriptor.T{rung}.extends = ['L{rung}', 'R{rung}']").unwrap();
    }
    let mut world = loaded(&text);
    let top = spawn(&mut world, "T100");
    assert_eq!(shown(&world, top, "C"), "{ n = 100 }");
}

#[test]
fn a_descriptor_has_at_most_1024_ancestors() {
    let wide = |count| {
        let bases: Vec<_> = (0..count).map(|at| format!("B{at}")).collect();
        lines(count, |at| format!("descriptor.B{at} = {{}}")) + &format!("descriptor.All.extends = {bases:?}")
    };
    assert!(loaded(&wide(1024)).descriptor("All").is_ok());
    assert_one(mistakes(&wide(1025)), "more than 1024 ancestors");
}

#[test]
fn values_nest_32_deep_and_can_be_saved_there() {
    let nested = |open: &str, close: &str, depth| {
        format!(
            "component.C.f = 'any'\ndescriptor.A.components.C.f = {}1{}",
            open.repeat(depth),
            close.repeat(depth)
        )
    };
    for (open, close) in [("[", "]"), ("{ a = ", " }")] {
        let mut world = loaded(&nested(open, close, 31));
        spawn(&mut world, "A");
        let save = world.save().unwrap();
        world.load(&save).unwrap();
        assert_one(mistakes(&nested(open, close, 32)), "more than 32 deep");
        assert!(!mistakes(&nested(open, close, 100_000)).is_empty());
    }
    // The parser limits brackets and dots apart, so together they go thousands deep.
    assert_one(
        mistakes(&nested(&format!("{{ {}a = ", "a.".repeat(78)), " }", 78)),
        "more than 32 deep",
    );
}

#[test]
fn spawn_counts_are_limited_singly_in_all_and_by_size() {
    let entry = |count: u64| format!("[[spawn]]\ndescriptor = 'A'\ncount = {count}\n");
    assert!(loaded(&format!("[descriptor.A]\n{}", entry(10_000_000))).is_empty());
    assert_one(
        mistakes(&format!("[descriptor.A]\n{}", entry(10_000_001))),
        "from 0 to 10000000",
    );
    assert_one(
        mistakes(&format!("[descriptor.A]\n{}", entry(6_000_000).repeat(2))),
        "game.toml:7: this makes more",
    );
    let heavy = format!(
        "component.C.f = 'string'\ndescriptor.A.components.C.f = '{}'\n",
        "x".repeat(10_000)
    );
    assert_one(mistakes(&(heavy + &entry(1_000_000))), "more than 4 GiB");
}

#[test]
fn inheritance_cannot_multiply_a_large_value_without_bound() {
    let base = format!(
        "component.C = {{ f = 'string', n = 'int' }}\ndescriptor.A.components.C.f = '{}'\n",
        "x".repeat(1 << 20)
    );
    let unchanged = lines(300, |at| format!("descriptor.D{at}.extends = ['A']"));
    assert_eq!(loaded(&(base.clone() + &unchanged)).descriptors().len(), 301);
    let changed = lines(300, |at| {
        format!("descriptor.D{at} = {{ extends = ['A'], components.C.n = 1 }}")
    });
    assert_one(mistakes(&(base + &changed)), "pass 256 MiB");
}

#[test]
fn large_files_and_long_names_are_refused() {
    assert_one(mistakes(&" ".repeat((8 << 20) + 1)), "larger than 8 MiB");
    assert_one(
        mistakes(&format!("[descriptor.{}]", "n".repeat(1025))),
        "longer than 1,024 bytes",
    );
    assert_one(
        mistakes(&format!("component.C.{} = 'int'", "n".repeat(129))),
        "at most 128 bytes",
    );
}

#[test]
fn the_longest_names_can_be_saved() {
    let (long, field) = ("n".repeat(1024), "f".repeat(128));
    let text = format!(
        "component.{long}.{field} = 'int'\ndescriptor.{long} = {{ group = '{long}', components.{long} = {{}} }}"
    );
    let mut world = loaded(&text);
    spawn(&mut world, &long);
    let mut other = loaded(&text);
    other.load(&world.save().unwrap()).unwrap();
    assert_eq!(other.checksum(), world.checksum());
}

#[test]
fn the_list_of_mistakes_ends_after_500_and_says_so() {
    let found = mistakes(&lines(2_000, |at| format!("descriptor.D{at}.abstract = 1")));
    assert_eq!(found.len(), 501);
    assert!(found[500].contains("too many mistakes"));
}

#[test]
fn dotted_keys_cannot_make_tables_without_bound() {
    let deep = |count| {
        let keys = lines(count, |at| format!("k{at}{} = 1", ".a".repeat(25)));
        format!("[descriptor.A.components.C.f]\n{keys}")
    };
    assert_one(mistakes(&deep(25_000)), "more than 600000 tables and lists");
    assert_one(mistakes(&deep(12_500)), "components hold more tables");
}

#[test]
fn keys_that_share_their_tables_count_them_once() {
    let shared = ".a".repeat(25);
    let keys = lines(25_000, |at| format!("f{shared}.k{at} = 1"));
    let world = loaded(&format!("component.C.f = 'map'\n[descriptor.A.components.C]\n{keys}"));
    assert!(world.descriptor("A").is_ok());
}
