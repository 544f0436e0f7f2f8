//! `new`: a project to start from. It never overwrites a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use rankfile::text::printable;

use crate::failure::Failure;

const FILES: [(&str, &str); 2] = [
    ("game.toml", include_str!("template/game.toml")),
    ("wander.rhai", include_str!("template/wander.rhai")),
];

pub fn create(dir: &Path, out: &mut impl Write) -> Result<(), Failure> {
    let shown = printable(dir.display());
    let refused = |error: io::Error| Failure::Message(format!("cannot create a project in {shown}: {error}"));
    fs::create_dir_all(dir).map_err(refused)?;
    for entry in fs::read_dir(dir).map_err(refused)? {
        if !entry.map_err(refused)?.file_name().as_encoded_bytes().starts_with(b".") {
            return Err(refused(io::Error::other("it is not empty, so name a new folder")));
        }
    }
    for (name, text) in FILES {
        File::create_new(dir.join(name))
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(refused)?;
    }
    Ok(writeln!(
        out,
        "created {shown}; try `rankfile run {shown} --ticks 600`"
    )?)
}
