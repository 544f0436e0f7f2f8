use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos(f32);

#[derive(Component)]
#[component(indexed)]
struct Misspelt;

#[derive(Component)]
#[component(index, track)]
struct Both;

#[derive(Component)]
#[component(index, local)]
struct LocalIndex;

#[derive(Resource)]
#[resource(track)]
struct TrackedResource;

#[derive(Component)]
#[component(name = 7)]
struct Numbered;

#[derive(Component)]
struct OnAField(#[component(local)] u32);

#[derive(Descriptor)]
enum Choice {}

#[derive(Descriptor)]
struct Twice(Pos, Pos);

#[derive(Descriptor)]
struct Unit(Pos);

#[derive(Descriptor)]
struct Unmarked(Unit);

#[derive(View)]
struct TwoLifetimes<'a, 'b>(&'a Pos, &'b Pos);

fn main() {}
