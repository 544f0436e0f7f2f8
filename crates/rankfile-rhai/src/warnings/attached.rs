//! Scripts that are attached but do not run. Each reported its failure once, perhaps before the world was saved.

use std::collections::BTreeMap;

use rankfile::{Diagnostic, Entity, World};

use crate::{Rhai, RhaiScript};

struct Holders {
    first: Entity,
    count: usize,
}

pub(super) fn stopped_scripts(world: &World) -> Vec<Diagnostic> {
    let mut stopped = BTreeMap::<&str, Holders>::new();
    for entity in world.read::<Entity>().include_disabled() {
        for id in world.scripts_of(entity) {
            let Some(script) = world.script::<RhaiScript>(id) else {
                continue;
            };
            if script.waits_for_reload(world) || world.script_code::<Rhai>(script.stem()).is_none() {
                let holders = stopped.entry(script.stem()).or_insert(Holders {
                    first: entity,
                    count: 0,
                });
                holders.count += 1;
            }
        }
    }
    let mut warnings = Vec::new();
    for (stem, holders) in stopped {
        let holders = match holders.count {
            1 => holders.first.to_string(),
            count => format!("{} and {} more", holders.first, count - 1),
        };
        let (path, problem) = match world.script_code::<Rhai>(stem) {
            Some(code) => (
                code.path.clone(),
                "it has failed, and waits until the project is edited",
            ),
            None => (
                format!("{stem}.rhai"),
                "its file is gone, so bring that back or detach the script",
            ),
        };
        let message = format_args!("the script `{stem}` does not run on {holders}: {problem}");
        warnings.push(Diagnostic::new(&path, "", 0..0, message));
    }
    warnings
}
