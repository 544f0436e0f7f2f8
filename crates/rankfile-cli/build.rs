//! Embeds the files of the models, for `new --from`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Empty for what is no folder, as `models` is in a checkout without symbolic links.
fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn main() {
    if Path::new("models").exists() {
        println!("cargo::rerun-if-changed=models");
    }
    let mut list = String::new();
    for model in sorted_entries(Path::new("models")) {
        for file in sorted_entries(&model) {
            if file.extension().is_some_and(|found| found == "toml" || found == "rhai") {
                let text = fs::read_to_string(&file).unwrap();
                let [model, name] = [&model, &file].map(|path| path.file_name().unwrap().to_string_lossy());
                writeln!(
                    list,
                    "ModelFile {{ model: {model:?}, name: {name:?}, text: {text:?} }},"
                )
                .unwrap();
            }
        }
    }
    let out = Path::new(&env::var_os("OUT_DIR").unwrap()).join("models.rs");
    fs::write(out, format!("&[{list}]")).unwrap();
}
