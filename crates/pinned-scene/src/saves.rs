//! What saving needs of a target: the linker's list of derived types, and an answer from `Save::write`.
#![forbid(unsafe_code)]

use rankfile::prelude::*;
use rankfile::{ListedScript, Value};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Ember(u32);

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Wind(i8);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Gust;

#[derive(ListedScript, Clone, Serialize, Deserialize)]
struct Glow;

impl Script for Glow {
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
}

/// Whether a world that has met none of a save's types loads it, and sends an event by name.
pub fn load_needs_no_registration() -> bool {
    let attempt = || {
        let (mut saved, mut loaded) = (World::new(), World::new());
        let ember = saved.spawn(Ember(3));
        saved.attach(ember, |_| Glow)?;
        saved.insert_resource(Wind(-2));
        loaded.load(&saved.save()?)?;
        loaded.send_named("Gust", Value::Null)?;
        Ok::<_, Error>(loaded.checksum() == saved.checksum())
    };
    attempt().unwrap_or(false)
}

/// Whether writing a file is an error and not a panic, on a target that has no files.
#[cfg(target_family = "wasm")]
pub fn writing_is_refused() -> bool {
    let written = World::new().save().and_then(|save| save.write("scene.save"));
    matches!(written, Err(Error::Io { .. }))
}

#[test]
fn derived_types_are_listed_on_this_target() {
    assert!(load_needs_no_registration());
}
