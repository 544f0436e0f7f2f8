//! Derived types are found by name in a world that has never met them.
#![forbid(unsafe_code)]

use rankfile::prelude::*;
use rankfile::{ListedScript, LoadFailure, Playback, Recorder, Value};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bullet {
    speed: u32,
}

#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[component(index, name = "Owner of bullet")]
struct Shooter(u8);

#[derive(Descriptor)]
struct Shot {
    bullet: Bullet,
    shooter: Shooter,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Trigger(bool);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Bang(u8);

#[derive(ListedScript, Clone, Serialize, Deserialize)]
struct Tracer(u32);

impl Script for Tracer {
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {
        self.0 += 1;
    }
}

fn shot() -> Shot {
    Shot {
        bullet: Bullet { speed: 9 },
        shooter: Shooter(1),
    }
}

#[test]
fn a_save_loads_into_a_world_that_has_met_none_of_its_types() {
    let (mut saved, mut loaded) = (World::new(), World::new());
    let bullet = saved.spawn(shot());
    saved.attach(bullet, |_| Tracer(4)).unwrap();
    saved.attach(bullet, |_| Tracer(5)).unwrap();
    saved.insert_resource(Trigger(true));
    loaded.load(&saved.save().unwrap()).unwrap();
    assert_eq!(loaded.get::<Bullet>(bullet), Some(&Bullet { speed: 9 }));
    assert!(loaded.is_a::<Shot>(bullet));
    assert!(loaded.find(&Shooter(1)).into_iter().eq([bullet]));
    for world in [&mut saved, &mut loaded] {
        world.run_scripts(1.0);
        world.spawn(shot());
    }
    assert_eq!(loaded.checksum(), saved.checksum());
}

#[test]
fn a_replay_finds_the_type_of_an_input() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let mut recorder = Recorder::new(&mut world).unwrap();
    recorder.input(&mut world, Trigger(true)).unwrap();
    recorder.run(&mut world, &mut schedule).unwrap();

    let mut other = World::new();
    let mut playback = Playback::new(&mut other, recorder.replay()).unwrap();
    assert!(playback.step(&mut other, &mut Schedule::new()).unwrap());
    assert!(other.resource::<Trigger>().unwrap().0);
}

#[test]
fn calls_by_name_answer_alike_before_and_after_a_types_first_use() {
    let answers = |used: bool| {
        let mut world = World::new();
        if used {
            world.register::<Shot>().unwrap();
            world.register_event::<Bang>().unwrap();
        }
        let (entity, base) = (world.spawn(()), world.define("Blank").build().unwrap());
        let fast = || Value::of(&Bullet { speed: 50 }).unwrap();
        assert!(!world.has_named(entity, "Bullet").unwrap());
        assert!(matches!(
            world.field(entity, "Bullet", "speed"),
            Err(Error::NoMatch { .. })
        ));
        assert_eq!(
            world
                .find_named("Owner of bullet", 1.into())
                .unwrap()
                .into_iter()
                .count(),
            0
        );
        world.remove_named(entity, "Bullet").unwrap();
        world.send_named("Bang", 1.into()).unwrap();
        let misspelt = world.has_named(entity, "Bulet").unwrap_err().to_string();
        assert!(misspelt.contains("did you mean `Bullet`"), "{misspelt}");
        let overridden = world.overridden(base, [("Owner of bullet", 2.into())]).unwrap();
        world.spawn(overridden);
        world.insert_named(entity, "Bullet", fast()).unwrap();
        assert_eq!(world.get::<Bullet>(entity), Some(&Bullet { speed: 50 }));
        world.checksum()
    };
    assert_eq!(answers(false), answers(true));
}

mod red {
    #[derive(rankfile::Component, Clone, serde::Serialize, serde::Deserialize)]
    pub struct Pennant(pub u8);

    #[derive(rankfile::Component, Clone, serde::Serialize, serde::Deserialize)]
    pub struct Banner;
}

mod blue {
    #[derive(rankfile::Component, Clone, serde::Serialize, serde::Deserialize)]
    pub struct Pennant(pub u8);

    #[derive(rankfile::Component)]
    #[component(local)]
    pub struct Banner;
}

#[test]
fn a_name_that_two_types_have_needs_registering() {
    let (mut saved, mut loaded) = (World::new(), World::new());
    let entity = saved.spawn(red::Pennant(1));
    let save = saved.save().unwrap();
    let error = loaded.load(&save).unwrap_err();
    assert!(matches!(
        error,
        Error::Unreadable {
            kind: LoadFailure::UnknownName,
            ..
        }
    ));
    let advice = "any of `state::listed::blue::Pennant`, `state::listed::red::Pennant`: `register` the one";
    assert!(error.to_string().contains(advice), "{error}");
    assert!(matches!(
        loaded.has_named(entity, "Pennant"),
        Err(Error::Ambiguous { .. })
    ));

    loaded.register::<red::Pennant>().unwrap();
    loaded.load(&save).unwrap();
    assert_eq!(loaded.get::<red::Pennant>(entity).unwrap().0, 1);
}

#[test]
fn a_local_namesake_does_not_keep_a_save_from_loading() {
    let (mut saved, mut loaded) = (World::new(), World::new());
    let entity = saved.spawn(red::Banner);
    loaded.load(&saved.save().unwrap()).unwrap();
    assert!(loaded.get::<red::Banner>(entity).is_some());
}

#[cfg(feature = "files")]
#[test]
fn files_name_derived_components_and_their_own_come_first() {
    let populated = |text: &str| {
        let mut world = World::new();
        // Asking about a name does not claim it.
        let entity = world.spawn(());
        world.remove_named(entity, "Bullet").unwrap();
        let text = format!("{text}\n[descriptor.D]\ncomponents.Bullet = {{ speed = 2 }}\n[[spawn]]\ndescriptor = 'D'");
        let content = world.compile(&rankfile::Project::from_files([("a.toml", &*text)]));
        world.set_content(content.unwrap()).unwrap();
        world.populate().unwrap();
        let save = world.save().unwrap();
        world.load(&save).unwrap();
        let named = world.read::<Entity>().with_named("Bullet").into_iter().count();
        (named, world.read::<&Bullet>().into_iter().count())
    };
    assert_eq!(populated(""), (1, 1));
    assert_eq!(
        populated("[component.Bullet]\nspeed = { type = 'int', default = 0 }"),
        (1, 0)
    );
}
