//! What changes the content hash, and what does not.

use rankfile::{Checksum, Project};

use crate::{compiled, world};

const COMPONENTS: &str = "[component.Health]
max = { type = 'int', default = 100 }
rate = 'float'
notes = 'any'
";
const DESCRIPTORS: &str = "[descriptor.Creature]
abstract = true
components.Health = { rate = 1, notes = { text = '''a
b''', list = [0, true] } }
[descriptor.Ghost]
extends = ['Creature']
group = 'enemies'
type_name = 'Enemy.Ghost'
scripts = ['haunt']
";

fn hash(files: &[(&str, &str)]) -> Checksum {
    compiled(&world(), &Project::from_files(files.iter().copied())).hash()
}

fn original() -> Checksum {
    hash(&[("a.toml", COMPONENTS), ("b.toml", DESCRIPTORS), ("haunt.add", "1\n")])
}

#[test]
fn the_hash_is_pinned_because_replays_hold_it() {
    assert_eq!(original().to_string(), "4f640bef7d046869dbf62ba9f42ef77c");
}

#[test]
fn a_bom_crlf_and_the_split_into_files_change_nothing() {
    let windows = format!("\u{feff}{DESCRIPTORS}{COMPONENTS}").replace('\n', "\r\n");
    assert_eq!(
        hash(&[("deep/all.toml", &windows), ("ai/haunt.add", "\u{feff}1\r\n")]),
        original()
    );
}

#[test]
fn a_lone_carriage_return_ends_a_line_so_a_comment_cannot_swallow_the_file() {
    let old_mac = format!("# a comment\n{DESCRIPTORS}{COMPONENTS}").replace('\n', "\r");
    assert_eq!(hash(&[("all.toml", &old_mac), ("haunt.add", "1\r")]), original());
}

#[test]
fn key_order_spelling_and_spawns_change_nothing() {
    let text = r#"spawn = [{ descriptor = "Ghost" }] # a comment
        descriptor.Ghost = { scripts = ["haunt"], type_name = "Enemy.Ghost", group = "enemies", extends = ["Creature"] }
        descriptor.Creature.components.Health = { notes.list = [0x0, true], notes.text = "a\nb", rate = 1.0, max = 100 }
        descriptor.Creature.abstract = true
        component.Health = { notes = "any", rate = { type = "float" }, max = { default = 1_00, type = "int" } }"#;
    assert_eq!(hash(&[("x.toml", text), ("haunt.add", "1\n")]), original());
}

#[test]
fn every_edit_that_means_something_changes_it() {
    let edits = [
        ("= 100", "= 101"),
        ("rate = 'float'", "rate = 'int'"),
        ("notes = 'any'", "notes = 'map'"),
        ("rate = 1", "rate = 2"),
        ("[0, true]", "[0.0, true]"),
        ("[0, true]", "[true, 0]"),
        ("abstract = true", ""),
        ("'enemies'", "'friends'"),
        ("'Enemy.Ghost'", "'Ghost'"),
        ("['haunt']", "[]"),
        ("Creature", "Being"),
    ];
    let edited = |(from, to)| {
        hash(&[
            ("a.toml", &[COMPONENTS, DESCRIPTORS].concat().replace(from, to)),
            ("haunt.add", "1\n"),
        ])
    };
    let mut hashes: std::collections::BTreeSet<_> = edits.into_iter().map(edited).collect();
    hashes.extend([
        original(),
        hash(&[("a.toml", COMPONENTS), ("b.toml", DESCRIPTORS), ("haunt.add", "2\n")]),
    ]);
    assert_eq!(hashes.len(), edits.len() + 2);
}

#[test]
fn a_project_survives_being_rebuilt_from_its_own_text() {
    let project = Project::from_files([("haunt.add", "\u{feff}\u{feff}1\r\r\n")]);
    assert_eq!(Project::from_files(project.files()), project);
}
