//! specs's side of the rows.
//!
//! Components lie in `VecStorage`, which is indexed by entity directly, and tags in `NullStorage`. Storages are
//! fetched once for each run, where `EntityBuilder` would fetch them for each component. Passes use `join`, and
//! where their arithmetic allows it, slices of `DefaultVecStorage` contend too.
//! A world registers only the types that its row uses, because a despawn visits every storage.

mod components;
mod frame;
mod layout;
mod memory;
mod queries;
mod structure;
mod systems;

use harness::workload::frame::{frames, ordered};
use harness::{Suite, rows::*};
use layout::{Joined, Sliced};

pub fn enter(suite: &mut Suite) {
    let mut specs = suite.library("specs");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        specs.variant(row, "join", queries::motion::<Joined>);
        specs.variant(row, "slices", queries::motion::<Sliced>);
    }
    specs.row(FOR_LOOP_10K, queries::for_loop);
    specs.variant(ORDERED_100K, "join", |churn| {
        ordered(churn, frame::Game::<Joined>::new())
    });
    specs.variant(ORDERED_100K, "slices", |churn| {
        ordered(churn, frame::Game::<Sliced>::new())
    });
    specs.row(KINDS_26X20, queries::double);
    specs.variant(KINDS_1024X100, "join", queries::kinds::<Joined>);
    specs.variant(KINDS_1024X100, "slices", queries::kinds::<Sliced>);
    specs.row(GROUP_100K, queries::group);
    for row in [GET_10K, GET_1M] {
        specs.row(row, queries::get);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        specs.row(row, structure::add_remove);
    }
    specs.row(SPAWN_100K, structure::spawn);
    specs.row(SPAWN_BATCH_100K, structure::spawn_batch);
    specs.row(SPAWN_DYNAMIC_100K, structure::spawn_dynamic);
    specs.row(CHURN_100K, structure::churn);
    specs.row(MOVE_100K, structure::move_all);
    for row in [FRAME_0, FRAME_1, FRAME_5] {
        specs.variant(row, "join", |work| frames(work, frame::Game::<Joined>::new()));
        specs.variant(row, "slices", |work| frames(work, frame::Game::<Sliced>::new()));
    }
    specs.variant(SCHEDULE_40K, "one thread", systems::swaps::<false>);
    specs.variant(SCHEDULE_40K, "two threads", systems::swaps::<true>);
    specs.row(PARALLEL_HEAVY, systems::parallel);
    specs.row(MEMORY_DENSE, memory::dense);
    specs.variant(MEMORY_KINDS, "dense", memory::census::<memory::Dense<16>, 16>);
    specs.variant(MEMORY_KINDS, "hash map", memory::census::<memory::Hashed<16>, 16>);
    for row in [MEMORY_TAIL, MEMORY_GROUPS] {
        specs.variant(row, "dense", memory::census::<memory::Dense<10>, 10>);
        specs.variant(row, "hash map", memory::census::<memory::Hashed<10>, 10>);
    }
    specs.row(MEMORY_RARE, memory::rare);
}
