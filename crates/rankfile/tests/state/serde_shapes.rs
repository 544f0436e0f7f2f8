//! Types that serde lets write what they cannot read back, or whose checksum says too little or too much.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use rankfile::prelude::*;
use rankfile::{State, Verify};
use serde::{Deserialize, Serialize};

#[derive(Component, Resource, Clone, Serialize, Deserialize)]
#[serde(transparent)]
struct Holder<T>(T);

impl<T: State> Script for Holder<T> {
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
}

/// Why `odd` cannot be saved: alike as a component behind many `usual` ones, a resource and a script.
fn refusals<T: State>(usual: T, odd: T) -> [String; 3] {
    let mut worlds = [(); 3].map(|()| World::new());
    worlds[0].spawn_batch((0..200).map(|_| Holder(usual.clone())));
    worlds[0].save().unwrap();
    worlds[0].spawn(Holder(odd.clone()));
    worlds[1].insert_resource(Holder(odd.clone()));
    let entity = worlds[2].spawn(());
    worlds[2].attach(entity, |_| Holder(usual)).unwrap();
    worlds[2].attach(entity, |_| Holder(odd)).unwrap();
    worlds.map(|mut world| {
        world.dump().unwrap();
        world.save().unwrap_err().to_string()
    })
}

#[track_caller]
fn assert_refused<T: State>(usual: T, odd: T, words: &str) {
    for message in refusals(usual, odd) {
        assert!(
            message.starts_with("cannot save `Holder<") && message.contains(words),
            "{message}"
        );
    }
}

#[track_caller]
fn assert_loads<T: State + PartialEq + std::fmt::Debug>(value: T) {
    let mut world = World::new();
    let entity = world.spawn(Holder(value.clone()));
    let save = world.save().unwrap();
    world.load(&save).unwrap();
    assert_eq!(world.get::<Holder<T>>(entity).unwrap().0, value);
}

#[test]
fn a_skipped_field_that_the_types_default_would_fill_is_named() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Satchel {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        items: Vec<u8>,
    }
    impl Default for Satchel {
        fn default() -> Self {
            Self { items: vec![7] }
        }
    }
    let mut world = World::new();
    world.spawn(Satchel { items: vec![] });
    let message = world.save().unwrap_err().to_string();
    assert!(message.starts_with("cannot save `Satchel`: field `items`"), "{message}");
    assert!(message.contains("`#[serde(default)]`"), "{message}");
}

#[test]
fn a_skipped_field_needs_a_default_that_is_the_skipped_value() {
    fn is_one(n: &u8) -> bool {
        *n == 1
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Without {
        #[serde(skip_serializing_if = "is_one")]
        scale: u8,
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Wrong {
        #[serde(skip_serializing_if = "is_one", default)]
        scale: u8,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Right {
        #[serde(skip_serializing_if = "Vec::is_empty", default)]
        items: Vec<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        target: Option<u8>,
    }
    assert_refused(Without { scale: 2 }, Without { scale: 1 }, "missing field `scale`");
    assert_refused(Wrong { scale: 2 }, Wrong { scale: 1 }, "field `scale`");
    assert_loads(Right {
        items: vec![],
        target: None,
    });
}

#[test]
fn what_serdes_buffer_cannot_read_is_refused_with_the_types_name() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Purse {
        Empty,
        Full { coins: u128 },
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Coins {
        coins: i128,
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        inner: Coins,
    }
    assert_refused(Purse::Empty, Purse::Full { coins: u128::MAX }, "Purse");
    assert_refused(
        None,
        Some(Flat {
            inner: Coins { coins: i128::MIN },
        }),
        "Flat",
    );
    assert_loads((u128::MAX, i128::MIN));
}

#[test]
fn an_untagged_variant_that_would_load_as_another_is_refused() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Overlapping {
        Narrow(u8),
        Wide(u64),
        Point { x: u8 },
        Pair { x: u8, y: u8 },
    }
    assert_refused(vec![], vec![Overlapping::Wide(1)], "untagged");
    assert_refused(
        Overlapping::Point { x: 1 },
        Overlapping::Pair { x: 1, y: 2 },
        "field `y`",
    );
    assert_refused(Overlapping::Narrow(1), Overlapping::Wide(1), "untagged");
}

#[test]
fn a_field_or_variant_that_is_only_written_is_refused() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Mute {
        #[serde(skip_deserializing)]
        echo: u8,
    }
    #[derive(Clone, Serialize, Deserialize)]
    enum Mode {
        Usual,
        #[serde(skip_deserializing)]
        Hidden,
    }
    assert_refused(None, Some(Mute { echo: 1 }), "`echo`");
    assert_refused(Mode::Usual, Mode::Hidden, "`Hidden`");
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Members {
    Ids(u8, HashSet<u32>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Squad {
    #[serde(flatten)]
    members: Members,
}

fn squad() -> Squad {
    Squad {
        members: Members::Ids(0, (0..20).collect()),
    }
}

#[test]
fn shapes_that_load_as_equal_values_still_save() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Stock {
            counts: HashMap<String, u32>,
            seen: HashSet<u8>,
            order: BTreeMap<u8, f32>,
        },
    }
    assert_loads(squad());
    assert_loads(Tagged::Stock {
        counts: (0..20).map(|n| (n.to_string(), n)).collect(),
        seen: (0..20).collect(),
        order: [(1, 0.5)].into(),
    });
}

fn verify<T: State>(value: impl Fn() -> T) -> Result<rankfile::Checksum, Error> {
    let setup = || {
        let mut world = World::new();
        world.spawn(Holder(value()));
        Ok((world, Schedule::new()))
    };
    Verify::new(setup).ticks(3).run()
}

#[test]
fn verify_names_a_type_whose_equal_values_have_two_checksums() {
    let message = verify(squad).unwrap_err().to_string();
    assert!(message.contains("Squad") && message.contains("`BTreeSet`"), "{message}");
    verify(|| {
        (0..20)
            .map(|n| (n, (0..20).collect()))
            .collect::<HashMap<u8, HashSet<u8>>>()
    })
    .unwrap();
}

#[test]
fn verify_tells_apart_untagged_variants_with_one_checksum() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Figure {
        Circle { radius: f32 },
        Square { side: f32 },
    }
    let is_first = AtomicBool::new(true);
    let figure = || match is_first.swap(false, Ordering::Relaxed) {
        true => Figure::Circle { radius: 1.0 },
        false => Figure::Square { side: 1.0 },
    };
    let message = verify(figure).unwrap_err().to_string();
    assert!(
        message.contains("a second run") && message.contains(".radius"),
        "{message}"
    );
}
