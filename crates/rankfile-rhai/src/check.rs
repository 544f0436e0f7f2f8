//! Mistakes that Rhai's parser accepts, and the places where guards belong.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use rankfile::text::suggestion;
use rhai::{AST, ASTFlags, ASTNode, Expr, FnCallExpr, ImmutableString, Module, Position, Stmt};

use crate::engine::engine;

/// Each hook's name and number of parameters.
pub(crate) const HOOKS: [(&str, usize); 3] = [("start", 0), ("update", 1), ("stop", 0)];

/// The methods that call a closure and do not keep it. A closure that captures variables may go nowhere else:
/// one that is stored can own itself, and would never be freed.
const CALLERS: [&str; 18] = [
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

static BUILT_IN: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let registered =
        engine(Default::default()).collect_fn_metadata(None, |it| Some(it.metadata.name.to_string()), true);
    let keywords = ["call", "type_of", "is_def_var", "is_def_fn"].map(String::from);
    registered.into_iter().chain(keywords).collect()
});

#[derive(Default)]
pub(crate) struct Findings {
    pub mistakes: Vec<(Position, String)>,
    /// The opening brace of each loop, and of each function that the script itself may call. With a function
    /// goes the depth of its deepest call, which bounds the stack that it holds meanwhile.
    pub guards: Vec<(Position, Option<usize>)>,
}

/// The hook that `name` misspells. This decides which files compile, and replays embed files, so
/// unlike a suggestion it must never get stricter.
fn misspelt_hook(name: &str) -> Option<&'static str> {
    let allowed = (name.chars().count() / 3).clamp(1, 2);
    let near = HOOKS
        .iter()
        .map(|hook| hook.0)
        .filter(|hook| hook.len().abs_diff(name.len()) <= 2);
    let scored = near.map(|hook| (strsim::osa_distance(&name.to_lowercase(), hook), hook));
    scored
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, hook)| hook)
}

struct Checker<'a> {
    /// Each function's name, once for each overload.
    functions: Vec<&'a str>,
    constants: BTreeSet<&'a str>,
    /// The names of what is called or pointed to.
    used: BTreeSet<String>,
    /// Those of the function in hand. A closure's include what it captures.
    parameters: &'a [ImmutableString],
    deepest_call: usize,
    found: Findings,
}

/// More are not worth the search for hints.
const MAX_MISTAKES: usize = 100;

pub(crate) fn check(ast: &AST) -> Findings {
    // Rhai keeps functions in hash order.
    let mut functions: Vec<_> = ast.iter_fn_def().collect();
    functions.sort_by_key(|function| (function.body.start_position(), &function.name));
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
            Stmt::Var(var, flags, _) if flags.contains(ASTFlags::CONSTANT) => _ = checker.constants.insert(&var.0.name),
            Stmt::Noop(_) => {}
            other => checker.refuse(
                other.position(),
                "only `fn` and `const` can stand outside a function: move this into `start`, and keep fields on `this`",
            ),
        }
    }
    AST::new(ast.statements().to_vec(), Module::new()).walk(&mut |path| checker.visit(path));
    let mut depths = Vec::new();
    for function in &functions {
        (checker.parameters, checker.deepest_call) = (&function.params, 0);
        let mut alone = Module::new();
        alone.set_script_fn(Arc::clone(function));
        AST::new([], alone).walk(&mut |path| checker.visit(path));
        depths.push(checker.deepest_call);
    }

    for (function, depth) in functions
        .iter()
        .zip(depths)
        .filter(|(function, _)| !function.name.starts_with("anon$"))
    {
        let (name, brace) = (function.name.as_str(), function.body.start_position());
        let used = checker.used.contains(name);
        if used {
            checker.found.guards.push((brace, Some(depth)));
        }
        if let Some(&(_, parameters)) = HOOKS.iter().find(|hook| hook.0 == name) {
            if function.params.len() != parameters {
                let list = if parameters == 0 { "" } else { "dt" };
                checker.refuse(
                    brace,
                    format!("`{name}` has the wrong parameters: write `fn {name}({list})`"),
                );
            }
        } else if let Some(hook) = misspelt_hook(name)
            && !used
            && !checker.functions.contains(&hook)
        {
            checker.refuse(
                brace,
                format!("`{name}` is never called; did you mean the hook `{hook}`?"),
            );
        }
    }
    if checker.found.mistakes.is_empty()
        && let Some(first) = functions.first()
        && !HOOKS.iter().any(|hook| checker.functions.contains(&hook.0))
    {
        let message = "nothing here would ever run: define `fn start()`, `fn update(dt)` or `fn stop()`";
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

    fn visit(&mut self, path: &[ASTNode]) -> bool {
        match path[path.len() - 1] {
            ASTNode::Stmt(Stmt::While(flow, _) | Stmt::Do(flow, ..)) => {
                self.found.guards.push((flow.body.position(), None))
            }
            ASTNode::Stmt(Stmt::For(parts, _)) => self.found.guards.push((parts.2.body.position(), None)),
            // Rhai's walk passes over this one.
            ASTNode::Stmt(Stmt::BreakLoop(Some(value), ..)) => {
                _ = value.walk(&mut Vec::new(), &mut |path| self.visit(path))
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
        if name == "call" || CALLERS.contains(&name) || self.functions.contains(&name) {
            self.deepest_call = self.deepest_call.max(path.len());
        }
        if name == "curry" {
            // The parser turns a closure that captures into a block that ends in this call.
            if let [
                ..,
                ASTNode::Expr(Expr::MethodCall(method, _)),
                ASTNode::Expr(closure),
                _,
                _,
            ] = path
                && CALLERS.contains(&method.name.as_str())
                && !self.functions.contains(&method.name.as_str())
                && std::ptr::eq(
                    &method.args[usize::from(method.name == "zip").min(method.args.len() - 1)],
                    *closure,
                )
            {
                return;
            }
            let message = "a closure that uses outside variables cannot be kept: write it straight into a method such \
                           as `list.filter(..)`, or pass the variables as arguments";
            self.refuse(at, message);
        } else if self.functions.contains(&name) {
            self.used.insert(name.into());
        } else if call.op_token.is_none() && !BUILT_IN.contains(name) && self.found.mistakes.len() < MAX_MISTAKES {
            let hint = suggestion(
                name,
                BUILT_IN
                    .iter()
                    .map(String::as_str)
                    .chain(self.functions.iter().copied()),
            );
            self.refuse(at, format!("unknown function `{name}`{hint}"));
        }
    }

    /// A variable that no `let` or parameter declares.
    fn global(&mut self, name: &str, at: Position) {
        match self.functions.iter().filter(|&&function| function == name).count() {
            _ if self.constants.contains(name) || self.parameters.iter().any(|parameter| parameter == name) => {}
            0 if self.found.mistakes.len() < MAX_MISTAKES => {
                let hint = match name {
                    "me" => "; did you mean `me()`?".into(),
                    _ => suggestion(name, self.constants.iter().copied()),
                };
                self.refuse(at, format!("unknown variable `{name}`{hint}"));
            }
            0 => {}
            1 => _ = self.used.insert(name.into()),
            // Rhai would pick one in hash order.
            _ => self.refuse(
                at,
                format!("several functions are named `{name}`: rename one to pass it as a value"),
            ),
        }
    }
}
