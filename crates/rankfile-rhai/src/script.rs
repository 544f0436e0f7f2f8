//! A script as the world holds it. Between calls its fields are plain data within the limits: a call that
//! fails leaves them as they were.

use std::borrow::Cow;
use std::cell::Cell;

use rankfile::{Checksum, Script, ScriptContext, Value, World};
use rhai::{Dynamic, Identifier, Map, Scope};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::call::{self, Effects};
use crate::data::{Size, from_stored, to_stored};
use crate::failure::Failure;
use crate::hook::Hook;
use crate::limits::{self, Limits};
use crate::log::one_line;
use crate::{LogLine, Rhai, RhaiCode, meter};

/// One entity's instance of a `.rhai` file. Reach it with [`World::script`](rankfile::World::script).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RhaiScript {
    script: Cow<'static, str>,
    #[serde(serialize_with = "write_fields", deserialize_with = "read_fields")]
    fields: Dynamic,
    /// Whether `start` has succeeded.
    started: bool,
    /// The hash of the content under which it failed.
    failed_under: Option<Checksum>,
}

fn write_fields<S: Serializer>(fields: &Dynamic, serializer: S) -> Result<S::Ok, S::Error> {
    to_stored(fields).serialize(serializer)
}

fn read_fields<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Dynamic, D::Error> {
    let mut fields = from_stored(Value::deserialize(deserializer)?);
    // A save does not say under which limits it was made, and its size bounds that of the fields.
    limits::apply(Limits {
        items: usize::MAX,
        text_bytes: usize::MAX,
        ..Limits::DEFAULT
    });
    normalise(&mut fields).map_err(de::Error::custom)?;
    Ok(fields)
}

/// Brings fields to the form in which a save would give them back.
#[inline]
fn normalise(fields: &mut Dynamic) -> Result<(), String> {
    let not_a_map = || Err("`this` must stay a map: assign to its fields".into());
    if !fields.is_map() {
        return not_a_map();
    }
    let would_change = Size::default()
        .add_plain(fields)
        .map_err(|unfit| unfit.message("`this`"))?;
    if would_change {
        *fields = from_stored(to_stored(fields));
        if !fields.is_map() {
            return not_a_map();
        }
    }
    Ok(())
}

fn content_hash(world: &World) -> Checksum {
    world.content().map_or(0.into(), |content| content.hash())
}

/// Kept from call to call, so that a call allocates nothing of its own.
#[derive(Default)]
struct Scratch {
    scope: Scope<'static>,
    fields_before: Vec<(Identifier, Dynamic)>,
}

thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });

impl RhaiScript {
    pub(crate) fn new(name: &'static str) -> Self {
        Self {
            script: name.into(),
            fields: Dynamic::from_map(Map::new()),
            started: false,
            failed_under: None,
        }
    }

    /// The stem of its file: `haunt` for `ai/haunt.rhai`.
    pub fn stem(&self) -> &str {
        &self.script
    }

    /// What it keeps on `this`, as a map.
    pub fn fields(&self) -> Value {
        to_stored(&self.fields)
    }

    /// Whether it has failed, and waits for a reload that changes the content.
    pub fn has_failed(&self) -> bool {
        self.failed_under.is_some()
    }

    /// Whether it has failed under the world's present content.
    pub(crate) fn waits_for_reload(&self, world: &World) -> bool {
        self.failed_under.is_some_and(|hash| hash == content_hash(world))
    }

    #[cold]
    fn fail(&mut self, cx: &mut ScriptContext<'_>, message: &str) {
        self.failed_under = Some(content_hash(&cx.world));
        cx.fail(one_line(message));
    }

    /// Calls a hook, if the file has it. Returns whether all went well.
    #[inline]
    fn call(&mut self, cx: &mut ScriptContext<'_>, code: &RhaiCode, hook: Hook, dt: Option<f32>) -> bool {
        let Some(line) = code.line_of(hook) else { return true };
        let (mut interpreter, mut limits) = (&code.interpreter, Limits::DEFAULT);
        if cx.world.is_strict() {
            limits = Limits::of_strict(&cx.world);
            match code.strict(limits) {
                Ok(strict) => interpreter = strict,
                Err(reason) => {
                    self.fail(cx, &format!("{}: {reason}", code.path));
                    return false;
                }
            }
        }
        limits::apply(if cx.has_entity() {
            limits
        } else {
            limits.for_no_entity()
        });
        let mut scratch = SCRATCH.take().unwrap_or_default();
        let Scratch { scope, fields_before } = &mut *scratch;
        let fields = self.fields.as_map_ref().expect("the fields are a map");
        fields_before.extend(fields.iter().map(|(name, value)| (name.clone(), value.clone())));
        drop(fields);

        let mut effects = Effects::new(&code.settings.entity_limit);
        meter::begin(line);
        let result = call::enter(cx, &mut effects, || {
            let this = &mut self.fields;
            match dt {
                Some(dt) => interpreter.call(scope, hook.name(), &mut [this, &mut f64::from(dt).into()]),
                None => interpreter.call(scope, hook.name(), &mut [this]),
            }
        });
        let mut failure = Failure::of_last_call(result.err().as_deref());
        if failure.is_none()
            && let Err(reason) = normalise(&mut self.fields)
        {
            failure = Some(Failure { line, reason });
        }

        for text in effects.log.drain(..) {
            (code.settings.sink)(&LogLine {
                tick: cx.world.tick(),
                entity: cx.entity,
                has_entity: cx.has_entity(),
                path: code.path.clone(),
                text,
            });
        }
        if let Some(Failure { line, reason }) = &failure {
            effects.cancel(cx);
            scope.clear();
            self.fields = Dynamic::from_map(fields_before.drain(..).collect());
            self.fail(cx, &format!("{}: {reason}", code.place(*line)));
        } else {
            effects.commit(cx.commands);
        }
        fields_before.clear();
        SCRATCH.set(Some(scratch));
        failure.is_none()
    }
}

impl Script for RhaiScript {
    /// Only a project's setup starts here.
    fn start(&mut self, cx: &mut ScriptContext<'_>) {
        if cx.has_entity() {
            return;
        }
        let code = cx.world.script_code::<Rhai>(&self.script);
        match code.filter(|code| code.line_of(Hook::Start).is_some()) {
            Some(code) => self.started = self.call(cx, &code, Hook::Start, None),
            None => self.fail(
                cx,
                &format!(
                    "`{}.rhai` has no `fn start()`, which is all that a setup runs",
                    self.script
                ),
            ),
        }
    }

    /// The file's `start` runs from here, so that one that failed is tried again after a reload.
    fn update(&mut self, cx: &mut ScriptContext<'_>, dt: f32) {
        if self.waits_for_reload(&cx.world) {
            return;
        }
        self.failed_under = None;
        let Some(code) = cx.world.script_code::<Rhai>(&self.script) else {
            let message = format!(
                "the project has no `{}.rhai`: bring it back, or detach the script",
                self.script
            );
            return self.fail(cx, &message);
        };
        if !self.started {
            self.started = self.call(cx, &code, Hook::Start, None);
        }
        if self.started {
            self.call(cx, &code, Hook::Update, Some(dt));
        }
    }

    fn stop(&mut self, cx: &mut ScriptContext<'_>) {
        if self.started
            && let Some(code) = cx.world.script_code::<Rhai>(&self.script)
        {
            self.call(cx, &code, Hook::Stop, None);
        }
    }
}
