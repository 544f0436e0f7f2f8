//! The operations, carried out on a real world.

use std::cell::RefCell;
use std::marker::PhantomData;

use rankfile::{Item, ReadView, Save, Target, Value};

use super::links;
use super::ops::{Edit, Form, Kind, Op, Queued, RING, Spawn};
use super::plain::{Call, LAST_UPDATE, Outcome, link_in_parallel, reaction};
use crate::common::*;

thread_local! {
    pub static CALLS: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) };
    static SPAWNED: RefCell<Vec<Entity>> = const { RefCell::new(Vec::new()) };
}

fn record(callback: Callback, call: Call) {
    burn(callback);
    CALLS.with_borrow_mut(|calls| calls.push(call));
}

fn spawned(entity: Entity) {
    SPAWNED.with_borrow_mut(|spawned| spawned.push(entity));
}

/// A component that stands for one number.
pub trait Numbered: Component {
    const KIND: Kind;
    fn make(value: u32) -> Self;
    fn number(&self) -> u32;
}

macro_rules! numbered {
    ($($name:ident: $make:expr, $number:expr;)*) => {$(
        impl Numbered for $name {
            const KIND: Kind = Kind::$name;

            fn make(value: u32) -> Self {
                ($make)(value)
            }

            fn number(&self) -> u32 {
                ($number)(self)
            }
        }
    )*};
}

numbered! {
    Small: Small, |it: &Small| it.0;
    Mark: |_| Mark, |_| 0;
    Wide: Wide, |it: &Wide| it.0;
    Large: |value: u32| Large([value.into(); 16]), |it: &Large| it.0[0].midpoint(it.0[15]) as u32;
    Owned: |value| Owned(Token::new(value)), |it: &Owned| it.0.get();
    Local: |value| Local(Token::new(value)), |it: &Local| it.0.get();
    Keyed: |value| Keyed(value % 8), |it: &Keyed| it.0;
    Heat: Heat, |it: &Heat| it.0;
}

/// Evaluates `$body` with `$alias` as the type of a kind.
macro_rules! with_kind {
    ($kind:expr, $alias:ident => $body:expr) => {
        with_kind!($kind, $alias, $body, Small Mark Wide Large Owned Local Keyed Heat)
    };
    ($kind:expr, $alias:ident, $body:expr, $($name:ident)*) => {
        match $kind {
            $(Kind::$name => {
                type $alias = $name;
                $body
            })*
        }
    };
}
pub(crate) use with_kind;

/// Evaluates `$body` with `$make` as a function from a number to a descriptor of a form.
macro_rules! with_form {
    ($form:expr, $ghost:expr, $make:ident => $body:expr) => {
        match $form {
            Form::Tuple(kinds, parent) => {
                let $make = |value| tuple(kinds, parent, value);
                $body
            }
            Form::Typed => {
                let $make = unit;
                $body
            }
            Form::Extending => {
                let $make = boss;
                $body
            }
            Form::Tree(parent) => {
                let $make = |value| (rig($ghost, value), parent.map(Parent));
                $body
            }
            Form::Dynamic => {
                let $make = |value| ($ghost, Small(value));
                $body
            }
        }
    };
}

fn tuple(kinds: &[Kind], parent: Option<Entity>, value: u32) -> impl Descriptor + use<> {
    fn part<T: Numbered>(kinds: &[Kind], value: u32) -> Option<T> {
        kinds.contains(&T::KIND).then(|| T::make(value))
    }
    macro_rules! parts {
        ($($name:ident)*) => { ($(part::<$name>(kinds, value),)* parent.map(Parent)) };
    }
    parts!(Small Mark Wide Large Owned Local Keyed Heat)
}

/// Its children are declared out of order: they are spawned by name.
#[derive(Descriptor)]
struct Rig {
    #[extends]
    unit: Unit,
    #[child]
    mast: Mast,
    #[child]
    crew: (DescriptorId, Small),
}

#[derive(Descriptor)]
struct Mast {
    wide: Wide,
    #[child]
    flag: (Small, Heat),
}

fn rig(ghost: DescriptorId, value: u32) -> Rig {
    let mast = Mast {
        wide: Wide(value),
        flag: (Small(value), Heat(value)),
    };
    Rig {
        unit: unit(value),
        mast,
        crew: (ghost, Small(value)),
    }
}

fn group_of(spawn: Spawn) -> Option<Group> {
    spawn
        .group
        .map(|(group, clustered)| if clustered { group.clustered() } else { group })
}

struct Watcher<V>(usize, PhantomData<fn() -> V>);

impl<V: ReadView + 'static> Observer for Watcher<V> {
    type View = V;

    fn added(&self, entity: Entity, _: Item<V>, cx: &mut ObserverContext) {
        reaction(self.0, entity)
            .into_iter()
            .for_each(|edit| queue_edit(cx.commands, entity.into(), edit));
        record(Callback::Observer, Call::Added(self.0, entity));
    }

    fn removed(&self, entity: Entity, _: Item<V>, _: &mut ObserverContext) {
        record(Callback::Observer, Call::Removed(self.0, entity));
    }

    fn moved(&self, entity: Entity, _: Item<V>, from: Group, to: Group, _: &mut ObserverContext) {
        record(Callback::Observer, Call::Moved(self.0, entity, from, to));
    }
}

/// Counts its updates.
#[derive(Clone, Serialize, Deserialize)]
pub struct Counter(pub Token);

fn counter(_: Entity) -> Counter {
    burn(Callback::Script);
    Counter(Token::new(0))
}

impl Script for Counter {
    fn start(&mut self, cx: &mut ScriptContext) {
        self.0 = Token::new(0);
        record(Callback::Script, Call::Start(cx.entity, cx.id().to_string()));
    }

    fn update(&mut self, cx: &mut ScriptContext, _: f32) {
        self.0 = Token::new(self.0.get() + 1);
        cx.world
            .get_mut::<Small>(cx.entity)
            .into_iter()
            .for_each(|small| small.0 += 1);
        if self.0.get() == LAST_UPDATE {
            let id = cx.id();
            cx.commands.detach(id);
        }
        record(
            Callback::Script,
            Call::Update(cx.entity, cx.id().to_string(), self.0.get()),
        );
    }

    fn stop(&mut self, cx: &mut ScriptContext) {
        record(Callback::Script, Call::Stop(cx.entity, cx.id().to_string()));
    }
}

fn changes(changed: Query<Entity, Changed<Heat>>) {
    changed.for_each(|entity| record(Callback::System, Call::Changed(entity)));
}

fn pings(pings: EventReader<Ping>, mut heard: Memory<u32>) {
    for ping in pings {
        *heard += 1;
        record(Callback::System, Call::Heard(ping.0, *heard));
    }
}

fn write(world: &mut World, entity: Entity, path: u32, value: u32) -> Result<(), Error> {
    match path % 7 {
        0 => world.get_mut::<Small>(entity).unwrap().0 = value,
        1 => world.query_one::<&mut Small>(entity).unwrap().0 = value,
        2 => {
            world
                .query::<Option<&mut Small>>()
                .include_disabled()
                .get_mut(entity)
                .flatten()
                .unwrap()
                .0 = value
        }
        3 => world.query::<&mut Small>().include_disabled().get_many_mut([entity])?[0].0 = value,
        4 => world.set_field(entity, "Small", "", Value::Int(value.into()))?,
        5 => world.insert_named(entity, "Small", Value::Int(value.into()))?,
        _ => world.insert(entity, Small(value))?,
    }
    Ok(())
}

fn sweep(world: &mut World, path: u32) {
    let bump = |small: &mut Small| small.0 += 1;
    match path % 8 {
        0 => world.query::<&mut Small>().for_each(bump),
        1 => list(world.query::<&mut Small>()).into_iter().for_each(bump),
        2 if path % 16 == 2 => world
            .query::<&mut Small>()
            .for_each_run(|run| run.iter_mut().for_each(bump)),
        2 => world
            .query::<&mut Small>()
            .for_each_slice(|slice| slice.iter_mut().for_each(bump)),
        3 => world.query::<&mut Small>().par_for_each(bump),
        4 => world
            .query::<Option<&mut Small>>()
            .for_each(|small| small.into_iter().for_each(bump)),
        5 => world
            .query::<&mut Small>()
            .par_reduce(|| (), |(), small| bump(small), |(), ()| ()),
        6 => {
            let mut query = world.query::<&mut Small>();
            let mut rest = query.iter_mut();
            rest.next().into_iter().for_each(bump);
            rest.for_each(bump);
        }
        _ => {
            let (marked, unmarked) = world
                .query_pair::<(&mut Small, &Mark), (&mut Small, Without<Mark>)>()
                .unwrap();
            marked
                .into_iter()
                .map(|it| it.0)
                .chain(unmarked.into_iter().map(|it| it.0))
                .for_each(bump);
        }
    }
}

fn edit_now(world: &mut World, entity: Entity, edit: Edit) -> Result<(), Error> {
    match edit {
        Edit::Insert(kind, value) => with_kind!(kind, T => world.insert(entity, T::make(value))),
        Edit::Remove(kind) if entity.slot().is_multiple_of(3) => world.remove_named(entity, &format!("{kind:?}")),
        Edit::Remove(kind) => with_kind!(kind, T => world.remove::<T>(entity).map(drop)),
        Edit::Write(path, value) if world.has::<Small>(entity) => write(world, entity, path, value),
        Edit::Warm(value) if world.has::<Heat>(entity) => {
            world.query_one::<Mut<Heat>>(entity).unwrap().0 = value;
            Ok(())
        }
        Edit::DetachFirst if !world.scripts_of(entity).is_empty() => world.detach(world.scripts_of(entity)[0]),
        // There is nothing to do, and so only a dead entity fails.
        Edit::Write(..) | Edit::Warm(_) | Edit::DetachFirst => world.set_enabled(entity, world.is_enabled(entity)),
        Edit::Despawn => world.despawn(entity),
        Edit::DespawnAsUnit => world.despawn_as::<Unit>(entity),
        Edit::Move(group) => world.move_to(entity, group),
        Edit::MoveAsUnit(group) => world.move_as::<Unit>(entity, group),
        Edit::Enable(enabled) => world.set_enabled(entity, enabled),
        Edit::SetParent(parent) => world.insert(entity, Parent(parent)),
        Edit::Orphan => world.remove::<Parent>(entity).map(drop),
        Edit::Name(name) => world.bind_name(entity, name),
        Edit::Attach => world.attach(entity, counter).map(drop),
        Edit::Link(tie, edit) => links::edit_now(world, entity, tie, edit),
        Edit::Clone => world.clone_entity(entity).map(spawned),
    }
}

fn queue_edit(commands: &mut Commands, target: Target, edit: Edit) {
    match edit {
        Edit::Insert(kind, value) => with_kind!(kind, T => commands.insert(target, T::make(value))),
        Edit::Remove(kind) => with_kind!(kind, T => commands.remove::<T>(target)),
        Edit::Despawn => commands.despawn(target),
        Edit::DespawnAsUnit => commands.despawn_as::<Unit>(target),
        Edit::Move(group) => commands.move_to(target, group),
        Edit::MoveAsUnit(group) => commands.move_as::<Unit>(target, group),
        Edit::Enable(enabled) => commands.set_enabled(target, enabled),
        Edit::SetParent(parent) => commands.set_parent(target, parent),
        Edit::Link(tie, edit) => links::queue_edit(commands, target, tie, edit),
        Edit::Attach => commands.attach(target, counter),
        _ => commands.run_for(target, move |entity, world| edit_now(world, entity, edit)),
    }
}

fn new_world(observers: &[usize]) -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.set_threads(1);
    super::ops::KINDS
        .into_iter()
        .for_each(|kind| with_kind!(kind, T => world.register::<T>().unwrap()));
    world.register_resource::<Score>().unwrap();
    world.register_resource::<Tiles>().unwrap();
    world.register_script(counter).unwrap();
    let ghost = world.define("Ghost").with(unit(1)).with((Owned::make(2), Heat(3)));
    ghost.group(RED).script("Counter").build().unwrap();
    for &index in observers {
        match index {
            0 => world.observe(Watcher::<&Small>(index, PhantomData)),
            1 => world.observe(Watcher::<(&Keyed, Without<Mark>)>(index, PhantomData)),
            2 => world.observe(Watcher::<IsA<Unit>>(index, PhantomData)),
            3 => world.observe(Watcher::<Or<(Wide, Large)>>(index, PhantomData)),
            _ => world.observe(Watcher::<Option<&Heat>>(index, PhantomData)),
        };
    }
    for system in [changes.named("changes"), pings.named("pings"), script_pass(1.0)] {
        schedule.add(&mut world, system).unwrap();
    }
    (world, schedule)
}

pub struct Real {
    pub world: World,
    schedule: Schedule,
    observers: Vec<usize>,
    commands: Commands,
    ring: [(Snapshot, Save); RING],
}

impl Real {
    pub fn new(observers: &[usize]) -> Self {
        let (mut world, schedule) = new_world(observers);
        let ring = std::array::from_fn(|_| (world.snapshot(), world.save().unwrap()));
        // The ring is of another world, so that this one starts with no record of changes.
        let world = new_world(observers).0;
        Self {
            world,
            schedule,
            observers: observers.into(),
            commands: Commands::new(),
            ring,
        }
    }

    fn move_house(&mut self) {
        let (world, schedule) = new_world(&self.observers);
        self.schedule = schedule;
        drop(std::mem::replace(&mut self.world, world));
    }

    pub fn apply(&mut self, op: &Op) -> Outcome {
        CALLS.take();
        SPAWNED.take();
        self.commands.clear();
        self.world.take_errors();
        if let Op::Restore { elsewhere: true, .. } | Op::Load { elsewhere: true, .. } = op {
            self.move_house();
        }
        let (world, mut failures) = (&mut self.world, 0);
        let ghost = world.descriptor("Ghost").unwrap();
        match *op {
            Op::Spawn(ref spawns) => {
                for &spawn in spawns {
                    let result = with_form!(spawn.form, ghost, make => match group_of(spawn) {
                        Some(group) => world.try_spawn_in(group, make(spawn.value)),
                        None => world.try_spawn(make(spawn.value)),
                    });
                    failures += usize::from(result.map(spawned).is_err());
                }
            }
            Op::Batch(form, count) => {
                SPAWNED.set(with_form!(form, ghost, make => world.spawn_batch((0..count).map(make))))
            }
            Op::Edit(ref targets, edit) => {
                failures = targets
                    .iter()
                    .filter(|&&entity| edit_now(world, entity, edit).is_err())
                    .count();
            }
            Op::Apply(ref queued) => {
                queued
                    .iter()
                    .for_each(|queued| enqueue(&mut self.commands, queued, ghost));
                world.apply(&mut self.commands);
            }
            Op::LinkInParallel {
                tie,
                ref targets,
                threads,
            } => {
                world.set_threads(threads);
                world
                    .read::<Entity>()
                    .par_for_each_with(&mut self.commands, |entity, commands| {
                        if let Some(edit) = link_in_parallel(entity, tie, targets) {
                            queue_edit(commands, entity.into(), edit);
                        }
                    });
                world.set_threads(1);
                world.apply(&mut self.commands);
            }
            Op::Sweep(path) => sweep(world, path),
            Op::Drift(group, step) => world.query::<&mut Wide>().in_group(group).for_each(|it| it.0 += step),
            Op::SetTorus(side) => world
                .set_torus::<Wide>([side.map_or(f64::INFINITY, f64::from); 2])
                .unwrap(),
            Op::MoveGroup(from, to) => world.move_group(from, to),
            Op::DespawnGroup(group) => world.despawn_group(group),
            Op::DespawnBatch(group) => {
                let mut members = Vec::from_iter(world.read::<Entity>().include_disabled().in_group(group));
                members.reverse();
                members.extend(members.first().copied());
                world.despawn_batch(&members).unwrap();
            }
            Op::Send(event) => world.send(Ping(event)),
            Op::SetScore(Some(score)) => world.insert_resource(Score(score)),
            Op::SetTile(index, tile) => {
                if world.resource::<Tiles>().is_err() {
                    world.insert_resource(Tiles(rankfile::Paged::repeat(0, TILES)));
                }
                world.resource_mut::<Tiles>().unwrap().0[index] = tile;
            }
            Op::SetScore(None) => _ = world.remove_resource::<Score>(),
            Op::Tick => self.schedule.run(world).unwrap(),
            Op::Clear => world.clear(),
            Op::Shrink => world.shrink_to_fit(),
            Op::Checksum => assert_eq!(world.checksum(), fresh_checksum(world)),
            Op::Snapshot { index, reuse } => {
                let (snapshot, save) = &mut self.ring[index];
                match reuse {
                    true => world.snapshot_into(snapshot),
                    false => *snapshot = world.snapshot().clone(),
                }
                *save = world.save().unwrap();
            }
            Op::Restore { index, .. } => world.restore(&self.ring[index].0).unwrap(),
            Op::Load { index, .. } => world.load(&self.ring[index].1).unwrap(),
        }
        Outcome {
            spawned: SPAWNED.take(),
            failures,
            queue_failed: !world.take_errors().is_empty(),
        }
    }
}

fn enqueue(commands: &mut Commands, queued: &Queued, ghost: DescriptorId) {
    match *queued {
        Queued::Edit(entity, edit) => queue_edit(commands, entity.into(), edit),
        Queued::Send(event) => commands.send(Ping(event)),
        Queued::Spawn(spawn, ref edits) => {
            let queued = with_form!(spawn.form, ghost, make => match group_of(spawn) {
                Some(group) => commands.spawn_in(group, make(spawn.value)),
                None => commands.spawn(make(spawn.value)),
            });
            let pending = queued.then(|entity, _| spawned(entity)).id();
            edits
                .iter()
                .for_each(|&edit| queue_edit(commands, pending.into(), edit));
        }
    }
}
