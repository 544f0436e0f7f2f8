//! Mistakes that Rhai's parser accepts, and the places where guards belong.

use std::collections::BTreeSet;

use rankfile::text::suggestion;
use rhai::{AST, ASTFlags, ASTNode, Expr, FnCallExpr, ImmutableString, Position, ScriptFuncDef, Stmt};

use crate::hook::Hook;
use crate::imports::Shared;
use crate::signatures::{built_in_names, is_built_in};
use crate::walk::{functions_in_order, walk_function, walk_top_level};

/// The methods that call a closure and do not keep it. A closure that captures variables may go nowhere else:
/// one that is stored can own itself, and would never be freed.
const CLOSURE_METHODS: [&str; 18] = [
    "all",
    "dedup",
    "drain",
    "filter",
    "find",
    "find_map",
    "for_each",
    "index_of",
    "map",
    "order",
    "order_by",
    "reduce",
    "reduce_rev",
    "retain",
    "some",
    "sort",
    "sort_by",
    "zip",
];

/// A place where the [`meter`](crate::meter) needs a guard: in each loop, and each function that the script itself calls.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Guard {
    /// The opening brace of the body.
    pub brace: Position,
    /// For a function, how deep in its blocks and expressions it calls others. That bounds the stack that it holds.
    pub deepest_call: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub mistakes: Vec<(Position, String)>,
    pub guards: Vec<Guard>,
}

struct Checker<'a> {
    /// Each function's name, once for each overload.
    functions: Vec<&'a str>,
    constants: BTreeSet<&'a str>,
    /// The names of what is called or pointed to.
    used: BTreeSet<String>,
    /// The parameters of the function that is being visited. A closure's include what it captures.
    parameters: &'a [ImmutableString],
    deepest_call: usize,
    found: Findings,
}

/// More mistakes are not worth the search for hints.
const MAX_MISTAKES: usize = 100;

pub(crate) fn check(ast: &AST, shared: &Shared) -> Findings {
    let functions = functions_in_order(ast);
    let mut checker = Checker {
        functions: functions.iter().map(|function| function.name.as_str()).collect(),
        constants: BTreeSet::new(),
        used: BTreeSet::new(),
        parameters: &[],
        deepest_call: 0,
        found: Findings::default(),
    };
    for statement in ast.statements() {
        match statement {
            Stmt::Var(definition, flags, _) if flags.contains(ASTFlags::CONSTANT) => {
                let (name, ..) = &**definition;
                checker.constants.insert(name.as_str());
            }
            Stmt::Noop(_) => {}
            other => checker.refuse(
                other.position(),
                "only `fn` and `const` can stand outside a function: move this into `start`, and keep fields on `this`",
            ),
        }
    }
    walk_top_level(ast, &mut |path| checker.visit(path));
    let mut deepest_calls = Vec::new();
    for function in &functions {
        checker.parameters = &function.params;
        checker.deepest_call = 0;
        walk_function(function, &mut |path| checker.visit(path));
        deepest_calls.push(checker.deepest_call);
    }
    // Only now is it known which functions are used.
    for (function, deepest_call) in functions.iter().zip(deepest_calls) {
        let is_closure = function.name.starts_with("anon$");
        if !is_closure {
            checker.definition(function, deepest_call, shared);
        }
    }
    if checker.found.mistakes.is_empty()
        && let Some(first) = functions.iter().find(|it| !shared.holds(it.body.start_position()))
        && !checker.functions.iter().any(|name| Hook::named(name).is_some())
    {
        let message = "nothing here would ever run: define `fn start()`, `fn update(dt)` or `fn stop()`, \
                       or `import` this file in a script";
        checker.refuse(first.body.start_position(), message);
    }
    checker.found.mistakes.sort();
    checker.found.mistakes.dedup();
    checker.found
}

impl Checker<'_> {
    fn refuse(&mut self, position: Position, message: impl Into<String>) {
        self.found.mistakes.push((position, message.into()));
    }

    fn definition(&mut self, function: &ScriptFuncDef, deepest_call: usize, shared: &Shared) {
        let name = function.name.as_str();
        let brace = function.body.start_position();
        let is_used = self.used.contains(name);
        if is_used {
            self.found.guards.push(Guard {
                brace,
                deepest_call: Some(deepest_call),
            });
        }
        if shared.holds(brace) {
            if Hook::named(name).is_some() {
                let advice = "rename it, and call it from the script's own";
                self.refuse(
                    brace,
                    format!("an imported file cannot have the hook `{name}`: {advice}"),
                );
            }
        } else if let Some(hook) = Hook::named(name) {
            if function.params.len() != hook.parameters().len() {
                let list = hook.parameters().join(", ");
                self.refuse(
                    brace,
                    format!("`{name}` has the wrong parameters: write `fn {name}({list})`"),
                );
            }
        } else if let Some(hook) = Hook::resembling(name)
            && !is_used
            && !self.functions.contains(&hook.name())
        {
            self.refuse(brace, hook.advice_for(name));
        }
    }

    fn guard_loop(&mut self, brace: Position) {
        self.found.guards.push(Guard {
            brace,
            deepest_call: None,
        });
    }

    fn visit(&mut self, path: &[ASTNode]) -> bool {
        match path[path.len() - 1] {
            ASTNode::Stmt(Stmt::While(flow, _) | Stmt::Do(flow, ..)) => self.guard_loop(flow.body.position()),
            ASTNode::Stmt(Stmt::For(parts, _)) => {
                let (_item, _counter, flow) = &**parts;
                self.guard_loop(flow.body.position());
            }
            ASTNode::Stmt(Stmt::FnCall(call, at))
            | ASTNode::Expr(Expr::FnCall(call, at) | Expr::MethodCall(call, at)) => {
                self.call(call, *at, path);
            }
            ASTNode::Expr(Expr::Variable(variable, None, at)) if variable.0.is_none() => self.global(&variable.1, *at),
            _ => {}
        }
        true
    }

    fn call(&mut self, call: &FnCallExpr, at: Position, path: &[ASTNode]) {
        let name = call.name.as_str();
        if name == "call" || CLOSURE_METHODS.contains(&name) || self.functions.contains(&name) {
            self.deepest_call = self.deepest_call.max(path.len());
        }
        if name == "curry" {
            if self.is_argument_of_closure_method(path) {
                return;
            }
            let message = "a closure that uses outside variables cannot be kept: write it straight into a method such \
                           as `list.filter(..)`, or pass the variables as arguments";
            self.refuse(at, message);
        } else if self.functions.contains(&name) {
            self.used.insert(name.into());
        } else if call.op_token.is_none() && !is_built_in(name) && self.found.mistakes.len() < MAX_MISTAKES {
            let hint = suggestion(name, built_in_names().chain(self.functions.iter().copied()));
            self.refuse(at, format!("unknown function `{name}`{hint}"));
        }
    }

    /// The parser turns a closure that captures variables into a block that ends in a call of `curry`.
    /// `path` leads to that call.
    fn is_argument_of_closure_method(&self, path: &[ASTNode]) -> bool {
        let [
            ..,
            ASTNode::Expr(Expr::MethodCall(method, _)),
            ASTNode::Expr(closure),
            _statement,
            _curry,
        ] = path
        else {
            return false;
        };
        let name = method.name.as_str();
        if !CLOSURE_METHODS.contains(&name) || self.functions.contains(&name) {
            return false;
        }
        // `zip` takes the other array first.
        let position = if name == "zip" && method.args.len() > 1 { 1 } else { 0 };
        std::ptr::eq(&method.args[position], *closure)
    }

    /// A variable that no `let` or parameter declares.
    fn global(&mut self, name: &str, at: Position) {
        if self.constants.contains(name) || self.parameters.iter().any(|parameter| parameter == name) {
            return;
        }
        let overloads = self.functions.iter().filter(|&&function| function == name).count();
        if overloads == 1 {
            self.used.insert(name.into());
        } else if overloads > 1 {
            // Rhai would pick one in hash order.
            self.refuse(
                at,
                format!("several functions are named `{name}`: rename one to pass it as a value"),
            );
        } else if self.found.mistakes.len() < MAX_MISTAKES {
            let hint = match name {
                "me" => "; did you mean `me()`?".into(),
                _ => suggestion(name, self.constants.iter().copied()),
            };
            self.refuse(at, format!("unknown variable `{name}`{hint}"));
        }
    }
}
