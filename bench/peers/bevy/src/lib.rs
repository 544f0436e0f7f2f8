//! bevy_ecs's side of the rows.
//!
//! Queries are cached as `QueryState`. Passes bypass change detection, which the other libraries do not pay for either.

mod components;
mod frame;
mod lives;
mod memory;
mod queries;
mod structure;
mod systems;
mod trees;
mod walk;

use frame::Game;
use harness::workload::frame::{frames, ordered};
use harness::{Suite, rows::*};
use structure::BATCHING;
use walk::{WALKS, Walk};

pub fn enter(suite: &mut Suite) {
    let mut bevy = suite.library("bevy_ecs");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        bevy.paths(row, WALKS, queries::motion);
    }
    bevy.row(FOR_LOOP_10K, |motion| queries::motion(motion, Walk::For));
    bevy.variant(ORDERED_100K, "sort", |churn| {
        ordered(churn, Game::<false>::new(Walk::Slices))
    });
    bevy.variant(ORDERED_100K, "sorted query", |churn| {
        ordered(churn, Game::<false>::with_sorted_query())
    });
    bevy.paths(KINDS_26X20, WALKS, queries::double);
    bevy.paths(KINDS_1024X100, WALKS, queries::kinds::<()>);
    bevy.paths(GROUP_100K, WALKS, queries::kinds::<queries::FirstGroup>);
    for row in [GET_10K, GET_1M] {
        bevy.paths(row, queries::LOOKUPS, queries::get);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        bevy.paths_with(row, "table", BATCHING, structure::add_remove::<false>);
        bevy.paths_with(row, "sparse", BATCHING, structure::add_remove::<true>);
    }
    bevy.row(SPAWN_100K, structure::spawn);
    bevy.row(SPAWN_BATCH_100K, structure::spawn_batch);
    bevy.variant(SPAWN_DYNAMIC_100K, "by id", structure::spawn_dynamic);
    bevy.variant(SPAWN_DYNAMIC_100K, "clones", structure::spawn_clones);
    bevy.paths(CHURN_100K, BATCHING, structure::churn);
    bevy.paths_with(MOVE_100K, "table", BATCHING, structure::move_all::<false>);
    bevy.paths_with(MOVE_100K, "sparse", BATCHING, structure::move_all::<true>);
    bevy.paths(OBSERVE_100K, BATCHING, structure::observe);
    bevy.paths(FRAME_0, WALKS, |work, walk| frames(work, Game::<false>::new(walk)));
    for row in [FRAME_1, FRAME_5] {
        bevy.paths_with(row, "table", WALKS, |work, walk| frames(work, Game::<false>::new(walk)));
        bevy.paths_with(row, "sparse", WALKS, |work, walk| frames(work, Game::<true>::new(walk)));
    }
    for row in [FRAME_COMMANDS, FRAME_OBSERVED] {
        bevy.paths_with(row, "table", BATCHING, lives::ticks::<false>);
        bevy.paths_with(row, "sparse", BATCHING, lives::ticks::<true>);
    }
    bevy.row(SCHEDULE_EMPTY, systems::idle);
    bevy.paths_with(SCHEDULE_40K, "one thread", WALKS, systems::swaps::<false>);
    bevy.paths_with(SCHEDULE_40K, "two threads", WALKS, systems::swaps::<true>);
    bevy.variant(PARALLEL_HEAVY, "for_each", systems::parallel::<false>);
    bevy.variant(PARALLEL_HEAVY, "slices", systems::parallel::<true>);
    bevy.variant(CHANGED_1M, "filter, fold", systems::changed_by_filter::<false>);
    bevy.variant(CHANGED_1M, "filter, for", systems::changed_by_filter::<true>);
    bevy.variant(CHANGED_1M, "tick slices", systems::changed_by_slices::<false>);
    bevy.variant(CHANGED_1M, "tick runs", systems::changed_by_slices::<true>);
    bevy.row(TREE_PROPAGATE, trees::propagate);
    bevy.row(TREE_SPAWN, trees::spawn);
    bevy.variant(TREE_PREFAB, "nested bundles", trees::prefab_nested);
    bevy.variant(TREE_PREFAB, "clones", trees::prefab_clones);
    bevy.paths_with(TREE_LINKS, "table", BATCHING, trees::links::<trees::Targets>);
    bevy.paths_with(TREE_LINKS, "sparse", BATCHING, trees::links::<trees::SparseTargets>);
    bevy.row(MEMORY_DENSE, memory::dense);
    bevy.row(MEMORY_KINDS, memory::census);
    bevy.row(MEMORY_TAIL, memory::census);
    bevy.row(MEMORY_GROUPS, memory::census);
    bevy.row(MEMORY_RARE, memory::rare);
}
