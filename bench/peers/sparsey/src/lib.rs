//! sparsey's side of the rows.
//!
//! Rows that iterate group the storages that they query, and then take them as slices. Rows that only change
//! structure use no groups, which would slow them. Where a row does both, both layouts contend.
//! A world registers only the types that its row uses, because a despawn visits every storage.

mod components;
mod frame;
mod memory;
mod queries;
mod structure;
mod systems;

use frame::Game;
use harness::workload::frame::{frames, ordered};
use harness::{Suite, rows::*};

pub fn enter(suite: &mut Suite) {
    let mut sparsey = suite.library("sparsey");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        sparsey.row(row, queries::motion);
    }
    sparsey.row(FOR_LOOP_10K, queries::for_loop);
    sparsey.row(ORDERED_100K, |churn| ordered(churn, Game::grouped()));
    sparsey.row(KINDS_26X20, queries::double);
    sparsey.row(KINDS_1024X100, queries::kinds);
    sparsey.row(GROUP_100K, queries::group);
    for row in [GET_10K, GET_1M] {
        sparsey.row(row, queries::get);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        sparsey.row(row, structure::add_remove);
    }
    sparsey.row(SPAWN_100K, structure::spawn);
    sparsey.row(SPAWN_BATCH_100K, structure::spawn_batch);
    sparsey.row(SPAWN_DYNAMIC_100K, structure::spawn_dynamic);
    sparsey.row(CHURN_100K, structure::churn);
    sparsey.row(MOVE_100K, structure::move_all);
    for row in [FRAME_0, FRAME_1, FRAME_5] {
        sparsey.variant(row, "grouped", |work| frames(work, Game::grouped()));
        sparsey.variant(row, "ungrouped", |work| frames(work, Game::ungrouped()));
    }
    sparsey.variant(SCHEDULE_40K, "one thread", systems::swaps::<false>);
    sparsey.variant(SCHEDULE_40K, "two threads", systems::swaps::<true>);
    sparsey.row(PARALLEL_HEAVY, systems::parallel);
    sparsey.row(MEMORY_DENSE, memory::dense);
    sparsey.row(MEMORY_KINDS, memory::census);
    sparsey.row(MEMORY_TAIL, memory::census);
    sparsey.row(MEMORY_GROUPS, memory::census);
    sparsey.row(MEMORY_RARE, memory::rare);
}
