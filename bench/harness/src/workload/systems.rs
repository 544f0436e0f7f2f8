//! The workloads of the rows about schedules, threads and change detection.

use crate::rng::Rng;
use crate::{Plan, Seed, Vec3};

/// Systems without parameters, on one thread. Each only bumps a shared [`Tally`](crate::Tally), digested as `"calls"`.
pub struct Idle {
    pub systems: usize,
}

impl Idle {
    pub(crate) fn new(plan: Plan) -> Self {
        Self { systems: plan.size }
    }
}

/// Entities with some of `A` to `E`, each one `f32`: kinds 0 to 3 are AB, ABC, ABCD and ABCE.
/// A run swaps the values of `A` and `B`, of `C` and `D`, and of `C` and `E`. The third must follow the second.
pub struct Swaps {
    pub seeds: Vec<Seed>,
}

impl Swaps {
    pub(crate) fn new(plan: Plan) -> Self {
        Self {
            seeds: Seed::many(plan.size, |index| index * 4 / plan.size),
        }
    }

    /// The first values of `A` to `E`.
    pub fn values(seed: Seed) -> [f32; 5] {
        [0.0, 1.0, 2.0, 3.0, 4.0].map(|offset| seed.value + offset)
    }
}

/// Four rows of four.
pub type Mat4 = [f32; 16];

/// Entities with one `Matrix`. A run applies [`invert_often`] to each, by the library's parallel iteration.
pub struct Matrices {
    pub matrices: Vec<Mat4>,
}

impl Matrices {
    pub(crate) fn new(plan: Plan) -> Self {
        let mut rng = Rng::new("matrices");
        // A heavy diagonal keeps a matrix and its inverse far from singular.
        let matrix = |_| std::array::from_fn(|cell| rng.unit() + if cell % 5 == 0 { 8.0 } else { 0.0 });
        Self {
            matrices: (0..plan.size).map(matrix).collect(),
        }
    }
}

/// Inverts a matrix 100 times. Never inlined, so that every library runs the same machine code.
#[inline(never)]
pub fn invert_often(matrix: &mut Mat4) {
    for _ in 0..100 {
        invert(matrix);
    }
}

/// Gauss-Jordan elimination in place, without a search for pivots.
fn invert(matrix: &mut Mat4) {
    let (rows, _) = matrix.as_chunks_mut::<4>();
    for pivot in 0..4 {
        let scale = 1.0 / std::mem::replace(&mut rows[pivot][pivot], 1.0);
        let scaled = rows[pivot].map(|cell| cell * scale);
        for row in rows.iter_mut() {
            let factor = std::mem::take(&mut row[pivot]);
            *row = std::array::from_fn(|column| row[column] - factor * scaled[column]);
        }
        rows[pivot] = scaled;
    }
}

/// Entities with a change-tracked `Pos`, whose insertion has been seen before the first run.
///
/// Untimed, a run applies [`Changes::write`] to its tick's entities. Then it [folds](super::fold_pos) each changed
/// `Pos` into a sum, which is digested alone, as `"sum"`.
pub struct Changes {
    pub seeds: Vec<Seed>,
    pub ticks: Vec<Vec<usize>>,
}

impl Changes {
    pub(crate) fn new(plan: Plan) -> Self {
        let mut rng = Rng::new("changes");
        let mut pool = Vec::from_iter(0..plan.size);
        let ticks = (0..plan.runs())
            .map(|_| rng.draw(&mut pool, plan.size / 1000).to_vec())
            .collect();
        Self {
            seeds: Seed::many(plan.size, |_| 0),
            ticks,
        }
    }

    pub fn write(pos: &mut Vec3) {
        pos[0] += 1.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Scale, rows};

    #[test]
    fn a_matrix_times_its_inverse_is_the_identity() {
        let matrix = Matrices::new(rows::PARALLEL_HEAVY.spec.plan(Scale::Check)).matrices[0];
        let mut inverse = matrix;
        invert(&mut inverse);
        for (row, column) in (0..16).map(|cell| (cell / 4, cell % 4)) {
            let product: f32 = (0..4).map(|k| matrix[row * 4 + k] * inverse[k * 4 + column]).sum();
            assert!((product - f32::from(row == column)).abs() < 1e-5);
        }
    }
}
