//! Visiting a syntax tree in an order that is the same in every process.

use std::sync::Arc;

use rhai::{AST, ASTNode, Module, ScriptFuncDef, Stmt};

/// Gets the path from the root to each node, and returns whether to go on.
type Visitor<'a> = &'a mut dyn FnMut(&[ASTNode<'_>]) -> bool;

/// A file's functions and closures, from top to bottom. Rhai keeps them in hash order.
pub(crate) fn functions_in_order(ast: &AST) -> Vec<&Arc<ScriptFuncDef>> {
    let mut functions: Vec<_> = ast.iter_fn_def().collect();
    functions.sort_by_key(|function| (function.body.start_position(), &function.name));
    functions
}

/// Visits what stands outside any function.
pub(crate) fn walk_top_level(ast: &AST, visit: Visitor<'_>) {
    AST::new(ast.statements().to_vec(), Module::new()).walk(&mut |path| visit_whole(path, visit));
}

pub(crate) fn walk_function(function: &Arc<ScriptFuncDef>, visit: Visitor<'_>) {
    let mut alone = Module::new();
    alone.set_script_fn(Arc::clone(function));
    AST::new([], alone).walk(&mut |path| visit_whole(path, visit));
}

/// Rhai's own walk passes over the value of a `break`.
fn visit_whole(path: &[ASTNode<'_>], visit: Visitor<'_>) -> bool {
    if let Some(ASTNode::Stmt(Stmt::BreakLoop(Some(value), ..))) = path.last() {
        value.walk(&mut Vec::new(), &mut |path| visit_whole(path, visit));
    }
    visit(path)
}
