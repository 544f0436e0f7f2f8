//! bevy_ecs's side of the rows.
//!
//! Queries are cached as `QueryState`. Passes take each table as slices, through `contiguous_iter_mut`, and bypass
//! change detection, which the other libraries do not pay for either.

mod components;
mod frame;
mod memory;
mod queries;
mod structure;
mod systems;

use harness::workload::frame::{frames, ordered};
use harness::{Suite, rows::*};

pub fn enter(suite: &mut Suite) {
    let mut bevy = suite.library("bevy_ecs");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        bevy.row(row, queries::motion);
    }
    bevy.row(FOR_LOOP_10K, queries::for_loop);
    bevy.row(ORDERED_100K, |churn| ordered(churn, frame::Game::<false>::new()));
    bevy.row(KINDS_26X20, queries::double);
    bevy.row(KINDS_1024X100, queries::kinds::<()>);
    bevy.row(GROUP_100K, queries::kinds::<queries::FirstGroup>);
    for row in [GET_10K, GET_1M] {
        bevy.row(row, queries::get);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        bevy.variant(row, "table", structure::add_remove::<false>);
        bevy.variant(row, "sparse", structure::add_remove::<true>);
    }
    bevy.row(SPAWN_100K, structure::spawn);
    bevy.row(SPAWN_BATCH_100K, structure::spawn_batch);
    bevy.row(SPAWN_DYNAMIC_100K, structure::spawn_dynamic);
    bevy.row(CHURN_100K, structure::churn);
    bevy.variant(MOVE_100K, "table", structure::move_all::<false>);
    bevy.variant(MOVE_100K, "sparse", structure::move_all::<true>);
    bevy.variant(OBSERVE_100K, "single", structure::observe::<false>);
    bevy.variant(OBSERVE_100K, "batch", structure::observe::<true>);
    bevy.row(FRAME_0, |work| frames(work, frame::Game::<false>::new()));
    for row in [FRAME_1, FRAME_5] {
        bevy.variant(row, "table", |work| frames(work, frame::Game::<false>::new()));
        bevy.variant(row, "sparse", |work| frames(work, frame::Game::<true>::new()));
    }
    bevy.row(SCHEDULE_EMPTY, systems::idle);
    bevy.variant(SCHEDULE_40K, "one thread", systems::swaps::<false>);
    bevy.variant(SCHEDULE_40K, "two threads", systems::swaps::<true>);
    bevy.row(PARALLEL_HEAVY, systems::parallel);
    bevy.variant(CHANGED_1M, "filter", systems::changed_by_filter);
    bevy.variant(CHANGED_1M, "tick slices", systems::changed_by_slices::<false>);
    bevy.variant(CHANGED_1M, "tick runs", systems::changed_by_slices::<true>);
    bevy.row(MEMORY_DENSE, memory::dense);
    bevy.row(MEMORY_KINDS, memory::census);
    bevy.row(MEMORY_TAIL, memory::census);
    bevy.row(MEMORY_GROUPS, memory::census);
    bevy.row(MEMORY_RARE, memory::rare);
}
