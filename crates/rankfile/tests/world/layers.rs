//! The library's layers point one way. This reads its source, since the compiler allows cycles.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The top-level modules, lowest layer first.
const LAYERS: [&[&str]; 6] = [
    &[
        "bits",
        "diagnostic",
        "difference",
        "entity",
        "error",
        "group",
        "math",
        "name",
        "script_id",
        "text",
        "threads",
        "value",
    ],
    &["ancestry", "component", "record", "rng", "storage"],
    &["query"],
    &["descriptor", "listed", "world"],
    &["schedule", "script"],
    &["content", "state", "private"],
];

fn layer_of(module: &str) -> usize {
    LAYERS
        .iter()
        .position(|layer| layer.contains(&module))
        .unwrap_or_else(|| panic!("give `{module}` a layer"))
}

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path)
}

/// The top-level module and the code, without comments, of each file but the root and the unit tests.
fn files() -> Vec<(String, String)> {
    let (mut pending, mut found) = (vec![source("")], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if !path.ends_with("lib.rs") && !path.ends_with("tests.rs") {
            let top = path.strip_prefix(source("")).unwrap().with_extension("");
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
                .collect();
            found.push((top.iter().next().unwrap().to_str().unwrap().into(), code.join("\n")));
        }
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// The word after each `prefix`, or all that a list in braces holds there.
fn words_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(prefix)
        .skip(1)
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => words(list.split('}').next().unwrap()).collect::<Vec<_>>(),
            None => words(rest).take(1).collect(),
        })
}

fn world_impls(code: &str) -> impl Iterator<Item = &str> {
    code.split("\nimpl World {")
        .skip(1)
        .map(|rest| rest.split("\n}").next().unwrap())
}

/// Each use of a name by a layer below the one that `homes` gives for it.
fn upward(files: &[(String, String)], homes: &BTreeMap<&str, &str>, prefix: &str) -> Vec<String> {
    let mut found = BTreeSet::new();
    for (module, code) in files {
        for name in words_after(code, prefix) {
            if let Some(home) = homes.get(name).filter(|home| layer_of(home) > layer_of(module)) {
                found.insert(format!("{module} -> {home}: {name}"));
            }
        }
    }
    found.into_iter().collect()
}

#[test]
fn no_module_names_a_higher_layer_but_for_the_fields_of_the_world() {
    let root = fs::read_to_string(source("lib.rs")).unwrap();
    let mut homes: BTreeMap<_, _> = LAYERS.concat().into_iter().map(|module| (module, module)).collect();
    for export in root
        .split("\npub use ")
        .skip(1)
        .filter(|export| !export.starts_with("rankfile_derive"))
    {
        let (module, items) = export.split_once(';').unwrap().0.split_once("::").unwrap();
        homes.extend(words(items).map(|item| (item, module)));
    }
    let fields = [
        "world -> content: Content",
        "world -> content: content",
        "world -> script: script",
        "world -> state: Migrations",
        "world -> state: state",
    ];
    assert_eq!(upward(&files(), &homes, "crate::"), fields);
}

/// Methods need no import, so the test above cannot see these.
#[test]
fn a_world_calls_higher_layers_only_for_scripts_and_loaded_content() {
    let (files, mut homes) = (files(), BTreeMap::new());
    for (module, code) in &files {
        for block in world_impls(code) {
            homes.extend(words_after(block, " fn ").map(|method| (method, &**module)));
        }
    }
    let calls = [
        "descriptor -> content: content",
        "descriptor -> content: renewed",
        "descriptor -> content: renewed_part",
        "descriptor -> script: script_factory",
        "script -> content: content",
        "world -> content: catch_up_on_reloads",
        "world -> content: content",
        "world -> content: schema",
        "world -> script: attach_boxed",
        "world -> script: attach_named",
        "world -> script: detach_all",
    ];
    let named = |code: &str| {
        world_impls(code)
            .map(|block| block.replace("self.", "world."))
            .collect::<String>()
            + code
    };
    let files: Vec<_> = files
        .iter()
        .map(|(module, code)| (module.clone(), named(code)))
        .collect();
    assert_eq!(upward(&files, &homes, "world."), calls);
}
