//! specs's side of the rows.
//!
//! Components lie in `VecStorage`, which is indexed by entity directly, and tags in `NullStorage`. Storages are
//! fetched once for each run, where `EntityBuilder` would fetch them for each component. Passes use joins, and
//! where their arithmetic allows it, slices of `DefaultVecStorage` contend too.
//! A world registers only the types that its row uses, because a despawn visits every storage.

mod components;
mod frame;
mod layout;
mod lives;
mod memory;
mod queries;
mod rollback;
mod structure;
mod systems;
mod walk;

use frame::Game;
use harness::workload::frame::{frames, ordered};
use harness::workload::state;
use harness::{Suite, rows::*};
use layout::{FilledJoined, Joined, Sliced};
use rollback::Pooled;
use walk::{WALKS, Walk};

pub fn enter(suite: &mut Suite) {
    let mut specs = suite.library("specs");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        specs.paths(row, WALKS, |motion, walk| queries::motion(motion, Joined(walk)));
        specs.variant(row, "slices", |motion| queries::motion(motion, Sliced));
    }
    specs.row(FOR_LOOP_10K, |motion| queries::motion(motion, Joined(Walk::For)));
    specs.paths(ORDERED_100K, WALKS, |churn, walk| {
        ordered(churn, Game::new(Joined(walk)))
    });
    specs.variant(ORDERED_100K, "slices", |churn| ordered(churn, Game::new(Sliced)));
    specs.paths(KINDS_26X20, WALKS, |tagged, walk| queries::double(tagged, Some(walk)));
    specs.variant(KINDS_26X20, "slices", |tagged| queries::double(tagged, None));
    specs.paths(KINDS_1024X100, WALKS, |tagged, walk| {
        queries::kinds(tagged, Joined(walk))
    });
    specs.variant(KINDS_1024X100, "slices", |tagged| queries::kinds(tagged, Sliced));
    specs.paths(GROUP_100K, WALKS, queries::group);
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
        specs.paths(row, WALKS, |work, walk| frames(work, Game::new(Joined(walk))));
        specs.variant(row, "slices", |work| frames(work, Game::new(Sliced)));
    }
    specs.paths(FRAME_COMMANDS, &[("single", false), ("batch", true)], lives::ticks);
    specs.paths_with(SCHEDULE_40K, "one thread", WALKS, systems::swaps::<false>);
    specs.paths_with(SCHEDULE_40K, "two threads", WALKS, systems::swaps::<true>);
    specs.row(PARALLEL_HEAVY, systems::parallel);
    specs.paths(ROLLBACK_10K, WALKS, |work, walk| {
        state::rollback(work, Pooled::new(work.seeds.len(), FilledJoined(walk)))
    });
    specs.variant(ROLLBACK_10K, "slices", |work| {
        state::rollback(work, Pooled::new(work.seeds.len(), Sliced))
    });
    specs.row(MEMORY_DENSE, memory::dense);
    specs.variant(MEMORY_KINDS, "dense", memory::census::<memory::Dense<16>, 16>);
    specs.variant(MEMORY_KINDS, "hash map", memory::census::<memory::Hashed<16>, 16>);
    for row in [MEMORY_TAIL, MEMORY_GROUPS] {
        specs.variant(row, "dense", memory::census::<memory::Dense<10>, 10>);
        specs.variant(row, "hash map", memory::census::<memory::Hashed<10>, 10>);
    }
    specs.row(MEMORY_RARE, memory::rare);
}
