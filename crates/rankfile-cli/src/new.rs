//! `new`: a project to start from. It never overwrites a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use rankfile::text::printable;

use crate::failure::Failure;
use crate::shell;

const FILES: [(&str, &str); 2] = [
    ("game.toml", include_str!("template/game.toml")),
    ("wander.rhai", include_str!("template/wander.rhai")),
];

struct ModelFile {
    model: &'static str,
    name: &'static str,
    text: &'static str,
}

/// Sorted by model.
const MODEL_FILES: &[ModelFile] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

pub fn models() -> Vec<&'static str> {
    let mut models: Vec<_> = MODEL_FILES.iter().map(|file| file.model).collect();
    models.dedup();
    models
}

pub fn create(dir: &Path, model: Option<&str>, out: &mut impl Write) -> Result<(), Failure> {
    let (files, options) = match model {
        None => (FILES.to_vec(), "--ticks 600"),
        Some(model) => {
            let files = MODEL_FILES.iter().filter(|file| file.model == model);
            let files = files.map(|file| (file.name, file.text));
            (files.collect(), "--ticks 100 --csv out.csv")
        }
    };
    let shown = printable(dir.display());
    let refused = |error: io::Error| Failure::Message(format!("cannot create a project in {shown}: {error}"));
    fs::create_dir_all(dir).map_err(refused)?;
    for entry in fs::read_dir(dir).map_err(refused)? {
        if !entry.map_err(refused)?.file_name().as_encoded_bytes().starts_with(b".") {
            return Err(refused(io::Error::other("it is not empty, so name a new folder")));
        }
    }
    for (name, text) in files {
        File::create_new(dir.join(name))
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(refused)?;
    }
    let word = printable(shell::path(dir));
    Ok(writeln!(out, "created {shown}; try `rankfile run {word} {options}`")?)
}
