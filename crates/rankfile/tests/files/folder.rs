//! Reading folders from disk.

use std::fs;
use std::path::Path;

use rankfile::{Error, Project, World};

use crate::{assert_one, listed};

fn write(folder: &Path, name: &str, bytes: &[u8]) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), bytes).unwrap();
}

fn paths(folder: &Path) -> Vec<String> {
    Project::read(folder)
        .unwrap()
        .files()
        .map(|(path, _)| path.to_owned())
        .collect()
}

#[test]
fn source_files_are_found_at_any_depth_and_hidden_ones_are_not() {
    let folder = tempfile::tempdir().unwrap();
    for name in [
        "b.toml",
        "A.TOML",
        "ai/x/y.rhai",
        "notes.txt",
        ".hidden.toml",
        ".git/c.toml",
        "b.toml~",
        "d.toml/e.png",
    ] {
        write(folder.path(), name, b"");
    }
    assert_eq!(paths(folder.path()), ["A.TOML", "ai/x/y.rhai", "b.toml"]);
}

#[test]
fn what_is_not_a_folder_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.toml", b"");
    for name in ["missing", "a.toml"] {
        assert!(matches!(Project::read(folder.path().join(name)), Err(Error::Io { .. })));
    }
}

#[test]
fn every_file_that_is_not_utf8_is_named_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.toml", b"\n\n# caf\xe9");
    write(folder.path(), "b.toml", b"\xff\xfe#\0");
    let advice = "this is not UTF-8: save the file as UTF-8";
    assert_eq!(
        listed(Project::read(folder.path())),
        [format!("a.toml:3: {advice}"), format!("b.toml:1: {advice}")]
    );
}

#[test]
fn a_large_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::File::create(folder.path().join("big.toml"))
        .unwrap()
        .set_len(20 << 20)
        .unwrap();
    assert_one(
        listed(Project::read(folder.path())),
        "big.toml:1: the file is larger than 8 MiB",
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_an_editors_lock_is_skipped_and_a_loop_is_an_error() {
    use std::os::unix::fs::symlink;
    let (folder, shared) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write(shared.path(), "a.toml", b"");
    symlink(shared.path(), folder.path().join("shared")).unwrap();
    symlink("nowhere", folder.path().join(".#b.toml")).unwrap();
    assert_eq!(paths(folder.path()), ["shared/a.toml"]);
    symlink(folder.path(), folder.path().join("again")).unwrap();
    assert!(matches!(Project::read(folder.path()), Err(Error::Io { .. })));
}

#[test]
fn the_files_of_other_tools_are_skipped_and_stay_out_of_the_content() {
    let own = ("game.toml", "[descriptor.A]");
    let mut world = World::new();
    let alone = world.compile(&Project::from_files([own])).unwrap();
    let among_others = Project::from_files([
        own,
        ("Cargo.toml", "[package]\nname = 'game'"),
        ("tools/pyproject.toml", "[project]\nname = {{ template }}"),
        ("upload.toml", "# Settings.\nserver = 'example'"),
    ]);
    let content = world.compile(&among_others).unwrap();
    assert_eq!((content.hash(), content.project()), (alone.hash(), alone.project()));
    world.set_content(content).unwrap();
    let [warning] = <[_; 1]>::try_from(world.warnings()).unwrap();
    assert_eq!((&*warning.path, warning.line), ("upload.toml", 2));
}

#[test]
fn a_file_with_a_section_of_ours_is_ours_whatever_its_name_or_spelling() {
    let compile = |path: &str, text: &str| World::new().compile(&Project::from_files([(path, text)]));
    assert_eq!(
        compile("cargo.toml", "[descriptor.Crate]")
            .unwrap()
            .project()
            .files()
            .len(),
        1
    );
    assert_one(
        listed(compile("a.toml", "[descriptors.A]")),
        "did you mean `descriptor`?",
    );
    assert_one(
        listed(compile("a.toml", "title = 'x'\n[descriptor.A]")),
        "unknown key `title`",
    );
    assert!(compile("a.toml", "no TOML at all").is_err());
}
