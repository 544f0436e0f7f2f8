//! hecs's side of the rows.
//!
//! Passes on one thread use `query_mut`, which skips the borrow checks.

mod components;
mod frame;
mod lives;
mod memory;
mod queries;
mod save;
mod snapshot;
mod sorted;
mod structure;
mod systems;
mod unsorted;
mod walk;

use harness::workload::frame::{frames, ordered};
use harness::workload::state;
use harness::{Suite, rows::*};
use walk::{UNPREPARED_WALKS, WALKS, Walk};

pub fn enter(suite: &mut Suite) {
    let mut hecs = suite.library("hecs");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        hecs.paths(row, WALKS, queries::motion);
    }
    hecs.variant(FOR_LOOP_10K, "for", |motion| queries::motion(motion, Walk::For));
    hecs.variant(FOR_LOOP_10K, "prepared, for", |motion| {
        queries::motion(motion, Walk::PreparedFor)
    });
    hecs.row(ORDERED_100K, |churn| ordered(churn, frame::Game::default()));
    hecs.paths(KINDS_26X20, WALKS, queries::double);
    hecs.paths(KINDS_1024X100, WALKS, queries::kinds);
    hecs.paths(GROUP_100K, WALKS, queries::group);
    for row in [GET_10K, GET_1M] {
        hecs.paths(row, queries::LOOKUPS, queries::get);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        hecs.row(row, structure::add_remove);
    }
    hecs.variant(SPAWN_100K, "growing", structure::spawn::<false>);
    hecs.variant(SPAWN_100K, "reserved", structure::spawn::<true>);
    hecs.variant(SPAWN_BATCH_100K, "bundles", structure::spawn_batch);
    hecs.variant(SPAWN_BATCH_100K, "columns", structure::spawn_columns);
    hecs.row(SPAWN_DYNAMIC_100K, structure::spawn_dynamic);
    hecs.paths(CHURN_100K, structure::SPAWNINGS, structure::churn);
    hecs.row(MOVE_100K, structure::move_all);
    for row in [FRAME_0, FRAME_1, FRAME_5] {
        hecs.paths(row, WALKS, |work, walk| frames(work, frame::Game::new(walk)));
    }
    hecs.row(FRAME_COMMANDS, lives::ticks);
    hecs.paths_with(SCHEDULE_40K, "one thread", WALKS, systems::swaps::<false>);
    hecs.paths_with(SCHEDULE_40K, "two threads", UNPREPARED_WALKS, systems::swaps::<true>);
    hecs.row(PARALLEL_HEAVY, systems::parallel);
    hecs.variant(ROLLBACK_10K, "sorted", |work| {
        state::rollback(work, sorted::Sorted::default())
    });
    hecs.paths_with(ROLLBACK_10K, "unsorted", WALKS, |work, walk| {
        state::rollback(work, frame::Game::new(walk))
    });
    hecs.row(SAVE_100K, |work| {
        state::save(work, frame::Game::default, save::save, save::load)
    });
    hecs.row(MEMORY_DENSE, memory::dense);
    hecs.row(MEMORY_KINDS, memory::census);
    hecs.row(MEMORY_TAIL, memory::census);
    hecs.row(MEMORY_GROUPS, memory::census);
    hecs.row(MEMORY_RARE, memory::rare);
    hecs.row(INSERT_DESCENDING_100K, structure::insert_descending);
}
