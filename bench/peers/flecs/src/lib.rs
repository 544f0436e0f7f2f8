//! flecs_ecs's side of the rows.
//!
//! Queries are cached. Entities are created directly in their final table and written in place, where a chain of `set`
//! calls would move them once for each component. What the Rust binding does not offer is called from the C API that
//! it exports.

mod alloc;
mod components;
mod frame;
mod lives;
mod memory;
mod queries;
mod structure;
mod systems;
mod table;
mod trees;
mod walk;

use frame::Game;
use harness::workload::frame::{frames, ordered};
use harness::{Suite, rows::*};
use structure::Grouping;
use walk::{WALKS, Walk};

pub fn enter(suite: &mut Suite) {
    alloc::install();
    let mut flecs = suite.library("flecs_ecs");
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        flecs.paths(row, WALKS, queries::motion);
    }
    flecs.variant(ORDERED_100K, "order_by", |churn| {
        ordered(churn, Game::with_sorted_query())
    });
    flecs.variant(ORDERED_100K, "sort", |churn| {
        ordered(churn, Game::new(false, Walk::Each))
    });
    flecs.paths(KINDS_26X20, WALKS, queries::double);
    flecs.paths(KINDS_1024X100, WALKS, queries::kinds);
    flecs.paths(GROUP_100K, WALKS, queries::group);
    for row in [GET_10K, GET_1M] {
        flecs.row(row, queries::get);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        flecs.variant(row, "table", structure::add_remove::<false>);
        flecs.variant(row, "sparse", structure::add_remove::<true>);
    }
    flecs.row(SPAWN_100K, structure::spawn);
    flecs.row(SPAWN_BATCH_100K, structure::spawn_batch);
    flecs.variant(SPAWN_DYNAMIC_100K, "prefab", structure::spawn_prefab);
    flecs.variant(SPAWN_DYNAMIC_100K, "by id", structure::spawn_by_id);
    flecs.variant(CHURN_100K, "single", structure::churn::<false>);
    flecs.variant(CHURN_100K, "bulk", structure::churn::<true>);
    flecs.variant(MOVE_100K, "table", |crowd| structure::move_all(crowd, Grouping::Tags));
    flecs.variant(MOVE_100K, "sparse", |crowd| {
        structure::move_all(crowd, Grouping::SparseTags)
    });
    flecs.variant(MOVE_100K, "exclusive pair", |crowd| {
        structure::move_all(crowd, Grouping::Pair)
    });
    flecs.variant(OBSERVE_100K, "single", structure::observe::<false>);
    flecs.variant(OBSERVE_100K, "bulk", structure::observe::<true>);
    flecs.paths(FRAME_0, WALKS, |work, walk| frames(work, Game::new(false, walk)));
    for row in [FRAME_1, FRAME_5] {
        flecs.paths_with(row, "table", WALKS, |work, walk| frames(work, Game::new(false, walk)));
        flecs.paths_with(row, "sparse", WALKS, |work, walk| frames(work, Game::new(true, walk)));
    }
    for row in [FRAME_COMMANDS, FRAME_OBSERVED] {
        flecs.paths_with(row, "table", lives::LOOPS, lives::ticks::<false>);
        flecs.paths_with(row, "sparse", lives::LOOPS, lives::ticks::<true>);
    }
    flecs.row(SCHEDULE_EMPTY, systems::idle);
    flecs.paths_with(SCHEDULE_40K, "one thread", WALKS, systems::swaps::<false>);
    flecs.paths_with(SCHEDULE_40K, "two threads", WALKS, systems::swaps::<true>);
    flecs.row(PARALLEL_HEAVY, systems::parallel);
    flecs.variant(TREE_PROPAGATE, "slices", |forest| {
        trees::propagate(forest, Walk::Slices)
    });
    flecs.variant(TREE_PROPAGATE, "each", |forest| trees::propagate(forest, Walk::Each));
    flecs.row(TREE_SPAWN, trees::spawn);
    flecs.row(TREE_PREFAB, trees::prefab);
    flecs.row(TREE_LINKS, trees::links);
    flecs.row(MEMORY_DENSE, memory::dense);
    flecs.row(MEMORY_KINDS, memory::census);
    flecs.row(MEMORY_TAIL, memory::census);
    flecs.row(MEMORY_GROUPS, memory::census);
    flecs.row(MEMORY_RARE, memory::rare);
}
