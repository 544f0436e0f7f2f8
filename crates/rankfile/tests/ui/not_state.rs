use rankfile::prelude::*;

#[derive(Component)]
struct Bare(u32);

#[derive(Resource, Clone)]
struct Unserialised(u32);

#[derive(Event, serde::Serialize, serde::Deserialize)]
struct Uncloned(u32);

fn main() {}
