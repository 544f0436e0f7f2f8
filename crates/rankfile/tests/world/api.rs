//! What the public types promise besides their methods' results.

use rankfile::{Content, Dump, Listener, Migrations, Playback, Recorder, Replay, Save, System, Value};

use crate::common::*;

#[test]
fn worlds_and_what_is_made_of_them_can_be_used_from_another_thread() -> Result<(), Error> {
    fn shareable<T: Send + Sync + 'static>() {}
    shareable::<(World, Schedule, System, Commands, Error, Listener<Ping>)>();
    shareable::<(Snapshot, Save, Dump, Replay, Recorder, Playback, Migrations, Content)>();

    let mut world = World::new();
    world.spawn(Small(1));
    let (snapshot, checksum) = (world.snapshot(), world.checksum());
    let elsewhere = std::thread::spawn(move || world.restore(&snapshot).map(|()| world.checksum()));
    assert_eq!(elsewhere.join().unwrap()?, checksum);
    Ok(())
}

#[test]
fn an_error_that_main_returns_shows_its_message() {
    let error = World::new().resource::<Score>().unwrap_err();
    assert_eq!(
        format!("{error:?}"),
        "the resource `Score` is missing: add it with `World::insert_resource`"
    );
    assert_eq!(
        format!("{:?}", Value::from("far").to::<f32>().unwrap_err()),
        "expected a float, found a string"
    );
}

#[test]
fn registering_a_descriptor_lets_a_save_of_its_generic_components_load() -> Result<(), Error> {
    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct Load<T>(T);
    #[derive(Descriptor)]
    struct Scout {
        #[extends]
        unit: Unit,
        #[extends]
        extras: (Mark, Option<Wide>),
        load: Load<u8>,
    }
    let mut world = World::new();
    let unit = Unit {
        small: Small(1),
        keyed: Keyed(2),
    };
    let scout = world.spawn(Scout {
        unit,
        extras: (Mark, Some(Wide(3))),
        load: Load(4),
    });
    let (save, mut other) = (world.save()?, World::new());
    other.register::<Unit>()?;
    assert!(other.load(&save).is_err());

    other.register::<Scout>()?;
    other.load(&save)?;
    assert!(other.is_a::<Scout>(scout));
    assert_eq!(other.checksum(), world.checksum());
    Ok(())
}

#[test]
fn the_prelude_leaves_a_component_its_own_write_method() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Diary(String);
    impl Diary {
        fn write(&mut self, entry: &str) {
            self.0 += entry;
        }
    }
    let mut diary = Diary(String::new());
    diary.write("rain");
    assert_eq!(diary.0, "rain");
}

#[test]
fn ranges_of_every_width_draw_the_same_numbers() {
    let (mut narrow, mut wide) = (Rng::new(5), Rng::new(5));
    for _ in 0..200 {
        assert_eq!(i64::from(narrow.range(i8::MIN..i8::MAX)), wide.range(-128..127));
        assert_eq!(i64::from(narrow.range(3..u8::MAX)), wide.range(3..255));
        assert_eq!(narrow.range(0..usize::from(u16::MAX)) as u64, wide.below(65_535));
        assert_eq!(narrow.range(2.0..4.0), 2.0 + 2.0 * wide.next_f64());
    }
    assert_eq!(narrow.range(std::ops::Range { start: 9_u32, end: 2 }), 9);
}
