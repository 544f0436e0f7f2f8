//! The rows whose yardstick is plain code and not another entity component system.

mod bytes;
mod engine;
mod index;
mod scripts;

use harness::{Suite, rows::*};
use rustc_hash::FxBuildHasher;
use std::hash::RandomState;

pub fn enter(suite: &mut Suite) {
    let mut by_hand = suite.library("hash-map");
    by_hand.variant(INDEX_100K, "SipHash", index::lookups::<RandomState>);
    by_hand.variant(INDEX_100K, "FxHash", index::lookups::<FxBuildHasher>);
    suite.library("plain-vec").row(SCRIPTS_TIGHT, scripts::tight);
    suite.library("array-with-holes").row(SCRIPTS_HOLES, scripts::holes);
    suite.library("swap-remove").row(SCRIPTS_CHURN, scripts::churn);
    suite.library("rhai").row(RHAI_10K, engine::updates);
    suite.library("memcpy").row(SNAPSHOT_100K, bytes::snapshot);
    suite.library("plain-vec").row(PAGED_MAP, bytes::tile_map);
    suite.library("xxh3").row(CHECKSUM_100K, bytes::checksum);
}
