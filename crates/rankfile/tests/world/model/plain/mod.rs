//! The rules of the design, written as plainly as possible, with no regard for speed.

mod links;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::ops::{Edit, Form, Kind, LinkEdit, Op, Queued, RING, Spawn, Tie};
use crate::common::*;

/// One run of user code.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    Added(usize, Entity),
    Removed(usize, Entity),
    Moved(usize, Entity, Group, Group),
    Start(Entity, String),
    Update(Entity, String, u32),
    Stop(Entity, String),
    Changed(Entity),
    /// An event, and how many the reader has seen with it.
    Heard(u32, u32),
}

/// The handles that an operation made, and how many of its calls failed.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub spawned: Vec<Entity>,
    pub failures: usize,
    pub queue_failed: bool,
}

#[derive(Clone, Debug)]
pub struct Brain {
    slot: usize,
    pub id: String,
    pub updates: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub values: BTreeMap<Kind, u32>,
    pub parent: Option<Entity>,
    pub links: BTreeMap<Tie, BTreeSet<Entity>>,
    pub name: Option<&'static str>,
    pub child_name: Option<&'static str>,
    pub group: Group,
    pub disabled: bool,
    pub ancestry: &'static [&'static str],
    pub scripts: Vec<Brain>,
    changed: bool,
    /// Tells apart entities that had one handle on different sides of a restore.
    birth: u64,
}

impl Body {
    pub fn has(&self, kind: Kind) -> bool {
        self.values.contains_key(&kind)
    }

    pub fn is_unit(&self) -> bool {
        self.ancestry.contains(&"Unit")
    }

    fn matches(&self, observer: usize) -> bool {
        match observer {
            0 => self.has(Kind::Small),
            1 => self.has(Kind::Keyed) && !self.has(Kind::Mark),
            2 => self.is_unit(),
            3 => self.has(Kind::Wide) || self.has(Kind::Large),
            _ => true,
        }
    }
}

/// What an observer queues when it gains an entity.
pub fn reaction(observer: usize, entity: Entity) -> Option<Edit> {
    match (observer, entity.slot() % 16) {
        (0, 3) => Some(Edit::Despawn),
        (1, 0..4) => Some(Edit::Insert(Kind::Mark, 0)),
        (3, 2..6) => Some(Edit::Move(BLUE)),
        _ => None,
    }
}

/// What `Op::LinkInParallel` queues for an entity.
pub fn link_in_parallel(entity: Entity, tie: Tie, targets: &[Entity]) -> Option<Edit> {
    let target = targets[entity.slot() as usize % targets.len()];
    entity
        .slot()
        .is_multiple_of(3)
        .then_some(Edit::Link(tie, LinkEdit::Link(target)))
}

/// A script detaches itself in this update.
pub const LAST_UPDATE: u32 = 4;

/// State components, links, whether `Parent` and `TypeName` are among them, and the cluster.
type Key = (Vec<Kind>, Vec<Tie>, bool, bool, Option<Group>);

#[derive(Clone)]
struct Block {
    key: Key,
    alive: u64,
    generations: [u32; 64],
}

#[derive(Clone, Default)]
pub struct State {
    pub entities: BTreeMap<Entity, Body>,
    /// By link and target, in the order of attachment.
    pub holders: BTreeMap<(Tie, Entity), Vec<Entity>>,
    blocks: Vec<Block>,
    /// Each id slot's generation, and whether it is in use.
    script_slots: Vec<(u32, bool)>,
    unread: Vec<u32>,
    heard: u32,
    pub score: Option<u32>,
    pub torus: Option<u32>,
    pub tiles: Option<Vec<u32>>,
    pub tick: u64,
}

enum Work {
    Queued(Queued),
    Detach(Entity, String),
    /// The despawn of a child, if it still has this dead parent.
    Follow {
        child: Entity,
        parent: Entity,
    },
    /// The policy of a link, if it still has this dead target.
    Policy {
        holder: Entity,
        tie: Tie,
        target: Entity,
    },
}

#[derive(Default)]
pub struct Model {
    pub state: State,
    pub calls: Vec<Call>,
    pub observers: Vec<usize>,
    ring: [State; RING],
    queue: VecDeque<Work>,
    births: u64,
    outcome: Outcome,
    /// Whether a command is being applied, which may name a parent that has died since it was queued.
    is_queued: bool,
}

impl Model {
    pub fn apply(&mut self, op: &Op) -> Outcome {
        match *op {
            Op::Spawn(ref spawns) => spawns
                .iter()
                .for_each(|&spawn| self.call(|model| model.spawn(spawn).is_some())),
            Op::Batch(form, count) => (0..count).for_each(|value| {
                _ = self.spawn(Spawn {
                    form,
                    value,
                    group: None,
                })
            }),
            Op::Edit(ref targets, edit) => targets.iter().for_each(|&at| self.call(|model| model.edit(at, edit))),
            Op::Apply(ref queued) => self.queue.extend(queued.iter().cloned().map(Work::Queued)),
            Op::LinkInParallel { tie, ref targets, .. } => {
                for entity in self.select(|body| !body.disabled) {
                    let edit = link_in_parallel(entity, tie, targets);
                    self.queue
                        .extend(edit.map(|edit| Work::Queued(Queued::Edit(entity, edit))));
                }
            }
            Op::Sweep(_) => {
                let enabled = self.state.entities.values_mut().filter(|body| !body.disabled);
                enabled
                    .filter_map(|body| body.values.get_mut(&Kind::Small))
                    .for_each(|value| *value += 1);
            }
            Op::Drift(group, step) => {
                for entity in self.select(|body| !body.disabled && body.group == group) {
                    self.body(entity).values.entry(Kind::Wide).and_modify(|it| *it += step);
                }
            }
            Op::SetTorus(side) => self.state.torus = side,
            Op::MoveGroup(from, to) => self.edit_all(|body| body.group == from, Edit::Move(to)),
            Op::DespawnGroup(group) | Op::DespawnBatch(group) => {
                self.edit_all(|body| body.group == group, Edit::Despawn)
            }
            Op::Clear => self.edit_all(|_| true, Edit::Despawn),
            Op::Send(event) => self.state.unread.push(event),
            Op::SetTile(index, tile) => self.state.tiles.get_or_insert_with(|| vec![0; TILES])[index] = tile,
            Op::SetScore(score) => self.state.score = score,
            Op::Tick => self.tick(),
            Op::Shrink | Op::Checksum => {}
            Op::Snapshot { index, .. } => self.ring[index] = self.state.clone(),
            Op::Restore { index, elsewhere } => self.rewind(index, !elsewhere),
            Op::Load { index, .. } => {
                self.rewind(index, false);
                // A save does not say which very entities it holds.
                self.births += 1;
                self.state
                    .entities
                    .values_mut()
                    .for_each(|body| body.birth = self.births);
            }
        }
        self.drain();
        std::mem::take(&mut self.outcome)
    }

    pub fn select(&self, test: impl Fn(&Body) -> bool) -> Vec<Entity> {
        list(
            self.state
                .entities
                .iter()
                .filter(|(_, body)| test(body))
                .map(|(&entity, _)| entity),
        )
    }

    fn body(&mut self, entity: Entity) -> &mut Body {
        self.state.entities.get_mut(&entity).unwrap()
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.state.entities.contains_key(&entity)
    }

    fn call(&mut self, call: impl FnOnce(&mut Self) -> bool) {
        self.outcome.failures += usize::from(!call(self));
        self.drain();
    }

    fn edit_all(&mut self, test: impl Fn(&Body) -> bool, edit: Edit) {
        self.select(test)
            .into_iter()
            .for_each(|entity| assert!(!self.is_alive(entity) || self.edit(entity, edit)));
    }

    fn drain(&mut self) {
        self.is_queued = true;
        while let Some(work) = self.queue.pop_front() {
            match work {
                Work::Queued(Queued::Edit(entity, edit)) => self.edit_if_alive(entity, edit),
                Work::Queued(Queued::Send(event)) => self.state.unread.push(event),
                Work::Queued(Queued::Spawn(spawn, edits)) => match self.spawn(spawn) {
                    Some(entity) => edits.into_iter().for_each(|edit| self.edit_if_alive(entity, edit)),
                    None => self.outcome.queue_failed = true,
                },
                Work::Follow { child, parent } => {
                    if self
                        .state
                        .entities
                        .get(&child)
                        .is_some_and(|body| body.parent == Some(parent))
                        && !self.is_alive(parent)
                    {
                        self.edit(child, Edit::Despawn);
                    }
                }
                Work::Policy { holder, tie, target } => self.apply_policy(holder, tie, target),
                Work::Detach(entity, id) => {
                    let scripts = &self.body(entity).scripts;
                    let position = scripts.iter().position(|brain| brain.id == id).unwrap();
                    self.detach(entity, position);
                }
            }
        }
        self.is_queued = false;
    }

    /// A handle that is not alive may also be from a future that a restore has undone.
    fn may_follow(&self, dead_parent: Entity) -> bool {
        let slot = dead_parent.slot() as usize;
        let block = self.state.blocks.get(slot / 64);
        self.is_queued && block.is_some_and(|block| block.generations[slot % 64] >= dead_parent.generation())
    }

    fn follow_dead_parent(&mut self, child: Entity, dead_parent: Option<Entity>) {
        self.queue
            .extend(dead_parent.map(|parent| Work::Follow { child, parent }));
    }

    fn edit_if_alive(&mut self, entity: Entity, edit: Edit) {
        if self.is_alive(entity) && !self.edit(entity, edit) {
            self.outcome.queue_failed = true;
        }
    }

    fn rewind(&mut self, index: usize, keep_locals: bool) {
        let now = std::mem::replace(&mut self.state, self.ring[index].clone());
        for (entity, body) in &mut self.state.entities {
            let survivor = now
                .entities
                .get(entity)
                .filter(|now| keep_locals && now.birth == body.birth);
            body.values.remove(&Kind::Local);
            body.values
                .extend(survivor.and_then(|now| now.values.get_key_value(&Kind::Local)));
        }
    }

    fn spawn(&mut self, spawn: Spawn) -> Option<Entity> {
        let (body, clustered) = Self::body_of(spawn);
        let dead_parent = body.parent.filter(|&parent| !self.is_alive(parent));
        if dead_parent.is_some_and(|parent| !self.may_follow(parent)) {
            return None;
        }
        let entity = self.place(body, clustered, matches!(spawn.form, Form::Dynamic).into());
        if matches!(spawn.form, Form::Tree(_)) {
            self.spawn_child(entity, "crew", Form::Dynamic, spawn.value);
            let mast = self.spawn_child(entity, "mast", Form::Tuple(&[Kind::Wide], None), spawn.value);
            self.spawn_child(mast, "flag", Form::Tuple(&[Kind::Small, Kind::Heat], None), spawn.value);
        }
        // As if the parent had died just after the whole tree was spawned.
        self.follow_dead_parent(entity, dead_parent);
        Some(entity)
    }

    fn spawn_child(&mut self, parent: Entity, name: &'static str, form: Form, value: u32) -> Entity {
        let group = None;
        let (mut body, _) = Self::body_of(Spawn { form, value, group });
        (body.parent, body.child_name) = (Some(parent), Some(name));
        if name == "mast" {
            body.ancestry = &["Mast"];
        }
        self.place(body, false, matches!(form, Form::Dynamic).into());
        // A call gives only the root's handle.
        self.outcome.spawned.pop().unwrap()
    }

    /// What a spawn makes, children aside, and whether it is clustered.
    fn body_of(Spawn { form, value, group }: Spawn) -> (Body, bool) {
        use Kind::*;
        let (values, ancestry, parent): (_, &[&str], _) = match form {
            Form::Tuple(kinds, parent) => (list(kinds.iter().map(|&kind| (kind, value))), &[], parent),
            Form::Typed => (vec![(Small, value), (Keyed, value)], &["Unit"], None),
            Form::Tree(parent) => (vec![(Small, value), (Keyed, value)], &["Rig", "Unit"], parent),
            Form::Extending => (
                vec![(Small, value + 1), (Keyed, value), (Owned, value), (Wide, value)],
                &["Boss", "Cargo", "Unit"],
                None,
            ),
            Form::Dynamic => (
                vec![(Small, value), (Keyed, 1), (Owned, 2), (Heat, 3)],
                &["Ghost", "Unit"],
                None,
            ),
        };
        let dynamic = matches!(form, Form::Dynamic);
        let (group, clustered) = group.unwrap_or((if dynamic { RED } else { Group::DEFAULT }, false));
        let values = values
            .into_iter()
            .map(|(kind, value)| (kind, kind.stored(value)))
            .collect();
        let body = Body {
            values,
            parent,
            group,
            ancestry,
            ..Body::default()
        };
        (body, clustered)
    }

    fn place(&mut self, body: Body, clustered: bool, scripts: usize) -> Entity {
        let kinds = list(body.values.keys().copied().filter(|&kind| kind != Kind::Local));
        let key = (
            kinds,
            list(body.links.keys().copied()),
            body.parent.is_some(),
            body.name.is_some(),
            clustered.then_some(body.group),
        );
        let blocks = &mut self.state.blocks;
        let open = blocks
            .iter()
            .position(|block| block.alive != 0 && block.alive != !0 && block.key == key);
        let index = open
            .or_else(|| blocks.iter().position(|block| block.alive == 0))
            .unwrap_or(blocks.len());
        if index == blocks.len() {
            blocks.push(Block {
                key: Key::default(),
                alive: 0,
                generations: [0; 64],
            });
        }
        let block = &mut blocks[index];
        let free = block.alive.trailing_ones() as usize;
        (block.key, block.alive) = (key, block.alive | 1 << free);
        block.generations[free] += 1;
        let entity = format!("{}v{}", index * 64 + free, block.generations[free])
            .parse()
            .unwrap();

        self.births += 1;
        let body = Body {
            changed: body.has(Kind::Heat),
            birth: self.births,
            scripts: Vec::new(),
            ..body
        };
        self.state.entities.insert(entity, body.clone());
        self.list_as_holder(entity);
        (0..scripts).for_each(|_| self.attach(entity));
        self.outcome.spawned.push(entity);
        self.notify(entity, None, Some(&body), false);
        entity
    }

    fn notify(&mut self, entity: Entity, before: Option<&Body>, after: Option<&Body>, rekeyed: bool) {
        let only_in = |one: Option<&Body>, other: Option<&Body>| {
            let matches = |body: Option<&Body>, observer| body.is_some_and(|body| body.matches(observer));
            let observers = self.observers.iter().copied();
            list(observers.filter(|&it| matches(one, it) && (!matches(other, it) || rekeyed && it == 1)))
        };
        let (losers, gainers) = (only_in(before, after), only_in(after, before));
        self.calls
            .extend(losers.into_iter().map(|observer| Call::Removed(observer, entity)));
        for observer in gainers {
            self.calls.push(Call::Added(observer, entity));
            self.queue
                .extend(reaction(observer, entity).map(|edit| Work::Queued(Queued::Edit(entity, edit))));
        }
    }

    /// Returns whether the call succeeds.
    fn edit(&mut self, entity: Entity, edit: Edit) -> bool {
        let Some(before) = self.state.entities.get(&entity).cloned() else {
            return false;
        };
        match edit {
            Edit::Insert(kind, value) => {
                self.body(entity).values.insert(kind, kind.stored(value));
                self.body(entity).changed |= kind == Kind::Heat;
            }
            Edit::Remove(kind) => _ = self.body(entity).values.remove(&kind),
            Edit::Write(_, value) => _ = self.body(entity).values.entry(Kind::Small).and_modify(|it| *it = value),
            Edit::Warm(value) if before.has(Kind::Heat) => return self.edit(entity, Edit::Insert(Kind::Heat, value)),
            Edit::Warm(_) => {}
            Edit::DespawnAsUnit | Edit::MoveAsUnit(_) if !before.is_unit() => return false,
            Edit::Despawn | Edit::DespawnAsUnit => {
                for ahead in self.descend(Tie::Chained, entity).leaves_first {
                    let before = self.body(ahead).clone();
                    self.despawn(ahead);
                    self.notify(ahead, Some(&before), None, false);
                }
                self.despawn(entity);
            }
            Edit::Link(tie, edit) => return self.edit_link(entity, tie, edit),
            Edit::Move(to) | Edit::MoveAsUnit(to) => {
                self.body(entity).group = to;
                let observers = self
                    .observers
                    .iter()
                    .filter(|&&it| before.matches(it) && before.group != to);
                self.calls
                    .extend(observers.map(|&observer| Call::Moved(observer, entity, before.group, to)));
            }
            Edit::Enable(enabled) => self.body(entity).disabled = !enabled,
            Edit::SetParent(parent) => {
                let mut upward = std::iter::successors(Some(parent), |it| self.state.entities.get(it)?.parent);
                let is_dead = !self.is_alive(parent);
                if is_dead && !self.may_follow(parent) || upward.any(|ancestor| ancestor == entity) {
                    return false;
                }
                self.body(entity).parent = Some(parent);
                self.follow_dead_parent(entity, is_dead.then_some(parent));
            }
            Edit::Orphan => self.body(entity).parent = None,
            Edit::Name(_) if before.name.is_some() => return false,
            Edit::Name(name) => self.body(entity).name = Some(name),
            Edit::Attach => self.attach(entity),
            Edit::DetachFirst if before.scripts.is_empty() => {}
            Edit::DetachFirst => self.detach(entity, 0),
            Edit::Clone if before.parent.is_some_and(|parent| !self.is_alive(parent)) => return false,
            Edit::Clone if before.links.values().flatten().any(|&target| !self.is_alive(target)) => return false,
            Edit::Clone => {
                let clustered = self.state.blocks[entity.slot() as usize / 64].key.4 == Some(before.group);
                self.place(before.clone(), clustered, before.scripts.len());
                return true;
            }
        }
        let after = self.state.entities.get(&entity).cloned();
        self.notify(
            entity,
            Some(&before),
            after.as_ref(),
            matches!(edit, Edit::Insert(Kind::Keyed, _)),
        );
        true
    }

    fn despawn(&mut self, entity: Entity) {
        while !self.body(entity).scripts.is_empty() {
            self.detach(entity, 0);
        }
        let children = self.select(|body| body.parent == Some(entity));
        self.queue
            .extend(children.into_iter().map(|child| Work::Follow { child, parent: entity }));
        self.end_links(entity);
        self.state.entities.remove(&entity);
        self.state.blocks[entity.slot() as usize / 64].alive &= !(1 << (entity.slot() % 64));
    }

    fn attach(&mut self, entity: Entity) {
        let slots = &mut self.state.script_slots;
        let slot = slots.iter().position(|slot| !slot.1).unwrap_or(slots.len());
        slots.resize(slots.len().max(slot + 1), (0, false));
        slots[slot] = (slots[slot].0 + 1, true);
        let id = format!("{slot}v{}", slots[slot].0);
        self.body(entity).scripts.push(Brain { slot, id, updates: 0 });
    }

    fn detach(&mut self, entity: Entity, position: usize) {
        let brain = self.body(entity).scripts.remove(position);
        self.state.script_slots[brain.slot].1 = false;
        self.calls
            .extend((brain.updates != 0).then_some(Call::Stop(entity, brain.id)));
    }

    fn tick(&mut self) {
        let changed = self.select(|body| body.changed && body.has(Kind::Heat) && !body.disabled);
        self.calls.extend(changed.into_iter().map(Call::Changed));
        for event in self.state.unread.drain(..) {
            self.state.heard += 1;
            self.calls.push(Call::Heard(event, self.state.heard));
        }
        for (&entity, body) in &mut self.state.entities {
            body.changed = false;
            for brain in body.scripts.iter_mut().filter(|_| !body.disabled) {
                self.calls
                    .extend((brain.updates == 0).then(|| Call::Start(entity, brain.id.clone())));
                brain.updates += 1;
                self.calls.push(Call::Update(entity, brain.id.clone(), brain.updates));
                body.values.entry(Kind::Small).and_modify(|value| *value += 1);
                self.queue
                    .extend((brain.updates == LAST_UPDATE).then(|| Work::Detach(entity, brain.id.clone())));
            }
        }
        self.state.tick += 1;
    }
}
