use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;
use std::net::Ipv4Addr;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_128;

use super::convert::section_of;
use super::format::tag;
use super::*;
use crate::Entity;
use crate::text::nearest;

macro_rules! types {
    ($($item:item)+) => {$(#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)] $item)+};
}

macro_rules! map {
    ($($key:literal: $value:expr),*) => {
        Value::Map([$(($key.to_owned(), Value::from($value))),*].into())
    };
}

types! {
    struct Pos { x: f32, y: f32 }
    struct Unit;
    struct Empty {}
    struct Target(Entity);
    struct Pair(u8, String);
    struct Chain(Option<Box<Chain>>);
    struct Body { health: u8, pos: Pos, bag: BTreeMap<String, u8>, order: Order }
    struct Sparse {
        #[serde(default, skip_serializing_if = "Option::is_none")] a: Option<u8>,
        #[serde(default, skip_serializing_if = "Option::is_none")] b: Option<u8>,
    }
    enum Order { Idle, Follow(Entity), Wait(()), Line(i8, i8), Go { to: Pos, speed: u8 } }
    struct Flat { id: Entity, #[serde(flatten)] inner: Inner, #[serde(flatten)] order: Order }
    struct Inner { target: Target, maybe: Option<Option<Entity>>, any: Value }
    #[serde(untagged)] enum Untagged { Number(u64), Who(Entity), Both { who: Target, order: Order } }
    #[serde(tag = "type")] enum Internal { Rest, Chase { who: Entity }, Wrapped(Pos) }
    #[serde(tag = "t", content = "c")] enum Adjacent { Rest, Chase { who: Entity }, Two(u8, u8) }
}

fn entity() -> Entity {
    "12v3".parse().unwrap()
}

fn body() -> Body {
    let pos = Pos { x: 1.0, y: -2.5 };
    Body {
        health: 200,
        pos: pos.clone(),
        bag: [("gem".into(), 2)].into(),
        order: Order::Go { to: pos, speed: 3 },
    }
}

fn read<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T, ValueError> {
    Decoder::section(&mut bytes)?.value()
}

/// A section without shapes around a hand-written body.
fn raw(body: &[u8]) -> Vec<u8> {
    let mut section = Vec::new();
    format::put_bytes(&mut section, &[&[0], body].concat());
    section
}

fn hash<T: Serialize + ?Sized>(value: &T) -> u128 {
    let mut hasher = HashEncoder::default();
    hasher.value(value);
    hasher.finish()
}

fn refusal<T: DeserializeOwned + Debug>(value: impl Into<Value>) -> String {
    value.into().to::<T>().unwrap_err().to_string()
}

#[track_caller]
fn round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(original: T) {
    let bytes = section_of(&original).unwrap();
    assert_eq!(read::<T>(&bytes).unwrap(), original);
    read::<IgnoredAny>(&bytes).unwrap();
    let value = Value::of(&original).unwrap();
    assert_eq!(value.to::<T>().unwrap(), original);
    assert_eq!(Value::of(&value).unwrap(), value);
    assert_eq!(hash(&value.to::<T>().unwrap()), hash(&original));
}

#[test]
fn every_serde_shape_round_trips() {
    round_trip((true, false, 'é', String::from("a\n"), (), Unit, Empty {}));
    round_trip((
        i8::MIN,
        i64::MIN,
        i64::MAX,
        u64::MAX,
        i128::MIN,
        i128::MAX,
        u128::MAX,
        5_u128,
        -5_i128,
    ));
    round_trip((0.1_f32, f32::MAX, f32::INFINITY, 0.1_f64, f64::MIN_POSITIVE));
    round_trip((
        Target(entity()),
        Pair(1, "b".into()),
        body(),
        Ipv4Addr::LOCALHOST,
        c"bytes".to_owned(),
    ));
    round_trip([
        Order::Idle,
        Order::Follow(entity()),
        Order::Wait(()),
        Order::Line(-1, 1),
    ]);
    round_trip([
        Sparse { a: None, b: Some(1) },
        Sparse { a: Some(1), b: None },
        Sparse { a: None, b: None },
    ]);
    round_trip((0..20_000).collect::<Vec<u32>>());
    round_trip(HashMap::from([((1, 2), entity()), ((0, 9), entity())]));
    round_trip((
        BTreeMap::from([(None, 1), (Some('a'), 2)]),
        BTreeMap::<u8, u8>::new(),
        BTreeMap::from([(u64::MAX, 1)]),
    ));
}

#[test]
fn some_of_something_null_like_is_not_none() {
    round_trip([None, Some(None), Some(Some(None)), Some(Some(Some(())))]);
    round_trip([
        None,
        Some(Value::Null),
        Some(map! {"$some": Value::Null}),
        Some(map! {"$some": 1}),
    ]);
    round_trip(Some(BTreeMap::from([("$some".to_owned(), Unit)])));
    assert_eq!(Value::of(&Some(3)).unwrap(), Value::Int(3));
}

#[test]
fn buffered_types_round_trip_with_entities() {
    let who = entity();
    for maybe in [None, Some(None), Some(Some(who))] {
        round_trip(Flat {
            id: who,
            inner: Inner {
                target: Target(who),
                maybe,
                any: who.into(),
            },
            order: Order::Line(1, 2),
        });
    }
    round_trip([
        Untagged::Number(7),
        Untagged::Who(who),
        Untagged::Both {
            who: Target(who),
            order: Order::Idle,
        },
    ]);
    round_trip([Internal::Rest, Internal::Chase { who }, Internal::Wrapped(body().pos)]);
    round_trip([Adjacent::Rest, Adjacent::Chase { who }, Adjacent::Two(1, 2)]);
}

#[test]
fn floats_keep_their_bits() {
    let odd = (
        f32::from_bits(0xffa0_0001),
        f64::from_bits(0xfff0_0000_0000_0001),
        -0.0_f32,
    );
    let back: (f32, f64, f32) = read(&section_of(&odd).unwrap()).unwrap();
    assert_eq!(
        (back.0.to_bits(), back.1.to_bits(), back.2.to_bits()),
        (odd.0.to_bits(), odd.1.to_bits(), 1 << 31)
    );
}

#[test]
fn hash_order_shows_in_neither_values_nor_hashes() {
    let set = || (0..100).collect::<HashSet<u8>>();
    let map = || (0..100).map(|n| (n, set())).collect::<HashMap<u8, _>>();
    assert_eq!(Value::of(&set()), Value::of(&(0..100).collect::<Vec<u8>>()));
    assert_eq!(Value::of(&map()), Value::of(&map()));
    assert_eq!(hash(&map()), hash(&map()));
    assert_ne!(hash(&vec![1, 2]), hash(&vec![2, 1]));
    assert_ne!(
        hash(&HashMap::from([(1, 2), (3, 4)])),
        hash(&HashMap::from([(1, 4), (3, 2)]))
    );
}

#[test]
fn errors_name_the_field_and_the_fix() {
    assert_eq!(
        refusal::<Body>(map! {"pos": map! {"x": "far"}}),
        "field `pos.x`: expected a float, found a string"
    );
    assert_eq!(
        refusal::<Body>(map! {"helth": 1}),
        "unknown field `helth`; did you mean `health`?"
    );
    assert_eq!(refusal::<Order>("idle"), "unknown variant `idle`; did you mean `Idle`?");
    assert_eq!(refusal::<Unit>(map! {"a\n": 1}), "unknown field `a\\n`");
    assert_eq!(
        refusal::<Adjacent>(map! {"t": "Rest", "x": 1}).get(..17),
        Some("unknown field `x`")
    );
    assert_eq!(refusal::<u8>(1.0), "expected an integer, found a float");
    assert_eq!(refusal::<u64>("12"), "expected an integer, found a string");
    assert_eq!(refusal::<u8>(256), "expected u8, found integer `256`");
    assert_eq!(refusal::<f32>(1e39), "1e39 is too large for a 32-bit float");
    assert_eq!(refusal::<Entity>(3), "expected an entity, found an integer");
    assert_eq!(
        refusal::<(u8,)>(vec![Value::Int(1); 2]),
        "expected a length of 1, found a length of 2"
    );
    assert!(map! {"x": 1}.to::<Pos>().unwrap_err().is_missing_field());
    assert_eq!(map! {}.to(), Ok(Unit));
    assert_eq!(size_of::<Result<(), ValueError>>(), size_of::<usize>());
}

#[test]
fn nearest_name_does_not_depend_on_the_order_of_candidates() {
    assert_eq!(nearest("bat", ["cat", "bag"]), Some("bag"));
    assert_eq!(nearest("bat", ["bag", "cat"]), Some("bag"));
    assert_eq!(nearest("speed", ["health", "x"]), None);
}

#[test]
fn stored_fields_load_by_name_and_are_never_dropped() {
    types! {
        struct Swapped { y: f32, x: f32 }
        struct Renamed { #[serde(alias = "x")] across: f32, y: f32 }
        struct Merged { #[serde(alias = "x")] y: f32 }
        struct Narrow { x: f32 }
    }
    let bytes = section_of(&Pos { x: 1.0, y: 2.0 }).unwrap();
    assert_eq!(read(&bytes), Ok(Renamed { across: 1.0, y: 2.0 }));
    assert!(read::<Merged>(&bytes).is_err());

    let mut decoder = Decoder::section(&mut &*bytes).unwrap();
    let start = decoder.position();
    assert_eq!(decoder.value(), Ok(Pos { x: 1.0, y: 2.0 }));
    decoder.rewind(start);
    assert!(
        decoder
            .value::<Narrow>()
            .unwrap_err()
            .to_string()
            .starts_with("unknown field `y`")
    );
    decoder.rewind(start);
    assert_eq!(decoder.value(), Ok(Swapped { y: 2.0, x: 1.0 }));
}

#[test]
fn sections_hold_primitives_and_follow_one_another() {
    let mut bytes = Vec::new();
    for _ in 0..2 {
        let mut encoder = Encoder::new();
        encoder.varint(u64::MAX);
        encoder.word(7);
        assert!(encoder.value(&(1, Failing("no"))).is_err());
        encoder.text("é");
        encoder.bytes(&[1]);
        encoder.finish(&mut bytes);
    }
    let mut input = &*bytes;
    for _ in 0..2 {
        let mut d = Decoder::section(&mut input).unwrap();
        assert_eq!(
            (d.varint(), d.word(), d.text(), d.bytes()),
            (Ok(u64::MAX), Ok(7), Ok("é"), Ok(&[1][..]))
        );
        assert_eq!(d.remaining(), 0);
    }
    assert!(input.is_empty());
}

#[test]
fn the_format_is_pinned() {
    let pos = Pos { x: 1.0, y: -2.0 };
    let sample = (
        pos,
        Order::Idle,
        Order::Follow(entity()),
        300,
        -1,
        "a",
        Some(()),
        true,
        false,
        2.0,
        HashSet::from([1]),
    );
    let pieces: &[&[u8]] = &[
        b"\x4e\x03\x02\x01x\x01y\x01\x04Idle\x01\x06Follow",
        &[12, 11],
        &[15, 0, 7, 0, 0, 0x80, 0x3f, 7, 0, 0, 0, 0xc0],
        &[17, 1],
        &[16, 2, 11, 0x83, 0x80, 0x80, 0x80, 0xc0, 1],
        &[3, 0xac, 2, 4, 0, 9, 1, b'a'],
        b"\x0e\x01\x09\x05$some\x00",
        &[2, 1, 8, 0, 0, 0, 0, 0, 0, 0, 0x40],
        &[13, 1, 3, 1],
    ];
    assert_eq!(section_of(&sample).unwrap(), pieces.concat());
    let wide = [&[12, 3, 5][..], &[0xff; 16], &[6], &[0; 15], &[0x80, 10, 1, b'b']].concat();
    assert_eq!(section_of(&(u128::MAX, i128::MIN, c"b")).unwrap(), raw(&wide));
}

struct Named(&'static str);

impl Serialize for Named {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut fields = serializer.serialize_struct("Named", 1)?;
        fields.serialize_field(self.0, &1)?;
        fields.end()
    }
}

#[test]
fn shapes_are_shared_by_content_and_may_be_many() {
    static NAMES: std::sync::LazyLock<Vec<String>> =
        std::sync::LazyLock::new(|| (0..600).map(|n| format!("f{}", n % 300)).collect());
    let apart: Vec<_> = NAMES.iter().map(|name| Named(name)).collect();
    let shared: Vec<_> = (0..600).map(|n| Named(&NAMES[n % 300])).collect();
    assert_eq!(section_of(&apart), section_of(&shared));
    assert_eq!(Value::of(&apart).unwrap().get("599"), Some(&map! {"f299": 1}));
}

#[test]
fn long_names_are_refused_on_both_sides() {
    let name = str::from_utf8(&[b'n'; MAX_NAME_LEN + 1]).unwrap();
    assert!(Value::of(&Named(&name[1..])).is_ok());
    let error = section_of(&Named(name)).unwrap_err();
    let mut table = vec![1, 1];
    format::put_bytes(&mut table, name.as_bytes());
    let mut section = Vec::new();
    format::put_bytes(&mut section, &table);
    assert_eq!(read::<Value>(&section), Err(error));
}

#[test]
fn deep_nesting_is_refused_on_both_sides() {
    let too_deep = |error: ValueError| assert!(error.to_string().ends_with("more than 128 levels deep"));
    let deepest = (0..MAX_DEPTH).fold(Value::Null, |inner, _| vec![inner].into());
    round_trip(deepest.clone());
    too_deep(section_of(&[deepest]).unwrap_err());
    too_deep(read::<Value>(&raw(&[tag::LIST, 1].repeat(100_000))).unwrap_err());
    // This type recurses without reading anything.
    too_deep(Value::Int(1).to::<Chain>().unwrap_err());
    round_trip((1..MAX_DEPTH / 2).fold(Chain(None), |inner, _| Chain(Some(inner.into()))));
}

#[test]
fn false_lengths_and_malformed_numbers_are_refused() {
    assert!(read::<Vec<()>>(&raw(&[tag::LIST, 0xff, 0xff, 0xff, 0xff, 0x0f])).is_err());
    assert!(read::<u64>(&raw(&[tag::UINT, 0x80, 0])).is_err());
    assert!(read::<u64>(&raw(&[&[tag::UINT][..], &[0xff; 9], &[2]].concat())).is_err());
}

#[test]
fn damaged_input_never_panics() {
    type Sample = (Body, Vec<Internal>, Option<Unit>, BTreeMap<u8, Entity>, u128, Adjacent);
    let who = entity();
    let sample: Sample = (
        body(),
        vec![Internal::Chase { who }],
        Some(Unit),
        [(1, who)].into(),
        u128::MAX,
        Adjacent::Rest,
    );
    for bytes in [
        section_of(&sample).unwrap(),
        section_of(&Value::of(&sample).unwrap()).unwrap(),
    ] {
        let section = Decoder::section(&mut &*bytes).unwrap();
        let content = &bytes[if bytes[0] < 0x80 { 1 } else { 2 }..];
        assert!(section.remaining() < content.len());
        for at in 0..content.len() {
            let mut cut = Vec::new();
            format::put_bytes(&mut cut, &content[..at]);
            assert!(
                read::<Sample>(&cut).is_err() && read::<Value>(&cut).is_err() && read::<Value>(&bytes[..at]).is_err()
            );
        }
        for at in 0..bytes.len() {
            for byte in (0..8).map(|bit| bytes[at] ^ (1 << bit)).chain(0..=tag::NAME) {
                let mut damaged = bytes.clone();
                damaged[at] = byte;
                let _ = (read::<Sample>(&damaged), read::<Value>(&damaged));
            }
        }
    }
}

#[test]
fn defaults_fill_structs_and_nothing_else() {
    fn filled(default: impl Serialize, mut value: Value) -> Value {
        Defaults::of(&default).unwrap().fill(&mut value);
        value
    }
    let order = map! {"Go": map! {"speed": 1}};
    assert_eq!(
        filled(
            body(),
            map! {"pos": map! {"x": 9}, "bag": map! {}, "order": order.clone()}
        ),
        map! {"health": 200, "pos": map! {"x": 9, "y": -2.5}, "bag": map! {}, "order": order}
    );
    assert_eq!(filled(body(), map! {}).to(), Ok(body()));
    assert_eq!(filled(Pair(1, "a".into()), map! {}).to(), Ok(Pair(1, "a".into())));
    assert_eq!(filled(Order::Line(1, 2), map! {}).to(), Ok(Order::Line(1, 2)));
    assert_eq!(
        filled(Internal::Chase { who: entity() }, map! {"type": "Rest"}),
        map! {"type": "Rest"}
    );
    assert_eq!(filled(Adjacent::Two(1, 2), map! {"t": "Rest"}), map! {"t": "Rest"});
    assert_eq!(Ok(Defaults::of(&body()).unwrap().value()), Value::of(&body()));
}

#[test]
fn maps_merge_and_everything_else_replaces() {
    let mut value = map! {"a": map! {"x": 1, "y": 2}, "b": vec![Value::Null; 2]};
    value.merge(map! {"a": map! {"y": 3}, "b": vec![Value::Int(1)], "c\t": "\u{1b}"});
    assert_eq!(
        value.to_string(),
        r#"{ a = { x = 1, y = 3 }, b = [1], "c\t" = "\u{1b}" }"#
    );
    assert_eq!(value.get(""), Some(&value));
    assert_eq!(value.get("a.x.z"), None);
}

#[test]
fn values_are_the_same_exactly_when_their_hashes_are() {
    let scalars = [
        Value::Null,
        false.into(),
        0.into(),
        0.0.into(),
        (-0.0).into(),
        f64::NAN.into(),
        "".into(),
    ];
    let others = [
        entity().into(),
        (entity().to_bits() as i64).into(),
        Vec::new().into(),
        map! {},
        map! {"": 0},
    ];
    let values: Vec<Value> = scalars.into_iter().chain(others).collect();
    for (i, a) in values.iter().enumerate() {
        assert!(a.same(&Value::of(a).unwrap()));
        for (j, b) in values.iter().enumerate() {
            assert_eq!((a.same(b), hash(a) == hash(b)), (i == j, i == j), "{a} and {b}");
        }
    }
    assert!(Value::from(f64::NAN).same(&(-f64::NAN).into()));
}

#[test]
fn canonical_bytes_are_pinned() {
    let sample = (
        -f32::NAN,
        1_usize,
        "a",
        Some(true),
        Order::Line(1, -1),
        Sparse { a: None, b: Some(2) },
        HashMap::from([(1_u8, 2_u8)]),
    );
    let one = &1_u64.to_le_bytes();
    let entry = &xxh3_128(&[1, 2]).to_le_bytes();
    let pieces: &[&[u8]] = &[
        &[0, 0, 0xc0, 0x7f],
        one,
        one,
        b"a",
        &[1, 1, 3, 0, 0, 0, 1, 0xff],
        b"\xffrankfile:skip\xfe\xfd",
        &[1, 2],
        one,
        entry,
    ];
    assert_eq!(hash(&sample), xxh3_128(&pieces.concat()));
    assert_eq!(
        hash(&(body(), Value::of(&body()).unwrap(), entity(), HashSet::from([1, 2]))),
        0x596e_a4dc_ae5d_3762_7042_8c73_7c07_f73d
    );
}

#[test]
fn a_slice_hashes_like_its_values_whatever_the_buffer_held() {
    fn check<T: Serialize>(values: &[T]) {
        let mut hasher = HashEncoder::default();
        let mut hashes = [0; 3];
        for (round, hash) in hashes.iter_mut().enumerate() {
            hasher.word(1);
            hasher.text("name");
            if round == 1 {
                values.iter().for_each(|value| hasher.value(value))
            } else {
                hasher.values(values)
            }
            *hash = hasher.finish();
        }
        assert_eq!(hashes, [hashes[0]; 3]);
    }
    check(&vec![Pos { x: -f32::NAN, y: 1.0 }; 500]);
    check(&[Some(1_u8), Some(2), None, Some(3)]);
    check(&vec![body(); 64]);
    check(&[Unit, Unit]);
    for len in (4070..4120).chain([20_000]) {
        check(&[(1, "a".to_owned(), 2_u64), (3, "b".repeat(len), 4)]);
        check(&[vec![1_u8], vec![2; len]]);
        check(&[(1_u8, BTreeMap::from([("k".repeat(len), 2_u64)]))]);
    }
    check(&[Failing("a"), Failing("b")]);
}

struct Failing(&'static str);

impl Serialize for Failing {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom(self.0))
    }
}

#[test]
fn only_real_failures_hash_as_their_message() {
    struct Rewording(String);
    impl Serialize for Rewording {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer
                .collect_str(&self.0)
                .map_err(|error| serde::ser::Error::custom(format_args!("in text: {error}")))
        }
    }
    assert_ne!(hash(&Failing("a")), hash(&Failing("b")));
    let long = "x".repeat(5000);
    assert_eq!(hash(&Rewording(long.clone())), hash(&long));
}
