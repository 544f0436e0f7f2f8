//! Watching a folder on disk.

use std::time::{Duration, Instant};
use std::{fs, thread};

use rankfile::{Error, Project, Watcher};

/// Polls until a result passes. The deadline only turns a hang into a failure.
#[track_caller]
fn wait_for(watcher: &mut Watcher, passes: impl Fn(Result<Project, Error>) -> bool) {
    let start = Instant::now();
    while !watcher.poll().is_some_and(&passes) {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "the change was never reported"
        );
        thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn three_saves_by_renaming_give_three_reloads_and_reading_gives_none() {
    let folder = tempfile::tempdir().unwrap();
    let (file, temporary) = (folder.path().join("a.toml"), folder.path().join(".a.toml.new"));
    fs::write(&file, "").unwrap();
    let mut watcher = Watcher::new(folder.path()).unwrap();
    for text in ["# 1", "# 2", "# 3"] {
        fs::write(&temporary, text).unwrap();
        fs::rename(&temporary, &file).unwrap();
        wait_for(&mut watcher, |project| project.unwrap().file("a.toml") == Some(text));
    }
    fs::write(folder.path().join("notes.txt"), "").unwrap();
    thread::sleep(Duration::from_millis(300));
    assert!(watcher.poll().is_none());
}

#[test]
fn the_watch_outlives_a_bad_file_and_follows_folders_that_come_and_go() {
    let (folder, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut watcher = Watcher::new(folder.path()).unwrap();
    let (away, within) = (outside.path().join("sub"), folder.path().join("sub"));
    fs::create_dir(&away).unwrap();
    fs::write(away.join("a.toml"), b"\xff").unwrap();
    fs::rename(&away, &within).unwrap();
    wait_for(&mut watcher, |project| project.is_err());
    fs::write(within.join("a.toml"), "# mended").unwrap();
    wait_for(&mut watcher, |project| {
        project.is_ok_and(|project| project.file("sub/a.toml") == Some("# mended"))
    });
    fs::rename(&within, &away).unwrap();
    wait_for(&mut watcher, |project| project.unwrap().files().len() == 0);
}

#[test]
fn the_watch_goes_on_when_the_folder_is_deleted_or_moved_and_made_again() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("game");
    let make = |text: &str| {
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("a.toml"), text).unwrap();
    };
    let has = |text| move |read: Result<Project, Error>| read.is_ok_and(|read| read.file("a.toml") == Some(text));
    make("# first");
    let mut watcher = Watcher::new(&folder).unwrap();

    fs::remove_dir_all(&folder).unwrap();
    wait_for(&mut watcher, |project| project.is_err());
    make("# back");
    wait_for(&mut watcher, has("# back"));

    fs::rename(&folder, parent.path().join("old")).unwrap();
    make("# swapped");
    wait_for(&mut watcher, has("# swapped"));

    fs::remove_dir_all(&folder).unwrap();
    make("# at once");
    wait_for(&mut watcher, has("# at once"));
    make("# edited");
    wait_for(&mut watcher, has("# edited"));
}
