//! A failed load says what kind of failure it is.

use rankfile::prelude::*;
use rankfile::{Kind, LoadFailure, Migrations, Replay, Save, Value};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Cargo(u8);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Label(String);

#[track_caller]
fn kind_of<T>(result: Result<T, Error>) -> LoadFailure {
    match result.map(drop) {
        Err(Error::Unreadable { kind, .. }) => kind,
        other => panic!("{other:?}"),
    }
}

fn save_with(migrations: Migrations) -> Save {
    let mut world = World::new();
    world.set_migrations(migrations);
    world.spawn((Cargo(1), Label("tea".into())));
    world.save().unwrap()
}

fn load_with(migrations: Migrations) -> Result<(), Error> {
    let mut world = World::new();
    world.set_migrations(migrations);
    world.load(&save_with(Migrations::new()))
}

#[test]
fn altered_bytes_are_damaged_but_for_a_later_version() {
    let bytes = save_with(Migrations::new()).into_bytes();
    let altered = |at: usize| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 2;
        Save::from_bytes(bytes)
    };
    assert_eq!(kind_of(altered(0)), LoadFailure::Damaged);
    assert_eq!(kind_of(altered(30)), LoadFailure::Damaged);
    assert_eq!(kind_of(altered(8)), LoadFailure::NewerFormat);
    assert_eq!(kind_of(Save::from_bytes(bytes[..40].into())), LoadFailure::Damaged);
    assert_eq!(kind_of(Replay::from_bytes(&bytes)), LoadFailure::Damaged);
}

#[test]
fn a_save_of_a_program_with_more_migrations_is_newer() {
    let save = save_with(Migrations::new().discard(Kind::Component, "Gone"));
    assert_eq!(kind_of(World::new().load(&save)), LoadFailure::NewerFormat);
}

#[test]
fn names_types_and_migrations_each_fail_in_their_own_way() {
    let rename = |new| Migrations::new().rename(Kind::Component, "Cargo", new);
    assert_eq!(kind_of(load_with(rename("Nothing"))), LoadFailure::UnknownName);
    assert_eq!(kind_of(load_with(rename("Label"))), LoadFailure::ChangedType);

    let refusing = Migrations::new().convert(Kind::Component, "Cargo", |_| Err("no".into()));
    assert_eq!(kind_of(load_with(refusing)), LoadFailure::FailedMigration);
    let misfitting = Migrations::new().convert(Kind::Component, "Cargo", |value| {
        *value = Value::Int(-1);
        Ok(())
    });
    assert_eq!(kind_of(load_with(misfitting)), LoadFailure::FailedMigration);
}
