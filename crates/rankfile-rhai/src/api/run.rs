//! What a project declares for the whole run: its parameters and its events.

use rankfile::Value;
use rhai::Module;

use super::{import, refusal};
use crate::{call, meter};

pub(super) fn register(module: &mut Module) {
    functions! { module:
        "param" => |name: &str| call::with(|cx, _| import(cx.world.param(name).cloned()));
        "events" => |name: &str| call::with(|cx, _| import(cx.world.declared_events(name).map(Value::List)));
        "count_events" => |name: &str| call::with(|cx, _| {
            let count = cx.world.declared_events(name).map_err(refusal)?.len();
            meter::spend(count as u64);
            Ok(count as i64)
        });
    }
}
