//! The functions that every script can call, and the types that each takes.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use rankfile::{Entity, Pending};
use rhai::{Array, Dynamic, FnPtr, ImmutableString, Map};

use crate::engine::engine;
use crate::vector::Vector;

/// Functions that Rhai's interpreter handles itself, so they have no signature.
const KEYWORDS: [&str; 4] = ["call", "type_of", "is_def_var", "is_def_fn"];

/// The parameters of each overload, by the function's name.
static OVERLOADS: LazyLock<BTreeMap<String, Vec<Vec<TypeId>>>> = LazyLock::new(|| {
    let registered = engine(Default::default()).collect_fn_metadata(
        None,
        |function| {
            Some((
                function.metadata.name.to_string(),
                function.metadata.param_types.to_vec(),
            ))
        },
        true,
    );
    let mut overloads = BTreeMap::<_, Vec<_>>::new();
    for (name, parameters) in registered {
        overloads.entry(name).or_default().push(parameters);
    }
    for keyword in KEYWORDS {
        overloads.insert(keyword.into(), Vec::new());
    }
    overloads
});

pub(crate) fn is_built_in(name: &str) -> bool {
    OVERLOADS.contains_key(name)
}

pub(crate) fn built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    OVERLOADS.keys().map(String::as_str)
}

/// Whether a call is sure to find no function. `None` stands for an argument whose type is not known.
pub(crate) fn nothing_fits(name: &str, arguments: &[Option<TypeId>]) -> bool {
    let takes = |(parameter, argument): (&TypeId, &Option<TypeId>)| {
        *parameter == TypeId::of::<Dynamic>() || argument.is_none_or(|argument| argument == *parameter)
    };
    let fits =
        |parameters: &Vec<TypeId>| parameters.len() == arguments.len() && parameters.iter().zip(arguments).all(takes);
    match OVERLOADS.get(name) {
        // The interpreter has further overloads of `contains`, which stands for the operator `in`.
        Some(overloads) if !overloads.is_empty() && name != "contains" => !overloads.iter().any(fits),
        _ => false,
    }
}

/// What the manual calls a type. `None` for those that a script cannot make, such as `u8`.
pub(crate) fn type_word(id: TypeId) -> Option<&'static str> {
    let words = [
        (TypeId::of::<Dynamic>(), "any"),
        (TypeId::of::<()>(), "()"),
        (TypeId::of::<bool>(), "bool"),
        (TypeId::of::<i64>(), "int"),
        (TypeId::of::<f64>(), "float"),
        (TypeId::of::<char>(), "char"),
        (TypeId::of::<ImmutableString>(), "string"),
        (TypeId::of::<Array>(), "array"),
        (TypeId::of::<Map>(), "map"),
        (TypeId::of::<Range<i64>>(), "range"),
        (TypeId::of::<RangeInclusive<i64>>(), "range"),
        (TypeId::of::<FnPtr>(), "closure"),
        (TypeId::of::<Entity>(), "entity"),
        (TypeId::of::<Pending>(), "queued spawn"),
        (TypeId::of::<Vector>(), "vector"),
    ];
    words.into_iter().find(|&(known, _)| known == id).map(|(_, word)| word)
}

/// The end of a message about a call that nothing fits: the calls that would.
pub(crate) fn advice(name: &str) -> String {
    let mut forms = BTreeSet::new();
    for parameters in OVERLOADS.get(name).into_iter().flatten() {
        let words: Option<Vec<_>> = parameters.iter().copied().map(type_word).collect();
        if let Some(words) = words {
            forms.insert(format!("`{name}({})`", words.join(", ")));
        }
    }
    if forms.is_empty() || forms.len() > 8 {
        return "check the arguments".into();
    }
    format!("use {}", Vec::from_iter(forms).join(" or "))
}
