//! The game as its users meet it: the program itself, and the rules through the library.

mod local;
mod online;
mod rules;

use std::path::Path;
use std::process::{Command, Output};

/// The program, in `folder`, with no display to find.
fn arena(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET");
    command
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

/// The result that a run prints, which must succeed.
fn result(folder: &Path, arguments: &str) -> String {
    let Output { status, stdout, stderr } = arena(folder, arguments).output().unwrap();
    assert!(status.success(), "{arguments}: {}", text(&stderr));
    text(&stdout)
}

/// The complaint of a run, which must fail without a panic.
fn refusal(folder: &Path, arguments: &str) -> String {
    let Output { status, stderr, .. } = arena(folder, arguments).output().unwrap();
    assert!(
        matches!(status.code(), Some(1 | 2)),
        "{arguments}: {status}: {}",
        text(&stderr)
    );
    text(&stderr)
}

/// The built-in files with one passage replaced.
fn edited(file: &str, old: &str, new: &str) -> rankfile::Project {
    let project = arena::sim::built_in();
    assert!(project.file(file).unwrap().contains(old), "{file} lacks {old}");
    let edit = |path, text: &str| {
        if path == file {
            text.replace(old, new)
        } else {
            text.to_owned()
        }
    };
    rankfile::Project::from_files(project.files().map(|(path, text)| (path, edit(path, text))))
}

fn write_project(project: &rankfile::Project, folder: &Path) {
    std::fs::create_dir(folder).unwrap();
    project
        .files()
        .for_each(|(path, text)| std::fs::write(folder.join(path), text).unwrap());
}
