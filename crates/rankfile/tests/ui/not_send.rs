use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos(f32);

use std::cell::Cell;
use std::rc::Rc;

#[derive(Component)]
#[component(local)]
struct Shared(Rc<u32>);

#[derive(Resource)]
#[resource(local)]
struct Counter(Cell<u32>);

fn in_a_parallel_pass(query: Query<&Pos>) {
    let count = Cell::new(0);
    query.par_for_each(|_| count.set(count.get() + 1));
}

fn in_a_command(commands: &mut Commands, shared: Rc<u32>) {
    commands.run(move |_| Ok(drop(shared)));
}

fn main() {}
