//! Scripts: their life, their order and their ids.

use std::cell::RefCell;

use rankfile::{ScriptId, Value};

use crate::common::*;

thread_local!(static TRACE: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

fn note(line: String) {
    TRACE.with_borrow_mut(|trace| trace.push(line));
}

fn trace() -> String {
    shown(TRACE.take())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Say(char);

impl Script for Say {
    fn start(&mut self, _: &mut ScriptContext) {
        note(format!("+{}", self.0));
    }

    fn update(&mut self, _: &mut ScriptContext, _: f32) {
        note(self.0.into());
    }

    fn stop(&mut self, cx: &mut ScriptContext) {
        assert!(cx.world.contains(cx.entity));
        note(format!("-{}", self.0));
    }
}

fn say(world: &mut World, entity: Entity, letter: char) -> ScriptId {
    world.attach(entity, |_| Say(letter)).unwrap()
}

fn pass(world: &mut World) -> String {
    world.run_scripts(1.0);
    world.assert_invariants();
    trace()
}

#[test]
fn updates_run_by_entity_and_then_by_attachment_through_any_churn() {
    let mut world = World::new();
    let entities = world.spawn_batch([(); 3]);
    let ids =
        [(2, 'e'), (0, 'a'), (1, 'c'), (0, 'b'), (1, 'd')].map(|(at, letter)| say(&mut world, entities[at], letter));
    assert_eq!(pass(&mut world), "+a a +b b +c c +d d +e e");
    world.detach(ids[1]).unwrap();
    say(&mut world, entities[0], 'f');
    world.set_enabled(entities[1], false).unwrap();
    say(&mut world, entities[1], 'g');
    assert_eq!(pass(&mut world), "-a b +f f e");
    world.set_enabled(entities[1], true).unwrap();
    assert_eq!(pass(&mut world), "b f c d +g g e");
}

#[test]
fn stop_runs_only_if_started_and_before_the_removed_observers() {
    let mut world = World::new();
    world.on_remove::<&Small>(|_, _, _| note("removed".into()));
    let entity = world.spawn(Small(0));
    say(&mut world, entity, 'a');
    pass(&mut world);
    say(&mut world, entity, 'b');
    world.set_enabled(entity, false).unwrap();
    world.despawn(entity).unwrap();
    assert_eq!(pass(&mut world), "-a removed");
}

#[test]
fn an_id_takes_the_lowest_free_slot_and_a_stale_one_reaches_nothing() {
    let mut world = World::new();
    let entity = world.spawn(());
    let ids = ['a', 'b', 'c'].map(|letter| say(&mut world, entity, letter));
    [2, 0].into_iter().for_each(|at| world.detach(ids[at]).unwrap());
    let later = ['d', 'e', 'f'].map(|letter| say(&mut world, entity, letter));
    assert_eq!(shown(world.scripts_of(entity)), "1v1 0v2 2v2 3v1");
    assert_eq!(
        refusal(&mut world, |world| world.detach(ids[0])),
        "script 0v1 is not attached"
    );
    assert_eq!(
        (world.script::<Say>(ids[0]), world.script(later[0])),
        (None, Some(&Say('d')))
    );
    assert!(world.script::<Meddle>(later[0]).is_none());

    let checksum = world.checksum();
    world.script_mut::<Say>(later[0]).unwrap().0 = 'z';
    assert_ne!(world.checksum(), checksum);
}

#[derive(Clone, Serialize, Deserialize)]
struct Meddle(Entity, Option<ScriptId>);

impl Script for Meddle {
    fn update(&mut self, cx: &mut ScriptContext, dt: f32) {
        let small = cx.world.get_mut::<Small>(self.0).unwrap();
        small.0 += dt as u32;
        note(small.0.to_string());
        let own = cx.id();
        self.1
            .into_iter()
            .chain([own, own])
            .for_each(|id| cx.commands.detach(id));
        cx.commands.attach(self.0, |_| Say('n'));
    }
}

#[test]
fn values_change_at_once_and_structure_after_the_pass() {
    let mut world = World::new();
    let [first, last] = [0, 0].map(|value| world.spawn(Small(value)));
    let victim = say(&mut world, last, 'v');
    world.attach(first, |_| Meddle(last, Some(victim))).unwrap();
    world.attach(first, |_| Meddle(last, None)).unwrap();
    assert_eq!(pass(&mut world), "1 2 +v v -v");
    assert_eq!(pass(&mut world), "+n n +n n");
    assert!(world.take_errors().is_empty());
}

#[test]
fn a_failure_names_the_entity_and_the_other_scripts_run() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Rekey;

    impl Script for Rekey {
        fn update(&mut self, cx: &mut ScriptContext, _: f32) {
            let error = cx.world.set_field(cx.entity, "Keyed", "", Value::Int(2)).unwrap_err();
            cx.fail(error);
        }
    }

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let entity = world.spawn(Keyed(1));
    world.attach(entity, |_| Rekey).unwrap();
    say(&mut world, entity, 'a');
    schedule.add(&mut world, script_pass(1.0)).unwrap();
    assert_eq!(
        message(schedule.run(&mut world)),
        "tick 0: script on 0v1: component `Keyed`: it is indexed, so a script must queue its replacement with `insert`"
    );
    assert_eq!(trace(), "+a a");
}

#[test]
fn descriptors_find_scripts_by_name_and_attach_each_once() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Impostor;

    impl Script for Impostor {
        fn name() -> String {
            "Say".into()
        }

        fn update(&mut self, _: &mut ScriptContext, _: f32) {}
    }

    let mut world = World::new();
    world
        .register_script(|entity| Say(char::from(b'a' + entity.slot() as u8)))
        .unwrap();
    let base = world.define("Base").script("Say").build().unwrap();
    let derived = world.define("Derived").with(base).script("Say").build().unwrap();
    let entity = world.spawn((base, derived));
    world.spawn(derived);
    assert_eq!(pass(&mut world), "+a a +b b");
    assert_eq!(
        refusal(&mut world, |world| world.attach_named(entity, "Sax")),
        "unknown script `Sax`; did you mean `Say`?"
    );
    assert!(refusal(&mut world, |world| world.attach(entity, |_| Impostor)).starts_with("the name `Say` belongs to"));
    world.despawn(entity).unwrap();
    assert_eq!(
        message(world.attach_named(entity, "Say")),
        "cannot attach a script to 0v1: it has been despawned"
    );
}

#[test]
fn a_restore_neither_starts_nor_stops_a_script() {
    let mut world = World::new();
    let entity = world.spawn(());
    say(&mut world, entity, 'a');
    pass(&mut world);
    say(&mut world, entity, 'b');
    let snapshot = world.snapshot();
    let first = pass(&mut world);
    world.restore(&snapshot).unwrap();
    assert_eq!([first, pass(&mut world)], ["a +b b"; 2]);
}

#[test]
fn one_entity_can_have_very_many_scripts() {
    let mut world = World::new();
    let entity = world.spawn(());
    let letters = ('a'..='z').cycle().take(52_000);
    let ids = list(letters.clone().map(|letter| say(&mut world, entity, letter)));
    let snapshot = world.snapshot();
    ids.iter().rev().step_by(2).for_each(|&id| world.detach(id).unwrap());
    assert_eq!(world.scripts_of(entity), list(ids.iter().copied().step_by(2)));
    world.restore(&snapshot).unwrap();
    assert_eq!(
        pass(&mut world),
        shown(letters.map(|letter| format!("+{letter} {letter}")))
    );
}
