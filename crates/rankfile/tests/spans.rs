//! The feature `tracing`. It has a binary to itself, since tracing caches per process who listens.

use std::sync::{Arc, Mutex};

use rankfile::prelude::*;
use tracing::span::{Attributes, Id, Record};
use tracing::{Metadata, Subscriber};

struct Spans(Arc<Mutex<Vec<String>>>);

impl Subscriber for Spans {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        span.record(&mut |field: &tracing::field::Field, value: &dyn std::fmt::Debug| {
            self.0
                .lock()
                .unwrap()
                .push(format!("{} {field}={value:?}", span.metadata().name()));
        });
        Id::from_u64(1)
    }

    fn enter(&self, _: &Id) {
        self.0.lock().unwrap().push("enter".into());
    }

    fn exit(&self, _: &Id) {
        self.0.lock().unwrap().push("exit".into());
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &tracing::Event<'_>) {}
}

#[test]
fn each_system_that_runs_does_so_within_a_span_of_its_name() -> Result<(), Error> {
    let (mut world, mut schedule, log) = (World::new(), Schedule::new(), Arc::new(Mutex::new(Vec::new())));
    let inner = log.clone();
    world.set_threads(1);
    schedule.add(
        &mut world,
        (move || inner.lock().unwrap().push("run".to_owned())).named("first"),
    )?;
    schedule.add(&mut world, (|| ()).named("skipped").run_if(|| false))?;
    schedule.add(&mut world, script_pass(1.0))?;
    tracing::subscriber::with_default(Spans(log.clone()), || schedule.run(&mut world))?;
    let expected = [
        r#"system name="first""#,
        "enter",
        "run",
        "exit",
        r#"system name="scripts""#,
        "enter",
        "exit",
    ];
    assert_eq!(*log.lock().unwrap(), expected);
    Ok(())
}
