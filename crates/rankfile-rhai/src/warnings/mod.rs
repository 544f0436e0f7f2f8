//! What is probably wrong with scripts that compile. Nothing here decides whether a project loads.

mod attached;
mod calls;
mod names;

use rankfile::{Diagnostic, KnownNames};

use crate::engine::{Constants, engine};
use crate::source::Source;
use crate::{Rhai, RhaiCode};

pub(crate) fn find(known: KnownNames<'_>) -> Vec<Diagnostic> {
    let world = known.world();
    let mut warnings = attached::stopped_scripts(world);
    let Some(content) = world.content() else {
        return warnings;
    };
    // The compiled code has guards in it, which shift its columns, so each file is parsed again.
    let parser = engine(Constants::new());
    for (path, text) in content.project().files() {
        if code_at(world, path).is_some()
            && let Ok(ast) = parser.compile(text)
        {
            let source = Source::new(path, text);
            for (at, message) in calls::doubtful_calls(&ast, known) {
                warnings.push(source.at(at, message));
            }
        }
    }
    warnings.extend(known.check_expressions(|text| {
        let ast = parser.compile(format!("fn start() {{ {text}\n}}"));
        let doubts = ast.iter().flat_map(|ast| calls::doubtful_calls(ast, known));
        doubts.map(|(_, message)| message).collect()
    }));
    warnings
}

fn code_at(world: &rankfile::World, path: &str) -> Option<std::sync::Arc<RhaiCode>> {
    let (stem, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
    world
        .script_code::<Rhai>(stem)
        .filter(|_| extension.eq_ignore_ascii_case("rhai"))
}
