//! The rows whose yardstick is plain code and not another entity component system.

mod bytes;
mod engine;
mod scripts;

use harness::{Suite, rows::*};

pub fn enter(suite: &mut Suite) {
    suite.library("plain-vec").row(SCRIPTS_TIGHT, scripts::tight);
    suite.library("array-with-holes").row(SCRIPTS_HOLES, scripts::holes);
    suite.library("swap-remove").row(SCRIPTS_CHURN, scripts::churn);
    suite.library("rhai").row(RHAI_10K, engine::updates);
    suite.library("memcpy").row(SNAPSHOT_100K, bytes::snapshot);
    suite.library("xxh3").row(CHECKSUM_100K, bytes::checksum);
}
