//! What a project declares for the whole run: its parameters and its events.

use rankfile::Declared;
use rhai::{Dynamic, Module};

use super::{import, measured, refusal, with_vectors};
use crate::call;

pub(super) fn register(module: &mut Module) {
    functions! { module:
        "param" => |name: &str| call::with(|cx, _| import(&cx.world, Declared::Params, name, cx.world.param(name).cloned()));
        "events" => |name: &str| call::with(|cx, _| {
            let events = cx.world.declared_events(name).map_err(refusal)?.into_iter();
            let events = events.map(|event| with_vectors(&cx.world, Declared::Event(name), "", event));
            measured(Dynamic::from_array(events.collect()))
        });
        "count_events" => |name: &str| call::with(|cx, _| {
            Ok(cx.world.count_declared_events(name).map_err(refusal)? as i64)
        });
    }
}
