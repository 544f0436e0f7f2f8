//! The operations, as data, and how they are drawn.

use super::plain::Model;
use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Small,
    Mark,
    Wide,
    Large,
    Owned,
    Local,
    Keyed,
    Heat,
}

pub const KINDS: [Kind; 8] = [
    Kind::Small,
    Kind::Mark,
    Kind::Wide,
    Kind::Large,
    Kind::Owned,
    Kind::Local,
    Kind::Keyed,
    Kind::Heat,
];

pub const NAMES: [&str; 4] = ["Car", "Car.Red", "Carrot", "Van"];

impl Kind {
    /// What a component made from `value` reads back as.
    pub fn stored(self, value: u32) -> u32 {
        match self {
            Self::Mark => 0,
            Self::Keyed => value % 8,
            _ => value,
        }
    }
}

/// The links beside `Parent`, sorted by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    Allies,
    Chained,
    Needs,
    Seat,
}

pub const TIES: [Tie; 4] = [Tie::Allies, Tie::Chained, Tie::Needs, Tie::Seat];

impl Tie {
    pub fn is_many(self) -> bool {
        matches!(self, Self::Allies | Self::Needs)
    }

    pub fn is_acyclic(self) -> bool {
        matches!(self, Self::Needs | Self::Seat)
    }

    pub fn is_ordered(self) -> bool {
        matches!(self, Self::Needs | Self::Seat)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum LinkEdit {
    Link(Entity),
    Unlink(Entity),
    Remove,
    /// Moves the entity to the front among the holders of its targets.
    ComeFirst,
    DespawnTree,
    EnableTree(bool),
}

#[derive(Clone, Copy, Debug)]
pub enum Form {
    Tuple(&'static [Kind], Option<Entity>),
    Typed,
    Extending,
    Dynamic,
    /// A descriptor with children, and the parent of its root.
    Tree(Option<Entity>),
}

#[derive(Clone, Copy, Debug)]
pub struct Spawn {
    pub form: Form,
    pub value: u32,
    /// The group, and whether its handle is a clustered one.
    pub group: Option<(Group, bool)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Insert(Kind, u32),
    Remove(Kind),
    /// Sets `Small`, if the entity has it, by one of several paths.
    Write(u32, u32),
    Warm(u32),
    Despawn,
    DespawnAsUnit,
    Move(Group),
    MoveAsUnit(Group),
    Enable(bool),
    SetParent(Entity),
    Orphan,
    Name(&'static str),
    Attach,
    DetachFirst,
    Clone,
    Link(Tie, LinkEdit),
}

#[derive(Clone, Debug)]
pub enum Queued {
    Edit(Entity, Edit),
    /// The edits target the spawn before it has a handle.
    Spawn(Spawn, Vec<Edit>),
    Send(u32),
}

#[derive(Clone, Debug)]
pub enum Op {
    Spawn(Vec<Spawn>),
    Batch(Form, u32),
    Edit(Vec<Entity>, Edit),
    Apply(Vec<Queued>),
    /// From a parallel pass, queues a link from each enabled entity in every third slot to one of `targets`.
    LinkInParallel {
        tie: Tie,
        targets: Vec<Entity>,
        threads: usize,
    },
    /// Adds one to the `Small` of each enabled entity, by one of several paths.
    Sweep(u32),
    /// Adds to the `Wide` of each enabled entity in a group, which moves its point.
    Drift(Group, u32),
    SetTorus(Option<u32>),
    MoveGroup(Group, Group),
    DespawnGroup(Group),
    /// Those of a group, listed descending and with one of them twice.
    DespawnBatch(Group),
    Send(u32),
    SetScore(Option<u32>),
    SetTile(usize, u32),
    Tick,
    Clear,
    Shrink,
    Checksum,
    Snapshot {
        index: usize,
        reuse: bool,
    },
    Restore {
        index: usize,
        elsewhere: bool,
    },
    Load {
        index: usize,
        elsewhere: bool,
    },
}

/// How many snapshots are kept.
pub const RING: usize = 3;

pub struct Dice {
    pub rng: Rng,
    /// The most entities that one operation makes or changes.
    pub bulk: u32,
    /// How many clustered groups there are. Each takes blocks of its own, so many span pages.
    pub clusters: u32,
    /// The share of edits that are about links.
    pub links: f64,
    /// Handles that were once alive.
    pub seen: Vec<Entity>,
}

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.rng.below(bound.into()) as u32
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *self.rng.pick(items).unwrap()
    }

    fn group(&mut self) -> Group {
        self.pick(&[Group::DEFAULT, RED, BLUE, Group::named("cluster 0")])
    }

    fn cluster(&mut self) -> Option<(Group, bool)> {
        Some((Group::named(&format!("cluster {}", self.below(self.clusters))), true))
    }

    /// Mostly a live one.
    fn entity(&mut self, live: &[Entity]) -> Entity {
        let from = if live.is_empty() || self.rng.chance(0.05) {
            &self.seen[..]
        } else {
            live
        };
        let entity = *self.rng.pick(from).unwrap();
        self.seen.push(entity);
        entity
    }

    fn form(&mut self, parent: Option<Entity>) -> Form {
        use Kind::*;
        let shapes: [&[Kind]; 7] = [
            &[],
            &[Small],
            &[Small, Local],
            &[Small, Mark, Heat],
            &[Owned, Keyed, Local],
            &[Large, Owned],
            &[Wide, Heat],
        ];
        let tuple = Form::Tuple(self.pick(&shapes), parent);
        let tree = Form::Tree(parent);
        self.pick(&[tuple, tuple, tuple, Form::Typed, Form::Extending, Form::Dynamic, tree])
    }

    fn spawn(&mut self, live: &[Entity]) -> Spawn {
        let parent = self.rng.chance(0.2).then(|| self.entity(live));
        let groups = [None, None, Some((self.group(), false)), self.cluster()];
        Spawn {
            form: self.form(parent),
            value: self.below(1000),
            group: self.pick(&groups),
        }
    }

    fn edit(&mut self, live: &[Entity]) -> Edit {
        let (kind, value) = (self.pick(&KINDS), self.below(1000));
        if self.rng.chance(self.links) {
            return Edit::Link(self.pick(&TIES), self.link_edit(live));
        }
        match self.below(26) {
            0..6 => Edit::Insert(kind, value),
            6..9 => Edit::Remove(kind),
            9..11 => Edit::Write(self.below(1000), value),
            11 => Edit::Warm(value),
            12..14 => Edit::Despawn,
            14 => Edit::DespawnAsUnit,
            15 => Edit::Move(self.group()),
            16 => Edit::MoveAsUnit(self.group()),
            17 => Edit::Enable(self.rng.chance(0.5)),
            18..20 => Edit::SetParent(self.entity(live)),
            20 => Edit::Orphan,
            21 => Edit::Name(self.pick(&NAMES)),
            22..24 => Edit::Attach,
            24 => Edit::DetachFirst,
            _ => Edit::Clone,
        }
    }

    fn link_edit(&mut self, live: &[Entity]) -> LinkEdit {
        match self.below(16) {
            0..9 => LinkEdit::Link(self.entity(live)),
            9 | 10 => LinkEdit::Unlink(self.entity(live)),
            11 => LinkEdit::Remove,
            12 | 13 => LinkEdit::ComeFirst,
            14 => LinkEdit::DespawnTree,
            _ => LinkEdit::EnableTree(self.rng.chance(0.7)),
        }
    }

    /// A stretch of neighbours, upward or downward, or a random few.
    fn targets(&mut self, live: &[Entity]) -> Vec<Entity> {
        let count = 1 + self.below(self.bulk) as usize;
        let stretch = live
            .iter()
            .copied()
            .skip(self.below(live.len() as u32) as usize)
            .take(count);
        match self.below(4) {
            0 => list(stretch),
            1 => list(stretch.rev()),
            2 => list((0..count).map(|_| self.entity(live))),
            _ => vec![self.entity(live)],
        }
    }

    fn queue(&mut self, live: &[Entity]) -> Vec<Queued> {
        // Few targets, so that commands meet on one entity.
        let few = list((0..4).map(|_| self.entity(live)));
        list((0..self.below(12)).map(|_| match self.below(8) {
            0 | 1 => Queued::Spawn(self.spawn(&few), list((0..self.below(3)).map(|_| self.edit(&few)))),
            2 => Queued::Send(self.below(1000)),
            _ => Queued::Edit(self.pick(&few), self.edit(&few)),
        }))
    }

    pub fn op(&mut self, model: &Model) -> Op {
        let live = list(model.state.entities.keys().copied());
        let (index, coin) = (self.below(RING as u32) as usize, self.rng.chance(0.3));
        if self.rng.chance(self.links / 10.0) {
            return Op::LinkInParallel {
                tie: self.pick(&TIES),
                targets: list((0..5).map(|_| self.entity(&live))),
                threads: self.pick(&[1, 2, 8]),
            };
        }
        match self.below(100) {
            0..8 => Op::Spawn(vec![self.spawn(&live)]),
            8..12 => Op::Spawn(list((0..self.clusters).map(|_| Spawn {
                group: self.cluster(),
                ..self.spawn(&live)
            }))),
            12..18 => Op::Batch(self.form(None), self.below(self.bulk)),
            18..21 => Op::SetTile(TILES - 1 - self.below(12) as usize, self.below(3)),
            21..24 => Op::Drift(self.group(), self.below(70)),
            24 => Op::SetTorus(Some(5 + self.below(30)).filter(|_| !coin)),
            25..52 => Op::Edit(self.targets(&live), self.edit(&live)),
            52..60 => Op::Apply(self.queue(&live)),
            60..65 => Op::Sweep(self.below(1000)),
            65 => Op::MoveGroup(self.group(), self.group()),
            66 if coin => Op::DespawnGroup(self.group()),
            66 => Op::DespawnBatch(self.group()),
            67..69 => Op::Send(self.below(1000)),
            69 => Op::SetScore(Some(self.below(1000)).filter(|_| !coin)),
            70 if coin => Op::Clear,
            70..78 => Op::Tick,
            78..81 => Op::Shrink,
            81..86 => Op::Checksum,
            86..93 => Op::Snapshot { index, reuse: !coin },
            93..98 => Op::Restore { index, elsewhere: coin },
            _ => Op::Load { index, elsewhere: coin },
        }
    }
}
