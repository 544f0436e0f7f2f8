//! shipyard's side of the rows.
//!
//! Components are untracked. Storages are borrowed as views once for each run, where the calls on `World` would look
//! them up for each entity.

mod components;
mod frame;
mod lives;
mod memory;
mod queries;
mod structure;
mod systems;
mod walk;

use harness::workload::frame::{frames, ordered};
use harness::{Suite, rows::*};
use walk::{WALKS, Walk};

pub fn enter(suite: &mut Suite) {
    let mut shipyard = suite.library("shipyard");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        shipyard.paths(row, WALKS, queries::motion);
    }
    shipyard.row(FOR_LOOP_10K, |motion| queries::motion(motion, Walk::For));
    shipyard.row(ORDERED_100K, |churn| ordered(churn, frame::Game::new(Walk::ForEach)));
    shipyard.paths(KINDS_26X20, WALKS, queries::double);
    shipyard.paths(KINDS_1024X100, WALKS, queries::kinds);
    shipyard.paths(GROUP_100K, WALKS, queries::group);
    for row in [GET_10K, GET_1M] {
        shipyard.row(row, queries::get);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        shipyard.row(row, structure::add_remove);
    }
    shipyard.variant(SPAWN_100K, "growing", structure::spawn::<false>);
    shipyard.variant(SPAWN_100K, "reserved", structure::spawn::<true>);
    shipyard.row(SPAWN_BATCH_100K, structure::spawn_batch);
    shipyard.row(SPAWN_DYNAMIC_100K, structure::spawn_dynamic);
    shipyard.row(CHURN_100K, structure::churn);
    shipyard.row(MOVE_100K, structure::move_all);
    for row in [FRAME_0, FRAME_1, FRAME_5] {
        shipyard.paths(row, WALKS, |work, walk| frames(work, frame::Game::new(walk)));
    }
    shipyard.variant(FRAME_COMMANDS, "lists", lives::ticks);
    shipyard.variant(SCHEDULE_40K, "one thread, for_each", systems::swaps::<false, false>);
    shipyard.variant(SCHEDULE_40K, "one thread, for", systems::swaps::<false, true>);
    shipyard.variant(SCHEDULE_40K, "two threads, for_each", systems::swaps::<true, false>);
    shipyard.variant(SCHEDULE_40K, "two threads, for", systems::swaps::<true, true>);
    shipyard.row(PARALLEL_HEAVY, systems::parallel);
    shipyard.row(MEMORY_DENSE, memory::dense);
    shipyard.row(MEMORY_KINDS, memory::census);
    shipyard.row(MEMORY_TAIL, memory::census);
    shipyard.row(MEMORY_GROUPS, memory::census);
    shipyard.row(MEMORY_RARE, memory::rare);
}
