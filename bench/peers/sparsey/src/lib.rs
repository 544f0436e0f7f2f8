//! sparsey's side of the rows.
//!
//! Rows that iterate group the storages that they query. Rows that only change structure use no groups, which would
//! slow them. Where a row does both, both layouts contend.
//! A world registers only the types that its row uses, because a despawn visits every storage.

mod components;
mod frame;
mod lives;
mod memory;
mod queries;
mod structure;
mod systems;
mod walk;

use frame::Game;
use harness::workload::frame::{frames, ordered};
use harness::{Suite, rows::*};
use walk::{UNGROUPED_WALKS, WALKS, Walk};

pub fn enter(suite: &mut Suite) {
    let mut sparsey = suite.library("sparsey");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        sparsey.paths(row, WALKS, queries::motion);
    }
    sparsey.row(FOR_LOOP_10K, |motion| queries::motion(motion, Walk::For));
    sparsey.row(ORDERED_100K, |churn| ordered(churn, Game::new(true, Walk::Slices)));
    sparsey.paths(KINDS_26X20, WALKS, queries::double);
    sparsey.paths(KINDS_1024X100, WALKS, queries::kinds);
    sparsey.paths(GROUP_100K, WALKS, queries::group);
    for row in [GET_10K, GET_1M] {
        sparsey.variant(row, "view", queries::get::<false>);
        sparsey.variant(row, "query_one", queries::get::<true>);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        sparsey.row(row, structure::add_remove);
    }
    sparsey.row(SPAWN_100K, structure::spawn);
    sparsey.row(SPAWN_BATCH_100K, structure::spawn_batch);
    sparsey.row(SPAWN_DYNAMIC_100K, structure::spawn_dynamic);
    sparsey.variant(CHURN_100K, "single", structure::churn::<false>);
    sparsey.variant(CHURN_100K, "batch", structure::churn::<true>);
    sparsey.row(MOVE_100K, structure::move_all);
    for row in [FRAME_0, FRAME_1, FRAME_5] {
        sparsey.paths_with(row, "grouped", WALKS, |work, walk| frames(work, Game::new(true, walk)));
        sparsey.paths_with(row, "ungrouped", UNGROUPED_WALKS, |work, walk| {
            frames(work, Game::new(false, walk))
        });
    }
    sparsey.variant(FRAME_COMMANDS, "lists, grouped", lives::ticks::<true>);
    sparsey.variant(FRAME_COMMANDS, "lists, ungrouped", lives::ticks::<false>);
    sparsey.paths_with(SCHEDULE_40K, "one thread", WALKS, systems::swaps::<false>);
    sparsey.paths_with(SCHEDULE_40K, "two threads", WALKS, systems::swaps::<true>);
    sparsey.row(PARALLEL_HEAVY, systems::parallel);
    sparsey.row(MEMORY_DENSE, memory::dense);
    sparsey.row(MEMORY_KINDS, memory::census);
    sparsey.row(MEMORY_TAIL, memory::census);
    sparsey.row(MEMORY_GROUPS, memory::census);
    sparsey.row(MEMORY_RARE, memory::rare);
}
