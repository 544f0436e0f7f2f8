//! What is probably wrong with scripts that compile. Nothing here decides whether a project loads.

mod attached;
mod calls;
mod names;

use rankfile::{Diagnostic, KnownNames};

use crate::Rhai;
use crate::engine::parser;
use crate::imports::{Joined, stem};
use crate::source::Source;

pub(crate) fn find(known: KnownNames<'_>) -> Vec<Diagnostic> {
    let world = known.world();
    let mut warnings = attached::stopped_scripts(world);
    let Some(content) = world.content() else {
        return warnings;
    };
    // The compiled code has guards in it, which shift its columns, so each file is parsed again.
    let parser = parser();
    for (path, text) in content.project().files() {
        if stem(path).is_some_and(|stem| world.script_code::<Rhai>(stem).is_some())
            && let Ok(joined) = Joined::new(content.project(), path, text)
            && let Ok(ast) = parser.compile(&joined.text)
        {
            let (source, shared) = (Source::new(path, &joined.text), joined.shared());
            for (at, message) in calls::doubtful_calls(&ast, known) {
                // An imported file gets its own turn.
                if !shared.holds(at) {
                    warnings.push(joined.locate(source.at(at, message)));
                }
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
