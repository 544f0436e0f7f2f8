use rankfile::{Fragment, Kind, LoadFailure, Migrations, Save};

use super::*;

fn failure<T>(result: Result<T, Error>) -> LoadFailure {
    match result {
        Err(Error::Unreadable { kind, what, .. }) => {
            assert_eq!(what, "fragment");
            kind
        }
        _ => panic!("it was not refused as unreadable"),
    }
}

fn reseal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 16);
    bytes.extend(xxhash_rust::xxh3::xxh3_128(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_file_reads_back_and_is_not_a_save() {
    let (mut world, [tent, sentry, _]) = camp();
    let (fragment, folder) = (world.extract([tent, sentry]).unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("camp.fragment");
    fragment.write(&path).unwrap();
    let read = Fragment::read(&path).unwrap();
    assert_eq!(
        (read.entities(), read.outside()),
        (fragment.entities(), fragment.outside())
    );
    let (mut first, mut second) = (World::new(), World::new());
    assert_eq!(
        first.instantiate(&fragment).unwrap(),
        second.instantiate(&read).unwrap()
    );
    assert_eq!(first.checksum(), second.checksum());

    let error = Save::read(&path).unwrap_err().to_string();
    assert!(error.contains("this is a fragment, not a save"), "{error}");
    world.save().unwrap().write(&path).unwrap();
    let error = Fragment::read(&path).unwrap_err().to_string();
    assert!(error.contains("camp.fragment") && error.contains("this is a save, not a fragment"));
}

#[test]
fn a_dump_shows_the_old_handles() {
    let (world, [tent, sentry, _]) = camp();
    let dump = world.extract([tent, sentry]).unwrap().dump().unwrap().to_string();
    assert!(
        dump.contains(&format!(
            "entity {tent}\n  group = \"red\"\n  is a Unit\n  Health = 9\n"
        )),
        "{dump}"
    );
    assert!(dump.contains(&format!("entity {sentry}\n")) && dump.contains(&format!("Parent = {tent}")));
    assert!(dump.contains("Chase"));
}

#[test]
fn it_takes_the_migrations_of_a_save() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Escort {
        ward: Entity,
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Guard {
        of: Entity,
    }
    let mut old = World::new();
    let king = old.spawn(Health(1));
    let knight = old.spawn((Health(2), Escort { ward: king }));
    let fragment = old.extract([king, knight]).unwrap();

    let mut world = World::new();
    world.set_migrations(
        Migrations::new()
            .rename(Kind::Component, "Escort", "Guard")
            .rename_field(Kind::Component, "Guard", "ward", "of")
            .discard(Kind::Component, "Health"),
    );
    let bare = world.spawn(());
    let guard = world.spawn(Guard { of: bare });
    let new = world.instantiate(&fragment).unwrap();
    assert_eq!(world.get::<Guard>(new[&knight]).unwrap().of, new[&king]);
    assert_eq!(world.read::<&Health>().count(), 0);
    assert_eq!(
        [new[&king].slot(), new[&knight].slot()],
        [bare.slot() + 1, guard.slot() + 1]
    );

    assert_eq!(
        failure(old.instantiate(&world.extract([guard]).unwrap())),
        LoadFailure::NewerFormat
    );
}

#[test]
fn each_refusal_has_its_kind_and_changes_nothing() {
    let (source, [tent, sentry, _]) = camp();
    let fragment = source.extract([tent, sentry]).unwrap();
    let cases = [
        (
            Migrations::new().rename(Kind::Component, "Owner", "Nothing"),
            LoadFailure::UnknownName,
        ),
        (
            Migrations::new().rename(Kind::Script, "Chase", "Nothing"),
            LoadFailure::UnknownName,
        ),
        (
            Migrations::new().convert(Kind::Script, "Chase", |_| Err("no".into())),
            LoadFailure::FailedMigration,
        ),
        (
            Migrations::new().rename(Kind::Component, "Owner", "Parent"),
            LoadFailure::FailedMigration,
        ),
        (
            Migrations::new().rename(Kind::Component, "Health", "TypeName"),
            LoadFailure::ChangedType,
        ),
    ];
    for (migrations, kind) in cases {
        let mut world = World::new();
        world.set_migrations(migrations);
        let before = world.checksum();
        assert_eq!(failure(world.instantiate(&fragment)), kind);
        assert_eq!(world.checksum(), before);
    }
}

#[test]
fn a_cycle_of_parents_is_refused() {
    let mut source = World::new();
    let (first, second) = (source.spawn(Health(0)), source.spawn(()));
    source.insert(first, Owner(second)).unwrap();
    source.insert(second, Owner(first)).unwrap();
    let mut world = World::new();
    world.set_migrations(Migrations::new().rename(Kind::Component, "Owner", "Parent"));
    let result = world.instantiate(&source.extract([first, second]).unwrap());
    assert_eq!(failure(result), LoadFailure::Damaged);
    assert!(world.is_empty());
}

#[test]
fn every_damaged_byte_is_refused_or_harmless() {
    let (source, [tent, sentry, _]) = camp();
    let good = source.extract([tent, sentry]).unwrap().into_bytes();
    let (mut refused, mut accepted) = (0, 0);
    for at in 0..good.len() {
        assert_eq!(failure(Fragment::from_bytes(good[..at].to_vec())), LoadFailure::Damaged);
        for flip in [1, 2, 0x40, 0x80] {
            let mut bytes = good.clone();
            bytes[at] ^= flip;
            failure(Fragment::from_bytes(bytes.clone()));
            let Ok(fragment) = Fragment::from_bytes(reseal(bytes)) else {
                continue;
            };
            _ = fragment.dump();
            let (mut world, _) = camp();
            let before = world.checksum();
            if world.instantiate_with(&fragment, Some).is_ok() {
                accepted += 1;
                World::new().load(&world.save().unwrap()).unwrap();
            } else {
                refused += 1;
                assert_eq!(world.checksum(), before);
            }
            world.assert_invariants();
        }
    }
    assert!(
        refused > 100 && accepted > 100,
        "{refused} refused, {accepted} accepted"
    );
}
