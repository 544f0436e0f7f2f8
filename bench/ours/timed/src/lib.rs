//! rankfile's side of the timed rows, through the public API as the manual teaches it.

mod components;
mod frame;
mod index;
mod lives;
mod queries;
mod scripts;
mod space;
mod state;
mod structure;
mod systems;
mod trees;
mod views;

use harness::workload::frame::{frames, ordered};
use harness::{OURS, Suite, rows::*};

pub fn enter(suite: &mut Suite) {
    let mut ours = suite.library(OURS);
    for row in [DENSE_10K, DENSE_1M, HOLES_10K, HOLES_1M, SCATTER_50, SCATTER_1] {
        ours.row(row, queries::motion);
    }
    ours.row(FOR_LOOP_10K, queries::for_loop);
    ours.row(ORDERED_100K, |churn| ordered(churn, frame::Game::default()));
    ours.row(KINDS_26X20, queries::double);
    ours.row(KINDS_1024X100, queries::kinds);
    ours.row(GROUP_100K, queries::group);
    for row in [GET_10K, GET_1M] {
        ours.row(row, queries::get);
    }
    for row in [ADD_REMOVE_10K, ADD_REMOVE_1M] {
        ours.row(row, structure::add_remove);
    }
    ours.row(SPAWN_100K, structure::spawn);
    ours.row(SPAWN_BATCH_100K, structure::spawn_batch);
    ours.row(SPAWN_DYNAMIC_100K, structure::spawn_dynamic);
    ours.row(CHURN_100K, structure::churn);
    ours.row(MOVE_100K, structure::move_all);
    ours.row(OBSERVE_100K, structure::observe);
    ours.row(INSERT_DESCENDING_100K, structure::insert_descending);
    for row in [FRAME_0, FRAME_1, FRAME_5] {
        ours.row(row, |work| frames(work, frame::Game::default()));
    }
    for row in [FRAME_COMMANDS, FRAME_OBSERVED] {
        ours.row(row, lives::ticks);
    }
    ours.row(INDEX_100K, index::lookups);
    for row in [SCRIPTS_TIGHT, SCRIPTS_HOLES, SCRIPTS_CHURN] {
        ours.row(row, scripts::updates);
    }
    ours.row(RHAI_10K, scripts::rhai);
    ours.row(SCHEDULE_EMPTY, systems::idle);
    ours.row(SCHEDULE_40K, systems::swaps);
    ours.row(PARALLEL_HEAVY, systems::parallel);
    ours.row(CHANGED_1M, systems::changed);
    ours.row(TREE_PROPAGATE, trees::propagate);
    ours.row(TREE_SPAWN, trees::spawn);
    ours.row(TREE_PREFAB, trees::prefab);
    ours.row(TREE_LINKS, trees::links);
    ours.row(SNAPSHOT_100K, state::snapshot);
    ours.row(SNAPSHOT_QUIET_1M, state::quiet::<false>);
    ours.row(SNAPSHOT_RANDOM_1M, state::quiet::<false>);
    ours.row(PAGED_MAP, state::tile_map);
    ours.row(MEMORY_HISTORY, state::history::<true>);
    ours.row(CHECKSUM_100K, state::checksum);
    ours.row(ROLLBACK_10K, state::rollback);
    ours.row(SAVE_100K, state::save);
    ours.row(SPACE_RADIUS, space::radius);
    ours.row(SPACE_NEAREST, space::nearest);
    ours.row(VIEWS_100K, views::frames::<views::ByViews>);

    for row in [SNAPSHOT_QUIET_1M, SNAPSHOT_RANDOM_1M] {
        suite.library("full-pass").row(row, state::quiet::<true>);
    }
    suite
        .library("world-alone")
        .row(MEMORY_HISTORY, state::history::<false>);
    let mut scan = suite.library("full-scan");
    scan.variant(VIEWS_100K, "FxHash", views::frames::<views::ByHash>);
    scan.variant(VIEWS_100K, "by slot", views::frames::<views::BySlot>);
}
