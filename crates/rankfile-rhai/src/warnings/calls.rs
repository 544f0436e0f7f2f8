//! Calls whose arguments are written out, and can be judged without running them.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use rankfile::{Entity, KnownNames};
use rhai::{AST, ASTNode, Array, Expr, FnCallExpr, ImmutableString, Map, Position, Stmt};

use super::names::NameChecker;
use crate::signatures;
use crate::walk::{functions_in_order, walk_function};

/// More warnings for one file are not worth the search for suggestions.
const MOST_WARNINGS: usize = 100;

/// An argument, with a constant replaced by its definition. `None` if the syntax tree does not show it.
pub(super) type Argument<'a> = Option<&'a Expr>;

pub(super) fn doubtful_calls(ast: &AST, known: KnownNames<'_>) -> Vec<(Position, String)> {
    let functions = functions_in_order(ast);
    let own_functions: BTreeSet<&str> = functions.iter().map(|function| function.name.as_str()).collect();
    let mut constants = BTreeMap::new();
    for statement in ast.statements() {
        if let Stmt::Var(definition, ..) = statement {
            let (name, value, _) = &**definition;
            constants.insert(name.as_str(), value);
        }
    }
    let mut checker = NameChecker::new(known);
    for function in functions {
        walk_function(function, &mut |path| {
            if let Some((call, at, mut arguments)) = call_at(path)
                && call.op_token.is_none()
                && !own_functions.contains(call.name.as_str())
            {
                for argument in &mut arguments {
                    // A variable has an index if a `let` or a parameter declares it.
                    if let Some(Expr::Variable(variable, None, _)) = argument
                        && variable.0.is_none()
                        && !function.params.contains(&variable.1)
                    {
                        *argument = constants.get(variable.1.as_str()).copied();
                    }
                }
                match misfit(&call.name, &arguments) {
                    Some(message) => checker.warnings.push((at, message)),
                    None => checker.check_call(&call.name, &arguments),
                }
            }
            checker.warnings.len() < MOST_WARNINGS
        });
    }
    checker.warnings.sort();
    checker.warnings.dedup();
    checker.warnings.truncate(MOST_WARNINGS);
    checker.warnings
}

/// The call at the end of `path`, with its position and its arguments. A method's receiver is its first argument.
fn call_at<'a>(path: &[ASTNode<'a>]) -> Option<(&'a FnCallExpr, Position, Vec<Argument<'a>>)> {
    match *path.last()? {
        ASTNode::Stmt(Stmt::FnCall(call, at)) | ASTNode::Expr(Expr::FnCall(call, at)) => {
            Some((call, *at, call.args.iter().map(Some).collect()))
        }
        ASTNode::Expr(Expr::MethodCall(call, at)) => {
            let receiver = receiver(path);
            // A map, as `this` is, may hold a closure under the method's name.
            if let Some(Expr::ThisPtr(_)) = receiver {
                return None;
            }
            let mut arguments = vec![receiver];
            arguments.extend(call.args.iter().map(Some));
            Some((call, *at, arguments))
        }
        _ => None,
    }
}

/// What stands before the dot of the method call at the end of `path`. Rhai stores `a.b().c` as `a.(b().c)`,
/// and `a[0].b()` as `a[0.b()]`, where the 0 is no receiver.
fn receiver<'a>(path: &[ASTNode<'a>]) -> Argument<'a> {
    for (depth, pair) in path.windows(2).enumerate().rev().take(2) {
        if let [ASTNode::Expr(Expr::Dot(sides, ..)), ASTNode::Expr(child)] = *pair
            && std::ptr::eq(&sides.rhs, child)
        {
            let is_index = matches!(path[..depth].last(), Some(ASTNode::Expr(Expr::Index(..))));
            return (!is_index).then_some(&sides.lhs);
        }
    }
    None
}

fn misfit(name: &str, arguments: &[Argument<'_>]) -> Option<String> {
    let types: Vec<_> = arguments.iter().map(|&argument| type_of(argument)).collect();
    if !signatures::nothing_fits(name, &types) {
        return None;
    }
    let words: Vec<_> = types
        .iter()
        .map(|id| id.and_then(signatures::type_word).unwrap_or("_"))
        .collect();
    let advice = signatures::advice(name);
    Some(format!("nothing fits `{name}({})`: {advice}", words.join(", ")))
}

/// The type of an argument, where its syntax shows it.
pub(super) fn type_of(argument: Argument<'_>) -> Option<TypeId> {
    Some(match argument? {
        Expr::BoolConstant(..) => TypeId::of::<bool>(),
        Expr::IntegerConstant(..) => TypeId::of::<i64>(),
        Expr::FloatConstant(..) => TypeId::of::<f64>(),
        Expr::CharConstant(..) => TypeId::of::<char>(),
        Expr::StringConstant(..) | Expr::InterpolatedString(..) => TypeId::of::<ImmutableString>(),
        Expr::Array(..) => TypeId::of::<Array>(),
        Expr::Map(..) => TypeId::of::<Map>(),
        Expr::Unit(..) => TypeId::of::<()>(),
        Expr::FnCall(call, _) if call.name == "me" => TypeId::of::<Entity>(),
        Expr::FnCall(call, _) if call.name == ".." => TypeId::of::<Range<i64>>(),
        Expr::FnCall(call, _) if call.name == "..=" => TypeId::of::<RangeInclusive<i64>>(),
        _ => return None,
    })
}
