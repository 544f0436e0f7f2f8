//! A project's script files. Each is named by its stem, and compiled by the language of its extension.

use std::collections::BTreeMap;

use super::report::{File, Place, Quoted, Report};
use crate::World;
use crate::content::ScriptFile;
use crate::content::language::Languages;
use crate::features::scripts::ScriptTypes;

#[derive(Default)]
pub struct ScriptFiles<'p> {
    /// `None` for a file that does not compile.
    pub compiled: BTreeMap<&'static str, Option<ScriptFile>>,
    pub texts: BTreeMap<&'static str, &'p str>,
    places: BTreeMap<&'static str, Place>,
}

impl<'p> ScriptFiles<'p> {
    pub fn add_file(&mut self, world: &World, report: &mut Report<'p>, file: usize, stem: &str, extension: &str) {
        let File { path, text } = report.files[file];
        let place = Place::new(file, 0..0);
        let Some(name) = report.name(place, stem) else { return };
        if let Some(&first) = self.places.get(stem) {
            return report.duplicate(place, "script", stem, first);
        }
        if world.extension::<ScriptTypes>().is_registered(stem) {
            report.add(
                place,
                format_args!("the name `{name}` belongs to a Rust script: rename this file"),
            );
        }
        let mut languages = world.extension::<Languages>().0.iter();
        let language = languages.find(|known| known.extension.eq_ignore_ascii_case(extension));
        let mut compiled = None;
        match language.map(|language| (language.compile)(report.project, name, path, text)) {
            Some(Ok(file)) => compiled = Some(file),
            Some(Err(mistakes)) if mistakes.is_empty() => report.add(place, "the script does not compile"),
            Some(Err(mistakes)) => report.extend(mistakes),
            None => {
                let advice = "add one with `World::register_language`";
                report.add(
                    place,
                    format_args!("no language reads files that end in {}: {advice}", Quoted(extension)),
                );
            }
        }
        self.compiled.insert(name.as_str(), compiled);
        self.texts.insert(name.as_str(), text);
        self.places.insert(name.as_str(), place);
    }
}
