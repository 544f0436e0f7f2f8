use rankfile::{Fragment, Kind, LoadFailure, Migrations, Playback, Plugin, Recorder, Value};

use super::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health(u32);

/// Its number is how many migrations it has, each of which doubles health.
struct Combat(usize);

fn double(health: &mut Value) -> Result<(), String> {
    *health = Value::of(&(2 * health.to::<u32>().unwrap())).unwrap();
    Ok(())
}

impl Plugin for Combat {
    const NAME: &str = "combat";

    fn install(&self, world: &mut World) -> Outcome {
        world.on_add::<&Health>(|_, health, cx| cx.commands.send(Ping(health.0)));
        Ok(())
    }

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Outcome {
        schedule.add(world, hear.named("hear")).map(drop)
    }

    fn migrations(&self) -> Migrations {
        (0..self.0).fold(Migrations::new(), |list, _| {
            list.convert(Kind::Component, "Health", double)
        })
    }
}

struct Loot;

impl Plugin for Loot {
    const NAME: &str = "loot";
    const DEPENDENCIES: &[&str] = &[Combat::NAME];

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Outcome {
        schedule.add_plugin(world, Loot)?.add(world, say("loot")).map(drop)
    }
}

/// A plugin of migrations alone.
struct Steps(fn() -> Migrations);

impl Plugin for Steps {
    const NAME: &str = "steps";

    fn migrations(&self) -> Migrations {
        self.0()
    }
}

fn with(plugin: impl Plugin) -> World {
    let (mut world, mut schedule) = start();
    schedule.add_plugin(&mut world, plugin).unwrap();
    world
}

fn health(world: &World) -> u32 {
    world.read::<&Health>().single().unwrap().0
}

#[test]
fn adding_twice_is_harmless_and_a_new_schedule_gets_only_the_systems() -> Outcome {
    let (mut world, mut schedule) = start();
    for _ in 0..2 {
        schedule
            .add_plugin(&mut world, Combat(0))?
            .add_plugin(&mut world, Loot)?;
    }
    world.spawn(Health(5));
    assert_eq!(tick(&mut world, &mut schedule), "5 loot");

    schedule = Schedule::new();
    schedule.add_plugin(&mut world, Combat(0))?;
    world.spawn(Health(6));
    assert_eq!(tick(&mut world, &mut schedule), "6");
    Ok(())
}

#[test]
fn mistakes_name_both_sides() -> Outcome {
    struct Impostor;
    impl Plugin for Impostor {
        const NAME: &str = "combat";
    }

    let (mut world, mut schedule) = start();
    assert_eq!(
        message(schedule.add_plugin(&mut world, Loot)),
        "the plugin `loot` depends on the plugin `combat`, which this world lacks: add that first"
    );
    schedule.add(&mut world, say("").named("hear"))?;
    for _ in 0..2 {
        assert!(message(schedule.add_plugin(&mut world, Combat(0))).starts_with("plugin `combat`: system `hear`"));
    }
    let clash = message(schedule.add_plugin(&mut world, Impostor));
    assert!(clash.contains("Combat") && clash.contains("Impostor"), "{clash}");
    Ok(())
}

#[test]
fn a_plugin_without_migrations_leaves_no_trace_and_no_count_is_state() -> Outcome {
    let (mut bare, mut empty) = (start().0, with(Steps(Migrations::new)));
    assert_eq!(bare.save()?.as_bytes(), empty.save()?.as_bytes());
    assert_eq!(bare.extract([])?.as_bytes(), empty.extract([])?.as_bytes());

    let (mut old, mut new) = (with(Combat(1)), with(Combat(2)));
    assert_ne!(old.save()?.as_bytes(), new.save()?.as_bytes());
    assert_eq!(old.checksum(), new.checksum());
    assert!(old.dump()?.diff(&new.dump()?).is_empty());
    Ok(())
}

#[test]
fn saves_fragments_and_replays_take_the_steps_added_since() -> Outcome {
    for (then, now) in [(0, 0), (0, 2), (1, 3), (2, 2)] {
        let (mut old, expected) = (with(Combat(then)), 3 << (now - then));
        let hero = old.spawn(Health(3));
        let [mut loaded, mut pasted, mut played] = [now; 3].map(|count| with(Combat(count)));
        loaded.load(&old.save()?)?;
        pasted.instantiate(&Fragment::from_bytes(old.extract([hero])?.into_bytes())?)?;
        Playback::new(&mut played, Recorder::new(&mut old)?.replay())?;
        assert_eq!([&loaded, &pasted, &played].map(health), [expected; 3]);

        let copy = loaded.entity(hero)?.clone_tree::<Parent>()?;
        assert_eq!(loaded.get(copy), Some(&Health(expected)));
    }
    Ok(())
}

#[test]
fn the_programs_count_is_its_own() -> Outcome {
    let own = |count| Combat(count).migrations();
    let mut old = start().0;
    old.set_migrations(own(2));
    old.spawn(Health(1));
    let mut new = with(Combat(1));
    new.set_migrations(own(3));
    new.load(&old.save()?)?;
    assert_eq!(health(&new), 4);
    Ok(())
}

#[test]
fn a_name_passes_between_the_lists() -> Outcome {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Life(u32);

    let mut old = start().0;
    old.spawn(Life(4));
    let mut new = with(Steps(|| Migrations::new().rename(Kind::Component, "Hp", "Health")));
    let own = Migrations::new().rename(Kind::Component, "Life", "Hp");
    new.set_migrations(own.convert(Kind::Component, "Health", double));
    new.load(&old.save()?)?;
    assert_eq!(health(&new), 8);
    Ok(())
}

#[test]
fn a_newer_or_missing_plugin_refuses_the_file_until_a_step_says_what_became_of_it() -> Outcome {
    let mut old = with(Steps(|| Combat(2).migrations()));
    let hero = old.spawn(Health(3));
    let (save, fragment) = (old.save()?, old.extract([hero])?);
    let older = with(Steps(|| Combat(1).migrations()));
    for (mut world, failure) in [(older, LoadFailure::NewerFormat), (start().0, LoadFailure::UnknownName)] {
        for refusal in [world.load(&save), world.instantiate(&fragment).map(drop)] {
            assert!(matches!(&refusal, Err(Error::Unreadable { kind, .. }) if *kind == failure));
            assert!(message(refusal).contains("plugin `steps`"));
        }
        assert!(world.is_empty());
    }

    let (mut without, mut renamed) = (start().0, with(Combat(3)));
    without.set_migrations(Migrations::new().discard(Kind::Plugin, "steps"));
    renamed.set_migrations(Migrations::new().rename(Kind::Plugin, "steps", "combat"));
    without.load(&save)?;
    renamed.load(&save)?;
    assert_eq!([&without, &renamed].map(health), [3, 6]);
    Ok(())
}
