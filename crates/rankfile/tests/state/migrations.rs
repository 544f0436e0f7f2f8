//! Saves from older programs.

use rankfile::prelude::*;
use rankfile::{Error, Kind, Migrations, Save, Value};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(name = "Stats")]
struct Old {
    hp: u32,
    mana: u32,
}

fn old_save() -> (Entity, Save) {
    let mut world = World::new();
    (world.spawn(Old { hp: 1, mana: 2 }), world.save().unwrap())
}

fn load_as<T: Component + Clone>(migrations: Migrations) -> Result<T, Error> {
    let (entity, save) = old_save();
    let mut world = World::new();
    world.register::<T>()?;
    world.set_migrations(migrations);
    world.load(&save).map(|()| world.get::<T>(entity).unwrap().clone())
}

#[test]
fn fields_that_swap_places_keep_their_values() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Stats {
        mana: u32,
        hp: u32,
    }
    let stats = load_as::<Stats>(Migrations::new()).unwrap();
    assert_eq!((stats.hp, stats.mana), (1, 2));
}

#[test]
fn an_added_field_comes_from_the_default_or_is_named() {
    #[derive(Component, Clone, Debug, Serialize, Deserialize)]
    #[component(name = "Stats")]
    struct Strict {
        hp: u32,
        mana: u32,
        luck: u32,
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Stats {
        hp: u32,
        luck: u32,
        mana: u32,
    }
    impl Default for Stats {
        fn default() -> Self {
            Self {
                hp: 9,
                luck: 7,
                mana: 9,
            }
        }
    }
    let stats = load_as::<Stats>(Migrations::new()).unwrap();
    assert_eq!((stats.hp, stats.luck, stats.mana), (1, 7, 2));
    let message = load_as::<Strict>(Migrations::new()).unwrap_err().to_string();
    assert!(message.contains("`Stats`") && message.contains("luck"), "{message}");
}

#[test]
fn a_removed_field_is_an_error_until_a_migration_drops_it() {
    #[derive(Component, Clone, Debug, Serialize, Deserialize)]
    struct Stats {
        hp: u32,
    }
    assert!(
        load_as::<Stats>(Migrations::new())
            .unwrap_err()
            .to_string()
            .contains("unknown field `mana`")
    );
    let drop_mana = |value: &mut Value| match value {
        Value::Map(fields) => fields.remove("mana").map(drop).ok_or("no mana".into()),
        _ => Err("not a struct".into()),
    };
    assert_eq!(
        load_as::<Stats>(Migrations::new().convert(Kind::Component, "Stats", drop_mana))
            .unwrap()
            .hp,
        1
    );
    let twice =
        Migrations::new()
            .convert(Kind::Component, "Stats", drop_mana)
            .convert(Kind::Component, "Stats", drop_mana);
    assert!(
        load_as::<Stats>(twice)
            .unwrap_err()
            .to_string()
            .contains("a migration failed: no mana")
    );
}

#[test]
fn a_renamed_component_keeps_its_placement() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Renamed {
        hp: u32,
        mana: u32,
    }
    let (mut loaded, mut native) = (World::new(), World::new());
    native.spawn(Renamed { hp: 1, mana: 2 });
    loaded.register::<Renamed>().unwrap();
    loaded.set_migrations(Migrations::new().rename(Kind::Component, "Stats", "Renamed"));
    loaded.load(&old_save().1).unwrap();
    assert_eq!(loaded.checksum(), native.checksum());
}

#[test]
fn a_save_goes_only_through_the_steps_added_since() {
    let double = |value: &mut Value| {
        let hp = value.get_mut("hp").ok_or("no hp")?;
        *hp = Value::Int(hp.as_int().ok_or("not a number")? * 2);
        Ok(())
    };
    let (entity, save) = old_save();
    let mut world = World::new();
    world.register::<Old>().unwrap();
    world.set_migrations(Migrations::new().convert(Kind::Component, "Stats", double));
    world.load(&save).unwrap();
    let newer = world.save().unwrap();
    world.load(&newer).unwrap();
    assert_eq!(world.get::<Old>(entity).unwrap().hp, 2);
    assert!(
        World::new()
            .load(&newer)
            .unwrap_err()
            .to_string()
            .contains("a newer program wrote it")
    );
}

#[test]
fn every_kind_of_name_can_be_discarded() {
    let mut migrations = Migrations::new();
    let stored: [(Kind, &[&str]); 5] = [
        (Kind::Component, &["Pos", "Health", "Order", "Marked"]),
        (Kind::Resource, &["Input"]),
        (Kind::Script, &["Sway"]),
        (Kind::Descriptor, &["Unit"]),
        (Kind::System, &["mourn"]),
    ];
    for (kind, names) in stored {
        migrations = names
            .iter()
            .fold(migrations, |migrations, name| migrations.discard(kind, name));
    }
    let (mut source, mut world) = (crate::scene::played().0, World::new());
    world.set_migrations(
        migrations
            .discard(Kind::Event, "Died")
            .rename(Kind::Descriptor, "Body", "Thing"),
    );
    world.load(&source.save().unwrap()).unwrap();
    world.assert_invariants();
    assert_eq!(world.len(), source.len());
    assert_eq!(
        world.descriptors().iter().map(|id| id.name()).collect::<Vec<_>>(),
        ["Thing"]
    );
}

#[test]
fn a_renamed_system_keeps_its_memory_and_its_unread_events() {
    #[derive(Event, Clone, Serialize, Deserialize)]
    struct Ping(u32);
    #[derive(Resource, Clone, Serialize, Deserialize)]
    struct Total(u32);
    fn sum(pings: EventReader<Ping>, mut total: Memory<u32>, commands: &mut Commands) {
        *total += pings.iter().map(|ping| ping.0).sum::<u32>();
        commands.insert_resource(Total(*total));
    }
    let setup = |name| {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.register_resource::<Total>().unwrap();
        schedule.add(&mut world, sum.named(name)).unwrap();
        (world, schedule)
    };
    let ((mut old, mut old_schedule), (mut new, mut schedule)) = (setup("old"), setup("new"));
    old.send(Ping(1));
    old_schedule.run(&mut old).unwrap();
    old.send(Ping(10));
    let replace = |value: &mut Value| {
        *value = Value::Int(100);
        Ok(())
    };
    new.set_migrations(
        Migrations::new()
            .rename(Kind::System, "old", "new")
            .convert(Kind::Event, "Ping", replace),
    );
    new.load(&old.save().unwrap()).unwrap();
    schedule.run(&mut new).unwrap();
    assert_eq!(new.resource::<Total>().unwrap().0, 101);
}

#[test]
fn a_field_is_renamed_in_every_holder_and_never_onto_another() {
    #[derive(Component, Clone, Debug, Serialize, Deserialize)]
    struct Stats {
        life: u32,
        mana: u32,
    }
    let (mut old, mut new) = (World::new(), World::new());
    old.spawn_batch((0..70).map(|hp| Old { hp, mana: 0 }));
    new.register::<Stats>().unwrap();
    new.set_migrations(Migrations::new().rename_field(Kind::Component, "Stats", "hp", "life"));
    new.load(&old.save().unwrap()).unwrap();
    assert!(new.read::<&Stats>().into_iter().map(|stats| stats.life).eq(0..70));

    let clash = Migrations::new().rename_field(Kind::Component, "Stats", "hp", "mana");
    assert!(
        load_as::<Stats>(clash)
            .unwrap_err()
            .to_string()
            .contains("it has both `hp` and `mana`")
    );
}

#[test]
fn the_id_of_a_discarded_script_never_comes_back() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Gone;
    impl Script for Gone {
        fn update(&mut self, _: &mut ScriptContext, _: f32) {}
    }
    let mut world = World::new();
    let entity = world.spawn(());
    let stale = world.attach(entity, |_| Gone).unwrap();
    let save = world.save().unwrap();
    world.set_migrations(Migrations::new().discard(Kind::Script, "Gone"));
    world.load(&save).unwrap();
    assert_ne!(world.attach(entity, |_| Gone).unwrap(), stale);
}
