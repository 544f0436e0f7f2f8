//! Expressions from TOML files: reports, `stop_when` and counts. Each is compiled as the `start` of a file of its own.

use std::collections::BTreeSet;

use rankfile::text::suggestion;
use rankfile::{ScriptContext, Value};
use rhai::{ASTNode, Dynamic, Expr, Map, Scope};

use crate::call::{self, Effects};
use crate::data::{Size, to_value};
use crate::engine::parser;
use crate::failure::Failure;
use crate::hook::Hook;
use crate::imports::Shared;
use crate::limits::{self, Limits, SOURCE_EXTENT};
use crate::log::one_line;
use crate::source::Source;
use crate::walk::{functions_in_order, walk_function, walk_top_level};
use crate::{LogLine, Rhai, RhaiCode, meter};

pub(crate) fn compile(text: &str, params: &[&str], settings: Rhai) -> Result<RhaiCode, String> {
    if text.trim().is_empty() || text.len() > SOURCE_EXTENT / 2 {
        return Err(format!("an expression has 1 to {} bytes", SOURCE_EXTENT / 2));
    }
    // What parses by itself cannot close the function that it is put in.
    let alone = parser().compile(text);
    let alone = alone.map_err(|error| Source::new("", text).syntax_error(&error).message)?;
    let mut used = BTreeSet::new();
    let mut note_param = |path: &[ASTNode<'_>]| {
        if let Some(ASTNode::Expr(Expr::Variable(variable, ..))) = path.last() {
            used.extend(params.iter().find(|&&param| param == variable.1));
        }
        true
    };
    walk_top_level(&alone, &mut note_param);
    for closure in functions_in_order(&alone) {
        walk_function(closure, &mut note_param);
    }
    let bind = |param: &&str| format!("let {param} = param(\"{param}\");\n");
    let file = format!(
        "fn start() {{\n{}{text}\n}}",
        used.into_iter().map(bind).collect::<String>()
    );
    RhaiCode::compile("", &file, Shared::default(), settings).map_err(|mistakes| {
        let message = mistakes.into_iter().next().map(|it| it.message).unwrap_or_default();
        match message
            .strip_prefix("unknown variable `")
            .and_then(|it| it.strip_suffix('`'))
        {
            Some(name) => format!("unknown parameter `{name}`{}", suggestion(name, params.iter().copied())),
            None => message,
        }
    })
}

pub(crate) fn evaluate(code: &RhaiCode, cx: &mut ScriptContext<'_>) -> Result<Value, String> {
    let limits = Limits::of_strict(&cx.world);
    let strict = code.strict(limits)?;
    let mut effects = Effects::read_only(&code.settings.entity_limit);
    limits::apply(limits.for_no_entity());
    meter::begin(1);
    let result = call::enter(cx, &mut effects, || {
        let mut no_fields = Dynamic::from_map(Map::new());
        strict.call(&mut Scope::new(), Hook::Start.name(), &mut [&mut no_fields])
    });
    let failure = Failure::of_last_call(result.as_ref().err().map(Box::as_ref));
    for text in effects.log {
        (code.settings.sink)(&LogLine {
            tick: cx.world.tick(),
            entity: cx.entity,
            has_entity: cx.has_entity(),
            path: "expression".into(),
            text,
        });
    }
    if let Some(failure) = failure {
        return Err(one_line(&failure.reason));
    }
    let value = result.unwrap_or_default();
    Size::default()
        .add_plain(&value)
        .map_err(|unfit| unfit.message("its value"))?;
    Ok(to_value(&value))
}
