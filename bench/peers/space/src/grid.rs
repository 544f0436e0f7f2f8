//! A grid kept by hand. It is told the bounds of the world and the size of a cell, sorts the points into one array by
//! counting, and gives neighbours in no order.

use harness::Job;
use harness::workload::space::{Point, Swarm};

struct Grid {
    cell: f64,
    /// Cells along each side.
    width: usize,
    starts: Vec<u32>,
    entries: Vec<(Point, u32)>,
}

impl Grid {
    fn new(swarm: &Swarm, cell: f64) -> Self {
        let width = ((swarm.side + 2.0) / cell) as usize + 1;
        Self {
            cell,
            width,
            starts: vec![0; width * width + 1],
            entries: vec![([0.0; 2], 0); swarm.points.len()],
        }
    }

    #[inline]
    fn cell_of(&self, point: &Point) -> [usize; 2] {
        point.map(|at| ((at + 1.0) * (1.0 / self.cell)) as u32 as usize)
    }

    fn fill(&mut self, points: &[Point]) {
        self.starts.fill(0);
        for point in points {
            let [x, y] = self.cell_of(point);
            self.starts[y * self.width + x] += 1;
        }
        let mut end = 0;
        for count in &mut self.starts {
            end += *count;
            *count = end;
        }
        for (index, point) in (0..).zip(points) {
            let [x, y] = self.cell_of(point);
            let start = &mut self.starts[y * self.width + x];
            *start -= 1;
            self.entries[*start as usize] = (*point, index);
        }
    }

    /// Visits the points of the cells up to `rings` away, with their squared distances.
    #[inline]
    fn around(&self, centre: &Point, rings: usize, mut visit: impl FnMut(u32, f64)) {
        let [columns, rows] = self
            .cell_of(centre)
            .map(|cell| cell.saturating_sub(rings)..self.width.min(cell + rings + 1));
        for row in rows {
            let [start, end] = [columns.start, columns.end].map(|x| self.starts[row * self.width + x] as usize);
            for (point, index) in &self.entries[start..end] {
                let (x, y) = (point[0] - centre[0], point[1] - centre[1]);
                visit(*index, x * x + y * y);
            }
        }
    }
}

pub fn radius(swarm: &Swarm) -> Job<'_> {
    let mut grid = Grid::new(swarm, Swarm::RADIUS);
    swarm.job(move |points, sum| {
        grid.fill(points);
        for (index, point) in (0..).zip(points) {
            grid.around(point, 1, |found, distance| {
                if distance <= Swarm::RADIUS * Swarm::RADIUS {
                    Swarm::fold(sum, index, found);
                }
            });
        }
    })
}

pub fn nearest(swarm: &Swarm, cell: f64) -> Job<'_> {
    let mut grid = Grid::new(swarm, cell);
    swarm.job(move |points, sum| {
        grid.fill(points);
        for (index, point) in (0..).zip(points) {
            let (mut nearest, mut least, mut rings) = (0, f64::INFINITY, 1);
            loop {
                grid.around(point, rings, |found, distance| {
                    if distance < least && found != index {
                        (nearest, least) = (found, distance);
                    }
                });
                if least <= (rings as f64 * cell).powi(2) {
                    break;
                }
                rings *= 2;
            }
            Swarm::fold(sum, index, nearest);
        }
    })
}
