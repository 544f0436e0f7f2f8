//! hecs's side of the rows.
//!
//! Passes use `query_mut`, which skips the borrow checks and caches its set-up, with `for_each`, which runs one tight
//! loop for each archetype. Where set-up could show, a `PreparedQuery` contends too.

mod components;
mod frame;
mod memory;
mod queries;
mod rollback;
mod save;
mod snapshot;
mod structure;
mod systems;

use harness::workload::frame::{frames, ordered};
use harness::workload::state;
use harness::{Suite, rows::*};

pub fn enter(suite: &mut Suite) {
    let mut hecs = suite.library("hecs");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        hecs.variant(row, "for_each", queries::motion);
        hecs.variant(row, "columns", queries::motion_by_columns);
    }
    hecs.row(FOR_LOOP_10K, queries::for_loop);
    hecs.row(ORDERED_100K, |churn| ordered(churn, frame::Game::default()));
    hecs.variant(KINDS_26X20, "for_each", queries::double::<false>);
    hecs.variant(KINDS_26X20, "prepared", queries::double::<true>);
    hecs.variant(KINDS_1024X100, "for_each", queries::kinds::<false>);
    hecs.variant(KINDS_1024X100, "prepared", queries::kinds::<true>);
    hecs.row(GROUP_100K, queries::group);
    for row in [GET_10K, GET_1M] {
        hecs.row(row, queries::get);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        hecs.row(row, structure::add_remove);
    }
    hecs.variant(SPAWN_100K, "growing", structure::spawn::<false>);
    hecs.variant(SPAWN_100K, "reserved", structure::spawn::<true>);
    hecs.variant(SPAWN_BATCH_100K, "bundles", structure::spawn_batch);
    hecs.variant(SPAWN_BATCH_100K, "columns", structure::spawn_columns);
    hecs.row(SPAWN_DYNAMIC_100K, structure::spawn_dynamic);
    hecs.variant(CHURN_100K, "bundles", structure::churn::<false>);
    hecs.variant(CHURN_100K, "columns", structure::churn::<true>);
    hecs.row(MOVE_100K, structure::move_all);
    for row in [FRAME_0, FRAME_1, FRAME_5] {
        hecs.row(row, |work| frames(work, frame::Game::default()));
    }
    hecs.variant(SCHEDULE_40K, "one thread", systems::swaps::<false>);
    hecs.variant(SCHEDULE_40K, "two threads", systems::swaps::<true>);
    hecs.row(PARALLEL_HEAVY, systems::parallel);
    hecs.row(ROLLBACK_10K, |work| state::rollback(work, rollback::Exact::default()));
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
