//! The engine: built raw, with only what gives the same result everywhere, and every limit set.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use rhai::packages::{
    ArithmeticPackage, BasicArrayPackage, BasicIteratorPackage, BasicMapPackage, BasicStringPackage, LogicPackage,
    MoreStringPackage, Package,
};
use rhai::{Dynamic, Engine, Module, OptimizationLevel, Token};

use crate::limits::Limits;
use crate::{api, call, limits, meter};

#[derive(Clone)]
pub(crate) struct Constant {
    pub value: Dynamic,
    /// The operations that each use costs, for copying it.
    pub cost: u64,
}

/// A file's constants, by name.
pub(crate) type Constants = BTreeMap<String, Constant>;

// Any crate in a build can turn on Rhai's cargo features. These would change what scripts do, so they must not compile.
const _: () = assert!(
    size_of::<rhai::Position>() > 0,
    "rankfile-rhai cannot work with Rhai's feature `no_position`"
);
const _NO_CLOSURE_IS_OFF: fn(Dynamic) -> Dynamic = Dynamic::into_shared;
const _ONLY_I32_IS_OFF: rhai::INT = 0_i64;
const _F32_FLOAT_IS_OFF: rhai::FLOAT = 0_f64;

/// Later modules take precedence. Left out are Rhai's maths (the platform's), its core functions (`sleep`,
/// and reflection in hash order), time, blobs and bit fields.
static MODULES: LazyLock<[Arc<Module>; 8]> = LazyLock::new(|| {
    [
        ArithmeticPackage::new().as_shared_module(),
        LogicPackage::new().as_shared_module(),
        BasicIteratorPackage::new().as_shared_module(),
        BasicStringPackage::new().as_shared_module(),
        MoreStringPackage::new().as_shared_module(),
        BasicArrayPackage::new().as_shared_module(),
        BasicMapPackage::new().as_shared_module(),
        Arc::new(api::module()),
    ]
});

/// Each symbol that is turned off, and what to do without it.
pub(crate) const DISABLED: [(&str, &str); 7] = [
    ("**", "it differs between platforms, so use `pow(x, y)`"),
    ("**=", "it differs between platforms, so use `pow(x, y)`"),
    ("eval", "all code is compiled when the file is loaded"),
    ("import", "write `import \"name\";`, and only at the top of the file"),
    ("export", "a script that imports a file sees all of it"),
    ("curry", "write a closure"),
    ("Fn", "write the function's name, or a closure"),
];

/// An engine that only compiles.
pub(crate) fn parser() -> Engine {
    engine(Constants::new())
}

#[allow(
    deprecated,
    reason = "Rhai marks its hooks as deprecated to say that they may change"
)]
pub(crate) fn engine(constants: Constants) -> Engine {
    let mut engine = Engine::new_raw();
    for module in &*MODULES {
        engine.register_global_module(module.clone());
    }
    for (symbol, _) in DISABLED {
        engine.disable_symbol(symbol);
    }
    engine
        // The optimiser would remove the guards.
        .set_optimization_level(OptimizationLevel::None)
        .set_max_strings_interned(0)
        .set_max_operations(0)
        .set_max_call_levels(limits::CALL_DEPTH)
        .set_max_expr_depths(limits::SYNTAX_DEPTH, limits::SYNTAX_DEPTH)
        .set_max_functions(limits::FUNCTIONS)
        .set_max_variables(limits::VARIABLES)
        .set_max_array_size(Limits::DEFAULT.items)
        .set_max_map_size(Limits::DEFAULT.items)
        .set_max_string_size(Limits::DEFAULT.text_bytes)
        .on_progress(|_| {
            meter::spend(1);
            // Any value ends the script.
            meter::is_exhausted().then_some(Dynamic::UNIT)
        })
        .on_print(call::log)
        .on_debug(|text, _, _| call::log(text))
        .on_parse_token(|token, _, _| unreserve(token))
        .on_var(move |name, index, context| {
            // Only guards, constants and what a closure captures have no index.
            if index == 0 {
                if let Some(passed) = meter::pass_guard(name, &context) {
                    return passed.map(|()| Some(Dynamic::UNIT));
                }
                if let Some(constant) = constants.get(name)
                    && !context.scope().contains(name)
                {
                    meter::spend(constant.cost);
                    return Ok(Some(constant.value.clone()));
                }
            }
            meter::measure_variables(&context).map(|()| None)
        });
    engine
}

/// Rhai reserves these words, and scripts need them as a function and as a key.
pub(crate) fn unreserve(token: Token) -> Token {
    match token {
        Token::Reserved(word) if matches!(word.as_str(), "spawn" | "with") => Token::Identifier(word),
        token => token,
    }
}
