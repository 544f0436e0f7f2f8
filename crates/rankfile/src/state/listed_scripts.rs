//! The script types that derive `ListedScript`. Only a load looks them up, after the world's own.

use std::any::type_name;

use crate::listed::only;
use crate::script::AnyScript;
use crate::storage::decode_filling;
use crate::value::Decoder;
use crate::{Error, Script, ValueError, World};

/// A script's name comes from its trait, so it is not a constant.
#[allow(missing_debug_implementations, reason = "only derived code names it")]
pub struct ScriptType {
    name: fn() -> String,
    rust_name: fn() -> &'static str,
    pub(super) register: fn(&mut World) -> Result<(), Error>,
    pub(super) decode: fn(&mut Decoder<'_>) -> Result<Box<dyn AnyScript>, ValueError>,
}

inventory::collect!(ScriptType);

/// The entry of a script that derives `ListedScript`.
pub const fn script<S: Script>() -> ScriptType {
    ScriptType {
        name: S::name,
        rust_name: type_name::<S>,
        register: |world| world.script_kind::<S>().map(drop),
        decode: |decoder| Ok(Box::new(decode_filling::<S>(decoder, None)?)),
    }
}

pub(super) fn script_named(name: &str) -> Result<Option<&'static ScriptType>, Error> {
    let namesakes = inventory::iter::<ScriptType>
        .into_iter()
        .filter(|listed| (listed.name)() == name);
    only("script", name, namesakes, |listed| (listed.rust_name)())
}
