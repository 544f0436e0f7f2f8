//! Refusing, before a command starts its work, the files that would lose its result after it.

use std::fs;
use std::path::{self, Path, PathBuf};

use crate::failure::Failure;
use crate::tables::{is_standard_output, note_path};

/// An option, and the file that it was given.
pub type Named<'a> = (&'a str, Option<&'a PathBuf>);

/// `tables` also get a note beside them. `others` are files that no table and no other file may replace.
pub fn check(tables: &[Named<'_>], others: &[Named<'_>]) -> Result<(), Failure> {
    let mut taken: Vec<(&str, PathBuf)> = Vec::new();
    let notes: Vec<_> = tables.iter().map(|(_, table)| note_path((*table)?)).collect();
    let notes = notes.iter().map(|note| ("a table's note", note.as_ref()));
    for (option, path) in others.iter().chain(tables).copied().chain(notes) {
        let Some(path) = path else { continue };
        let refuse = Failure::cannot::<String>("write", path);
        if path.is_dir() && !is_standard_output(path) {
            return Err(refuse("it is a folder".into()));
        }
        let Some(place) = place(path) else {
            return Err(refuse("its folder does not exist".into()));
        };
        if let Some((other, _)) = taken.iter().find(|(_, taken)| *taken == place) {
            let [other, option] = [other, option].map(|name| match name.starts_with('-') {
                true => format!("`{name}`"),
                false => name.into(),
            });
            return Err(refuse(format!("{other} and {option} need a file each")));
        }
        taken.push((option, place));
    }
    Ok(())
}

/// The same for all paths that lead to one file.
fn place(path: &Path) -> Option<PathBuf> {
    let path = if is_standard_output(path) { Path::new("-") } else { path };
    let path = fs::canonicalize(path).or_else(|_| path::absolute(path)).ok()?;
    let folder = fs::canonicalize(path.parent()?).ok().filter(|folder| folder.is_dir())?;
    Some(folder.join(path.file_name()?))
}
