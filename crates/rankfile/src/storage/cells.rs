//! Decides which 64-element cell of a column each block gets: a packed-memory array.
//! Labels never descend, so cells in use lie in block order. No data is touched here.

use std::ops::Range;

const USED: u32 = 1;
/// The smallest window that is respread, and the longest tail that is simply shifted.
const LEAF: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub block: u32,
    pub from: u32,
    pub to: u32,
}

#[derive(Default)]
pub(super) struct Cells {
    /// `block << 1 | USED`. A gap keeps the label of the block that it is likeliest to serve, so a
    /// block that is emptied and filled again gets its own cell back.
    labels: Vec<u32>,
    used: usize,
    /// What the last `open` displaced, ascending.
    pub moves: Vec<Move>,
}

/// Where a column that is laid out anew keeps its spare cells.
#[derive(Clone, Copy, PartialEq)]
enum Room {
    Throughout,
    AtFront,
}

fn gap(block: usize) -> u32 {
    (block as u32) << 1
}

impl Cells {
    pub const fn new() -> Self {
        Self {
            labels: Vec::new(),
            used: 0,
            moves: Vec::new(),
        }
    }

    /// One cell for each block, with no gaps.
    pub fn tight(blocks: impl Iterator<Item = usize>) -> Self {
        let mut labels: Vec<u32> = blocks.map(|block| gap(block) | USED).collect();
        labels.shrink_to_fit();
        Self {
            used: labels.len(),
            labels,
            moves: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn heap_bytes(&self) -> usize {
        self.labels.capacity() * size_of::<u32>() + self.moves.capacity() * size_of::<Move>()
    }

    pub fn close(&mut self, cell: usize) {
        self.labels[cell] &= !USED;
        self.used -= 1;
    }

    /// Finds a cell for a block that has none: its `former` one if that is still kept for it.
    /// The caller then carries out `moves`.
    pub fn open(&mut self, block: usize, former: Option<usize>) -> usize {
        self.moves.clear();
        self.used += 1;
        let cell = if let Some(former) = former.filter(|&cell| self.labels.get(cell) == Some(&gap(block))) {
            former
        } else if self.labels.last().is_none_or(|&last| last < gap(block)) {
            self.append(block)
        } else {
            let at = self.labels.partition_point(|&label| label < gap(block));
            let mut beside = [at, at.saturating_sub(1)].into_iter();
            beside
                .find(|&cell| self.labels[cell] & USED == 0)
                .unwrap_or_else(|| self.make_room(block, at))
        };
        self.labels[cell] = gap(block) | USED;
        cell
    }

    fn is_mostly_gaps(&self) -> bool {
        self.len() > LEAF && self.used * 4 < self.len()
    }

    fn append(&mut self, block: usize) -> usize {
        while self.labels.pop_if(|label| *label & USED == 0).is_some() {}
        if self.is_mostly_gaps() {
            return self.spread(block, 0..self.len(), self.used, |rank, _| rank);
        }
        self.labels.push(0);
        self.len() - 1
    }

    fn make_room(&mut self, block: usize, at: usize) -> usize {
        let len = self.len();
        let tail = &self.labels[at..];
        if tail.len() <= LEAF {
            // Shifting the tail adds a cell, however many gaps lie before it.
            if self.is_mostly_gaps() {
                return self.regrow(block, Room::Throughout);
            }
            let count = 1 + tail.iter().filter(|&label| label & USED != 0).count();
            return self.spread(block, at..len, at + count, |rank, _| at + rank);
        }
        let levels = (len / LEAF).ilog2() as usize + 1;
        // Growth at the front skips the windows: it gets room of its own, as in a deque.
        if at == 0 {
            return self.regrow(block, Room::AtFront);
        }
        for level in 0..=levels {
            let size = LEAF << level;
            let window = at / size * size..len.min(at / size * size + size);
            let count = 1 + self.labels[window.clone()]
                .iter()
                .filter(|&label| label & USED != 0)
                .count();
            // A leaf may be full, the whole column four fifths.
            if count * 5 * levels <= window.len() * (5 * levels - level) {
                let (start, size) = (window.start, window.len());
                return self.spread(block, window, start + size, |rank, _| start + share(rank, size, count));
            }
            // A window at the end grows instead, which leaves the rest of the column tight.
            if window.end == len && window.start > len / 2 && !self.is_mostly_gaps() {
                let (start, size) = (window.start, with_slack(count));
                return self.spread(block, window, start + size, |rank, _| start + share(rank, size, count));
            }
        }
        self.regrow(block, Room::Throughout)
    }

    fn regrow(&mut self, block: usize, room: Room) -> usize {
        let blocks = || {
            self.labels
                .iter()
                .filter(|&label| label & USED != 0)
                .map(|&label| label as usize >> 1)
        };
        let first = blocks().next().map_or(block, |first| first.min(block));
        let last = blocks().next_back().map_or(block, |last| last.max(block));
        let (all, count) = (0..self.len(), self.used);
        let lead = if room == Room::AtFront { count.min(first) } else { 0 };
        if last - first < 2 * count {
            // Half full: every block in range gets a cell of its own, so filling up leaves no gap.
            let start = first - lead;
            return self.spread(block, all, last - start + 1, |_, block| block - start);
        }
        let size = with_slack(count);
        self.spread(block, all, lead + size, |rank, _| lead + share(rank, size, count))
    }

    /// Lays out the used cells of `window` and the new block anew, up to cell `end`. `place` maps
    /// rank and block to a cell, strictly ascending. Only a window at the end may change size.
    fn spread(
        &mut self,
        block: usize,
        window: Range<usize>,
        end: usize,
        place: impl Fn(usize, usize) -> usize,
    ) -> usize {
        let used = window.clone().filter(|&cell| self.labels[cell] & USED != 0);
        self.moves.extend(used.map(|cell| Move {
            block: self.labels[cell] >> 1,
            from: cell as u32,
            to: 0,
        }));
        let rank = self.moves.partition_point(|step| (step.block as usize) < block);
        self.moves.insert(
            rank,
            Move {
                block: block as u32,
                from: 0,
                to: 0,
            },
        );
        if window.end == self.len() {
            self.labels.resize(end, 0);
        }
        let mut next = window.start;
        let mut floor = window
            .start
            .checked_sub(1)
            .map_or(0, |before| self.labels[before] as usize >> 1);
        for (rank, step) in self.moves.iter_mut().enumerate() {
            let block = step.block as usize;
            let cell = place(rank, block);
            for before in next..cell {
                self.labels[before] = gap(block.saturating_sub(cell - before).max(floor));
            }
            self.labels[cell] = gap(block) | USED;
            step.to = cell as u32;
            next = cell + 1;
            floor = block;
        }
        self.labels[next..end].fill(gap(floor));
        self.moves.remove(rank).to as usize
    }
}

/// How many cells `count` blocks get when they are laid out with room to grow.
fn with_slack(count: usize) -> usize {
    count * 8 / 5 + 1
}

/// The cell of the `rank`th of `count` blocks that are spread evenly over `size` cells.
fn share(rank: usize, size: usize, count: usize) -> usize {
    (rank as u64 * size as u64 / count as u64) as usize
}
