//! Keeps a built-in function that is newer than a script from taking the place of the script's own.
//!
//! A call finds the script's function first. But given a function as a value, as in `lists.map(sum)`, Rhai tries it as a
//! method of the item before it tries the item as an argument, and the first try could find a built-in of that name.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use rhai::plugin::RhaiFunc;
use rhai::{AST, ASTNode, Engine, EvalAltResult, Expr, FuncRegistration, Module, Position};

use crate::api;
use crate::walk::{functions_in_order, walk_function, walk_top_level};

/// The name and the parameters of each function that the first release lacks.
static NEWER: LazyLock<Vec<(String, Vec<TypeId>)>> = LazyLock::new(|| {
    let (mut module, mut engine) = (Module::new(), Engine::new_raw());
    api::register_newer(&mut module);
    engine.register_global_module(Arc::new(module));
    engine.collect_fn_metadata(
        None,
        |function| {
            Some((
                function.metadata.name.to_string(),
                function.metadata.param_types.to_vec(),
            ))
        },
        true,
    )
});

/// The script's functions that it uses as values.
fn passed_as_values(ast: &AST) -> BTreeSet<String> {
    let functions = functions_in_order(ast);
    let own: BTreeSet<&str> = functions.iter().map(|function| function.name.as_str()).collect();
    let mut passed = BTreeSet::new();
    let mut visit = |path: &[ASTNode<'_>]| {
        // A variable has an index if a `let` or a parameter declares it.
        if let Some(ASTNode::Expr(Expr::Variable(variable, None, _))) = path.last()
            && variable.0.is_none()
            && own.contains(variable.1.as_str())
        {
            passed.insert(variable.1.to_string());
        }
        true
    };
    walk_top_level(ast, &mut visit);
    for function in &functions {
        walk_function(function, &mut visit);
    }
    passed
}

/// Covers each newer built-in that shares a name with such a function, so that it is not found.
pub(crate) fn hide(engine: &mut Engine, ast: &AST) {
    let passed = passed_as_values(ast);
    if passed.is_empty() {
        return;
    }
    let mut covers = Module::new();
    for (name, parameters) in NEWER.iter().filter(|(name, _)| passed.contains(name)) {
        let cover = RhaiFunc::Method {
            func: Arc::new(move |_, _| Err(EvalAltResult::ErrorFunctionNotFound(name.clone(), Position::NONE).into())),
            has_context: false,
            is_pure: true,
            is_volatile: false,
        };
        FuncRegistration::new(name).set_into_module_raw(&mut covers, parameters, cover);
    }
    engine.register_global_module(Arc::new(covers));
}
