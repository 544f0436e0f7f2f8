//! What is said of a project that is wrong.

use rankfile::{Error, Project};

use crate::{assert_one, listed, mistakes, project, world};

#[test]
fn all_typos_come_at_once_with_file_line_and_nearest_name() {
    let a = "[component.Health]\ncurrent = 'int'\nmax = 'itn'\n[descriptor.Creature]";
    let b = "[descriptor.Ghost]
extends = ['Creatrue']
remove = ['Helth']
scripts = ['hant']
grup = 'x'
components.Health = { curent = 1 }
components.health = {}
[[spawn]]
descriptor = 'Gost'
components.Health.current = 1.5
[[spwan]]";
    let found = listed(world().compile(&Project::from_files([
        ("a.toml", a),
        ("sub/b.toml", b),
        ("haunt.add", "x"),
    ])));
    let expected = [
        "a.toml:3: unknown type `itn`; did you mean `int`?",
        "haunt.add:1: invalid digit found in string",
        "sub/b.toml:2: unknown descriptor `Creatrue`; did you mean `Creature`?",
        "sub/b.toml:3: unknown component `Helth`; did you mean `Health`?",
        "sub/b.toml:4: unknown script `hant`; did you mean `haunt`?",
        "sub/b.toml:5: unknown key `grup`; did you mean `group`?",
        "sub/b.toml:6: unknown field `curent`; did you mean `current`?",
        "sub/b.toml:7: unknown component `health`; did you mean `Health`?",
        "sub/b.toml:9: unknown descriptor `Gost`; did you mean `Ghost`?",
        "sub/b.toml:10: component `Health`: field `current`: it is declared as `int`, but this is float",
        "sub/b.toml:11: unknown key `spwan`; did you mean `spawn`?",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_syntax_error_hides_no_other_mistake_and_causes_none() {
    let found = mistakes("[descriptor.A]\ngroup = enemies\n[descriptor.B]\nextends = ['A', 'Nobody']\nabstract = ");
    let lines: Vec<_> = found.iter().map(|mistake| mistake.split(':').nth(1).unwrap()).collect();
    assert_eq!(lines, ["2", "4", "5"], "{found:#?}");
}

#[test]
fn a_cycle_is_shown() {
    let text = "descriptor.A.extends = ['B']\ndescriptor.B.extends = ['C']\ndescriptor.C.extends = ['B']";
    assert_eq!(
        mistakes(text),
        ["game.toml:3: `B` extends itself: B -> C -> B; remove one link"]
    );
    assert_one(mistakes("descriptor.A.extends = ['A']"), "A -> A");
}

#[test]
fn a_duplicate_names_both_places() {
    let text = "\n[component.C]\n[descriptor.D]";
    let files = [("a.toml", text), ("b.toml", text), ("x/s.add", "1"), ("y/s.add", "1")];
    let expected = [
        "b.toml:2: component `C` is already defined at a.toml:2: rename or remove one",
        "b.toml:3: descriptor `D` is already defined at a.toml:3: rename or remove one",
        "y/s.add:1: script `s` is already defined at x/s.add:1: rename or remove one",
    ];
    assert_eq!(listed(world().compile(&Project::from_files(files))), expected);
}

#[test]
fn each_malformed_entry_is_one_mistake() {
    let cases = [
        ("descriptor = 1", "`descriptor` takes a table"),
        ("[[descriptor.A]]", "`A` takes a table, but this is a list"),
        ("descriptor.A.extends = 'B'", "takes a list of names"),
        ("descriptor = { A = {}, B.extends = ['A', 'A'] }", "`A` is listed twice"),
        ("descriptor.A.abstract = 'yes'", "takes `true` or `false`"),
        ("descriptor.A.group = ''", "it is empty"),
        ("descriptor.'$A' = {}", "reserved"),
        (
            "descriptor.A.type_name = 'a.type.name.of.more.than.32.bytes'",
            "at most 32 bytes",
        ),
        (
            "descriptor.A = { type_name = 'A', components.TypeName = 'B' }",
            "already defined",
        ),
        (
            "component.C = {}\ndescriptor.A.components.C = 1",
            "takes a table of fields",
        ),
        ("component.C.'a.b' = 'int'", "no dot"),
        ("component.C.f = 1", "takes a type"),
        ("component.C.f = { default = 1 }", "needs a type"),
        ("component.C.f = { type = 'int', default = 'x' }", "declared as `int`"),
        ("component.C.f = { type = 'any', default = 2024-01-01 }", "a date"),
        (
            "component.C.f = { type = 'int', default = 9223372036854775808 }",
            "does not fit",
        ),
        ("component.C.f = { type = 'float', default = 1e999 }", "does not fit"),
        ("component.C.f =\u{a0}'int'", "replace U+00A0"),
        ("component.C.f\u{a0}= 'int'", "replace U+00A0"),
        ("[spawn]", "`[[spawn]]`"),
        ("[[spawn]]\ncount = 1", "needs a descriptor"),
        (
            "descriptor.A.abstract = true\n[[spawn]]\ndescriptor = 'A'",
            "`A` is abstract",
        ),
        (
            "descriptor.A = {}\n[[spawn]]\ndescriptor = 'A'\ncount = -1",
            "goes from 0",
        ),
        (
            "descriptor.A = {}\n[[spawn]]\ndescriptor = 'A'\ncount = 2.0",
            "takes an integer",
        ),
    ];
    cases
        .into_iter()
        .for_each(|(text, part)| assert_one(mistakes(text), part));
    assert_one(
        listed(world().compile(&Project::from_files([("a.lua", "")]))),
        "no language reads",
    );
}

#[test]
fn a_mistake_shows_its_source_line_and_no_control_character() {
    let files = [(
        "a\u{1b}.toml",
        "# \u{1b}[2J\ndescriptor.A.extends = [\"\\u001b[2J\"] # \u{9b}",
    )];
    let error = world().compile(&Project::from_files(files)).unwrap_err();
    assert!(error.to_string().contains("descriptor.A.extends = ["));
    assert!(!error.to_string().contains(|c: char| c.is_control() && c != '\n'));
}

#[test]
fn no_cut_of_a_valid_file_panics() {
    let text = "[component.H]\na = { type = 'map', default = { 'é' = [1.5, 0x1f] } }\n[descriptor.A]\nextends = []
components.H.a.b = \"\"\"x\\\n y\"\"\"\n[[spawn]]\ndescriptor = 'A'\ncount = 1_0";
    let (world, cuts) = (world(), || text.char_indices().map(|(at, _)| at));
    assert!(world.compile(&project(text)).is_ok());
    for cut in cuts()
        .map(|at| text[..at].to_owned())
        .chain(cuts().map(|at| text[at..].to_owned()))
    {
        assert!(
            matches!(world.compile(&project(&cut)), Ok(_) | Err(Error::Content { .. })),
            "{cut}"
        );
    }
}

#[test]
fn pasted_fences_and_curly_quotes_are_named() {
    let fenced = mistakes("```toml\n[descriptor.A]\n```\n");
    assert!(
        fenced.len() == 2 && fenced.iter().all(|it| it.contains("Markdown")),
        "{fenced:#?}"
    );
    assert_one(mistakes("descriptor.A.group = \u{201c}red\u{201d}"), "replace U+201C");
}
