//! One component that holds every shape of serde's data model, to pin how each is saved, summed and dumped.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::CString;

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use super::parts::{DAY, NIGHT};

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Specimen {
    unsigned: (u8, u16, u32, u64, u128),
    signed: (i8, i16, i32, i64, i128),
    singles: [f32; 5],
    doubles: Vec<f64>,
    text: (char, String, String),
    bytes: CString,
    options: [Option<Option<bool>>; 3],
    unit: (),
    variants: Vec<Variant>,
    tagged: Tagged,
    untagged: [Untagged; 2],
    flattened: Flattened,
    sorted: (BTreeMap<(i8, bool), String>, BTreeSet<u16>),
    /// One item each, so that no order of hashing shows.
    hashed: (HashMap<String, u8>, HashSet<u8>),
    handles: (Entity, DescriptorId, Rng),
    groups: [Group; 2],
}

#[derive(Clone, Serialize, Deserialize)]
enum Variant {
    Unit,
    Newtype(u8),
    Tuple(i8, f32),
    Struct { inner: Box<Variant> },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Seam { depth: u32 },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(i64),
    Text(String),
}

#[derive(Clone, Serialize, Deserialize)]
struct Flattened {
    #[serde(rename = "type")]
    grade: u8,
    #[serde(flatten)]
    rest: BTreeMap<String, i32>,
}

impl Specimen {
    pub fn new(entity: Entity, descriptor: DescriptorId) -> Self {
        let inner = Box::new(Variant::Tuple(-1, 0.5));
        Self {
            unsigned: (u8::MAX, 300, u32::MAX, u64::MAX, u128::MAX),
            signed: (i8::MIN, -300, i32::MIN, i64::MIN, i128::MIN),
            singles: [0.1, -0.0, f32::MIN_POSITIVE / 2.0, f32::INFINITY, f32::NAN],
            doubles: vec![0.1, -0.0, 1e300, f64::NEG_INFINITY],
            text: ('ß', String::new(), "a \"line\"\n\tof 鉱石".into()),
            bytes: c"\x01\xff".into(),
            options: [None, Some(None), Some(Some(true))],
            unit: (),
            variants: vec![Variant::Unit, Variant::Newtype(7), Variant::Struct { inner }],
            tagged: Tagged::Seam { depth: 90 },
            untagged: [Untagged::Number(-4), Untagged::Text("four".into())],
            flattened: Flattened {
                grade: 3,
                rest: [("tin".into(), 2), ("lead".into(), -2)].into(),
            },
            sorted: (
                [((1, true), "up".into()), ((-1, false), "down".into())].into(),
                [9, 2, 400].into(),
            ),
            hashed: ([("only".into(), 1)].into(), [1].into()),
            handles: (entity, descriptor, Rng::new(3)),
            groups: [DAY, NIGHT],
        }
    }
}
