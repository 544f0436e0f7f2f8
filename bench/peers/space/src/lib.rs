//! Spatial indexes that a program would keep beside its world. All points move, so each is built anew in every run.

mod grid;
mod trees;

use harness::{Suite, rows::*};

pub fn enter(suite: &mut Suite) {
    let mut by_hand = suite.library("grid");
    by_hand.row(SPACE_RADIUS, grid::radius);
    by_hand.variant(SPACE_NEAREST, "cells of 1", |swarm| grid::nearest(swarm, 1.0));
    by_hand.variant(SPACE_NEAREST, "cells of 0.5", |swarm| grid::nearest(swarm, 0.5));
    by_hand.variant(SPACE_NEAREST, "cells of 0.25", |swarm| grid::nearest(swarm, 0.25));
    let mut rstar = suite.library("rstar");
    rstar.row(SPACE_RADIUS, trees::rstar_radius);
    rstar.row(SPACE_NEAREST, trees::rstar_nearest);
    let mut kiddo = suite.library("kiddo");
    kiddo.row(SPACE_RADIUS, trees::kiddo_radius);
    kiddo.row(SPACE_NEAREST, trees::kiddo_nearest);
}
