//! Points sorted into cells, in a grid that fits itself to them. A crowded cell has a finer grid of its own, so
//! neither a clump nor a far outlier slows the rest. Once built, a grid can only lose points.

use std::array::from_fn;
use std::ops::Range;

use super::hits::Hits;
use super::metric::Bounds;

/// How many points a cell should hold.
const PER_CELL: f64 = 1.0;
/// How many times as high, and as deep, as it is wide a cell should be. A row of cells is scanned in one go, so
/// narrow ones cost nothing.
const NARROWNESS: f64 = 3.0;
/// More points than this get a grid.
pub(super) const CROWD: usize = 32;
/// Only points that span dozens of orders of magnitude nest grids this deep. They are then scanned.
const MAX_DEPTH: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Entry<const D: usize> {
    /// NaN once the entry is struck out, which no search matches.
    pub point: [f64; D],
    pub slot: u32,
}

impl<const D: usize> Entry<D> {
    #[inline]
    pub fn is_live(&self) -> bool {
        !self.point[0].is_nan()
    }
}

/// The cells from `first` to `last`, both included.
#[derive(Clone, Copy)]
pub(super) struct Cells<const D: usize> {
    pub first: [usize; D],
    pub last: [usize; D],
}

/// The outermost grid, or that of a crowded cell.
pub(super) struct Node<const D: usize> {
    pub bounds: Bounds<D>,
    /// Cells for each unit of length.
    scale: [f64; D],
    counts: [u32; D],
    /// About how far a point is from its nearest, were they spread evenly.
    pub spacing: f64,
    /// Its entries. If they all lie on one point, they ascend by slot.
    pub span: Range<usize>,
    /// Where its cells begin in `Grid::starts`.
    first_cell: usize,
    /// The nodes of its crowded cells, in the order of their entries.
    children: Range<usize>,
    depth: u32,
}

impl<const D: usize> Node<D> {
    fn new(entries: &[Entry<D>], start: usize, depth: u32) -> Self {
        let bounds = Bounds::around(entries.iter().map(|entry| entry.point));
        let extents: [f64; D] = from_fn(|axis| (bounds.max[axis] - bounds.min[axis]).min(f64::MAX));
        let counts = if entries.len() > CROWD {
            cell_counts(extents, entries.len() as f64 / PER_CELL)
        } else {
            [1; D]
        };
        Self {
            bounds,
            scale: from_fn(|axis| f64::from(counts[axis]) / extents[axis]),
            counts,
            spacing: extents[1] / f64::from(counts[1]) * 0.5,
            span: start..start + entries.len(),
            first_cell: 0,
            children: 0..0,
            depth,
        }
    }

    pub fn is_one_point(&self) -> bool {
        self.bounds.min == self.bounds.max
    }

    /// The cell of a point, or the nearest. It never falls as a coordinate grows, which is all that searches rely on.
    #[inline(always)]
    pub fn cell(&self, point: &[f64; D]) -> [usize; D] {
        from_fn(|axis| {
            let cell = (point[axis] - self.bounds.min[axis]) * self.scale[axis];
            (cell as u32).min(self.counts[axis] - 1) as usize
        })
    }

    #[inline(always)]
    pub fn cells(&self, bounds: &Bounds<D>) -> Cells<D> {
        Cells {
            first: self.cell(&bounds.min),
            last: self.cell(&bounds.max),
        }
    }

    #[inline(always)]
    fn number(&self, cell: [usize; D]) -> usize {
        (0..D)
            .rev()
            .fold(0, |number, axis| number * self.counts[axis] as usize + cell[axis])
    }
}

/// How many cells each axis gets, of about `wanted` in all.
fn cell_counts<const D: usize>(extents: [f64; D], wanted: f64) -> [u32; D] {
    let longest = extents.into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let mut shares = extents.map(|extent| extent / longest);
    shares[0] *= NARROWNESS;
    let mut axes: [usize; D] = from_fn(|axis| axis);
    axes.sort_unstable_by(|&a, &b| shares[a].total_cmp(&shares[b]));

    // Shortest first, so that the others make up for an axis that is thinner than a cell.
    let (mut counts, mut left) = ([1; D], wanted);
    for (done, &axis) in axes.iter().enumerate() {
        let longer = axes[done..].iter().map(|&other| shares[other] / shares[axis]);
        let count = libm::pow(left / longer.product::<f64>(), 1.0 / (D - done) as f64);
        counts[axis] = (count as u32).max(1);
        left /= f64::from(counts[axis]);
    }
    counts
}

/// What a row of cells holds.
pub(super) enum Piece<'a, const D: usize> {
    Entries(&'a [Entry<D>]),
    Crowd(&'a Node<D>),
}

#[derive(Default)]
pub(super) struct Grid<const D: usize> {
    pub entries: Vec<Entry<D>>,
    nodes: Vec<Node<D>>,
    /// For each node: the first entry of each cell, row by row, and then the end of the last.
    starts: Vec<u32>,
    /// While sorting: the cell of each entry.
    numbers: Vec<u32>,
}

impl<const D: usize> Grid<D> {
    /// Replaces the entries with those of `unsorted`, which are live and not none. It leaves that empty.
    pub fn build(&mut self, unsorted: &mut Vec<Entry<D>>) {
        self.entries.resize(unsorted.len(), unsorted[0]);
        self.starts.clear();
        self.nodes.clear();
        self.nodes.push(Node::new(unsorted, 0, 0));
        self.sort_into(0, unsorted);
        let mut next = 1;
        while let Some(node) = self.nodes.get(next) {
            unsorted.clear();
            unsorted.extend_from_slice(&self.entries[node.span.clone()]);
            self.sort_into(next, unsorted);
            next += 1;
        }
        unsorted.clear();
    }

    /// Sorts a node's entries into its cells by counting, and adds a node for each crowded one.
    fn sort_into(&mut self, position: usize, unsorted: &mut [Entry<D>]) {
        let first_child = self.nodes.len();
        let node = &mut self.nodes[position];
        if node.is_one_point() {
            unsorted.sort_unstable_by_key(|entry| entry.slot);
        }
        let cells: usize = node.counts.iter().map(|&count| count as usize).product();
        node.first_cell = self.starts.len();
        self.starts.resize(node.first_cell + cells + 1, 0);
        let starts = &mut self.starts[node.first_cell..];

        self.numbers.clear();
        let numbers = unsorted.iter().map(|entry| node.number(node.cell(&entry.point)) as u32);
        self.numbers.extend(numbers);
        for &number in &self.numbers {
            starts[number as usize + 1] += 1;
        }
        // Each cell's start is kept one place on. Filling the cell moves it to the start of the next.
        let (mut start, mut fullest) = (node.span.start as u32, 0);
        for count in &mut *starts {
            fullest = fullest.max(*count);
            start += std::mem::replace(count, start);
        }
        for (entry, &number) in unsorted.iter().zip(&self.numbers) {
            let next = &mut starts[number as usize + 1];
            self.entries[*next as usize] = *entry;
            *next += 1;
        }

        let depth = node.depth + 1;
        if fullest as usize <= CROWD || cells == 1 || depth == MAX_DEPTH {
            return;
        }
        for cell in starts.windows(2) {
            let span = cell[0] as usize..cell[1] as usize;
            if span.len() > CROWD {
                self.nodes
                    .push(Node::new(&self.entries[span.clone()], span.start, depth));
            }
        }
        self.nodes[position].children = first_child..self.nodes.len();
    }

    #[inline]
    pub fn root(&self) -> &Node<D> {
        &self.nodes[0]
    }

    /// Visits all that lies in some cells of a node.
    #[inline(always)]
    pub fn for_each_piece<'a>(&'a self, node: &Node<D>, cells: Cells<D>, mut visit: impl FnMut(Piece<'a, D>)) {
        let starts = &self.starts[node.first_cell..];
        let (width, row_length) = (cells.last[0] + 1 - cells.first[0], node.counts[0] as usize);
        let layers = if D == 3 {
            cells.last[D - 1] + 1 - cells.first[D - 1]
        } else {
            1
        };
        for layer in 0..layers {
            let mut row = node.number(cells.first) + layer * row_length * node.counts[1] as usize;
            for _ in cells.first[1]..cells.last[1] + 1 {
                let mut span = starts[row] as usize..starts[row + width] as usize;
                row += row_length;
                if span.len() > CROWD {
                    for child in self.children_in(node, &span) {
                        visit(Piece::Entries(&self.entries[span.start..child.span.start]));
                        visit(Piece::Crowd(child));
                        span.start = child.span.end;
                    }
                }
                visit(Piece::Entries(&self.entries[span]));
            }
        }
    }

    /// The node of a cell, if that is crowded.
    #[inline]
    pub fn crowd_in(&self, node: &Node<D>, cell: [usize; D]) -> Option<&Node<D>> {
        let cell = node.first_cell + node.number(cell);
        let span = self.starts[cell] as usize..self.starts[cell + 1] as usize;
        (span.len() > CROWD).then(|| self.children_in(node, &span).first())?
    }

    fn children_in(&self, node: &Node<D>, span: &Range<usize>) -> &[Node<D>] {
        let children = &self.nodes[node.children.clone()];
        let children = &children[children.partition_point(|child| child.span.start < span.start)..];
        &children[..children.iter().take_while(|child| child.span.start < span.end).count()]
    }

    /// Adds to `hits` the entries that pass a test, which none outside `bounds` does.
    #[inline(always)]
    pub fn scan(&self, node: &Node<D>, bounds: &Bounds<D>, hits: &mut Hits, passes: impl Fn(&[f64; D]) -> bool + Copy) {
        if !node.bounds.meets(bounds) {
            return;
        }
        self.for_each_piece(
            node,
            node.cells(bounds),
            #[inline(always)]
            |piece| match piece {
                Piece::Entries(entries) => hits.add(entries, passes),
                Piece::Crowd(child) => self.scan_crowd(child, bounds, hits, passes),
            },
        );
    }

    #[inline(never)]
    fn scan_crowd(
        &self,
        node: &Node<D>,
        bounds: &Bounds<D>,
        hits: &mut Hits,
        passes: impl Fn(&[f64; D]) -> bool + Copy,
    ) {
        self.scan(node, bounds, hits, passes);
    }
}
