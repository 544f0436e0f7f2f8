//! Calls a compiled function, and keeps Rhai's table of resolved functions from one call to the next.
//!
//! Rhai's `call_fn` starts each call with an empty table, and filling that takes most of a short hook's time. The table
//! changes no result and no count of operations.

use std::sync::Mutex;

use rhai::{AST, Caches, Dynamic, Engine, EvalAltResult, EvalContext, GlobalRuntimeState, Scope};

use crate::{Fallible, rivals};

/// The depth of calls at which a hook runs. Rhai counts two on the way in.
const HOOK_LEVEL: usize = 2;

/// The depth of calls of the running function, where that of a hook or of the constants is 0.
#[inline]
pub(crate) fn depth(context: &EvalContext) -> usize {
    context.call_level() - context.tag().as_int().map_or(0, |_| HOOK_LEVEL)
}

struct Memory {
    global: GlobalRuntimeState,
    caches: Caches,
}

pub(crate) struct Interpreter {
    engine: Engine,
    ast: AST,
    memory: Mutex<Memory>,
}

impl Interpreter {
    pub fn new(mut engine: Engine, ast: AST) -> Self {
        engine.set_max_call_levels(engine.max_call_levels() + HOOK_LEVEL);
        rivals::hide(&mut engine, &ast);
        let memory = Mutex::new(Memory::new(&engine, &ast));
        Self { engine, ast, memory }
    }

    /// `arguments` starts with `this`.
    #[inline]
    pub fn call(&self, scope: &mut Scope<'_>, function: &str, arguments: &mut [&mut Dynamic]) -> Fallible<Dynamic> {
        // Worlds on several threads may share the code, and a panic leaves the memory in doubt.
        let (mut kept, mut fresh) = (self.memory.try_lock(), None);
        let Memory { global, caches } = match &mut kept {
            Ok(memory) => &mut **memory,
            Err(_) => fresh.insert(Memory::new(&self.engine, &self.ast)),
        };
        let mut context = EvalContext::new(&self.engine, global, caches, scope, None);
        let result = context.call_fn_raw(function, true, true, arguments);
        result.map_err(|error| match *error {
            EvalAltResult::ErrorInFunctionCall(_, _, inner, _) => inner,
            _ => error,
        })
    }
}

impl Memory {
    fn new(engine: &Engine, ast: &AST) -> Self {
        let mut global = engine.new_global_runtime_state();
        global.lib.push(ast.shared_lib().clone());
        // It tells `depth` that calls come through here.
        global.tag = Dynamic::from_int(0);
        let mut caches = Caches::new();
        // A function drops the tables that it has added.
        caches.push_fn_resolution_cache();
        Self { global, caches }
    }
}
