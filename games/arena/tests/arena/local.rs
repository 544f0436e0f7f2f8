//! One process: determinism, replays, folders and mistakes.

use std::fs;

use tempfile::tempdir;

use super::*;

#[test]
fn a_seed_decides_a_headless_match() {
    let folder = tempdir().unwrap();
    let play = |seed| result(folder.path(), &format!("solo --headless --ticks 700 --seed {seed}"));
    let first = play(7);
    assert!(
        first.starts_with("tick 700: ") && !first.contains("Blue 0, Orange 0"),
        "{first}"
    );
    assert_eq!(first, play(7));
    assert_ne!(first, play(8));
}

#[test]
fn a_replay_ends_where_its_match_did_and_needs_no_files() {
    let folder = tempdir().unwrap();
    let content = folder.path().join("content");
    write_project(&edited("kinds.toml", "worth = 1 }", "worth = 1000 }"), &content);
    let played = result(
        folder.path(),
        "solo --headless --ticks 500 --content content --record match",
    );
    assert!(
        played
            .split([' ', ','])
            .any(|word| word.parse().is_ok_and(|score: u32| score > 900)),
        "{played}"
    );
    fs::remove_dir_all(content).unwrap();
    assert_eq!(result(folder.path(), "replay match --headless"), played);
    assert!(result(folder.path(), "replay match --headless --ticks 20").starts_with("tick 20: "));
}

#[test]
fn every_file_of_the_content_folder_is_built_in() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("content");
    assert_eq!(rankfile::Project::read(folder).unwrap(), arena::sim::built_in());
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_says_so_and_names_the_headless_option() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("match"), "an earlier match").unwrap();
    let complaint = refusal(folder.path(), "solo --record match");
    assert!(
        complaint.contains("no display") && complaint.contains("--headless"),
        "{complaint}"
    );
    assert_eq!(fs::read(folder.path().join("match")).unwrap(), b"an earlier match");
}

#[test]
fn mistakes_are_refused_by_name() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    write_project(
        &edited("kinds.toml", "radius = 17", "radios = 17"),
        &folder.join("typo"),
    );
    write_project(
        &edited("rival.rhai", "\"recharging\"", "\"fuel\""),
        &folder.join("faulty"),
    );
    result(folder, "duel --headless --ticks 10 --record cut");
    let whole = fs::read(folder.join("cut")).unwrap();
    fs::write(folder.join("cut"), &whole[..whole.len() / 2]).unwrap();
    for (arguments, named) in [
        ("replay absent --headless", "absent"),
        ("replay cut --headless", "replay"),
        ("solo --headless --content absent", "absent"),
        ("solo --headless --content typo", "kinds.toml:"),
        ("solo --headless --content faulty --ticks 130", "rival.rhai:"),
        ("solo --headless --record absent/match", "absent"),
        ("online --seat blue", "--bind"),
        ("online --seat blue --bind 127.0.0.1:0", "--peer"),
        ("online --seat blue --bind 127.0.0.1:0 --peer 127.0.0.1:0", "--peer"),
    ] {
        let complaint = refusal(folder, arguments);
        assert!(complaint.contains(named), "{arguments}: {complaint}");
    }
}
