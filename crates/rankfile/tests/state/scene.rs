//! A small simulation with every kind of state. The fixtures were made from it, so it never changes.

use std::collections::BTreeMap;

use rankfile::prelude::*;
use rankfile::{Error, Recorder, Replay, math};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Pos {
    pub x: f32,
    pub y: f64,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
pub struct Health(pub i32);

#[derive(Component, Clone, Serialize, Deserialize)]
pub enum Order {
    Idle,
    Follow(Entity),
    Carry {
        goods: BTreeMap<String, u64>,
        to: Option<Group>,
    },
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Marked;

#[derive(Descriptor)]
pub struct Body {
    pos: Pos,
}

#[derive(Descriptor)]
pub struct Unit {
    #[extends]
    body: Body,
    health: Health,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Input {
    pub spawn: bool,
    pub damage: i32,
}

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Died(Entity);

#[derive(Clone, Serialize, Deserialize)]
pub struct Sway {
    phase: f32,
}

impl Script for Sway {
    fn update(&mut self, cx: &mut ScriptContext, dt: f32) {
        self.phase += dt;
        if let Some(pos) = cx.world.get_mut::<Pos>(cx.entity) {
            pos.x += math::sin(self.phase);
        }
    }
}

const RED: Group = Group::new("red").clustered();

fn unit(y: f64) -> Unit {
    Unit {
        body: Body { pos: Pos { x: 0.0, y } },
        health: Health(12),
    }
}

fn recruit(input: Res<Input>, mut rng: ResMut<Rng>, commands: &mut Commands) {
    if input.spawn {
        let recruit = commands.spawn_in(RED, unit(rng.next_f64())).id();
        commands.attach(recruit, |_| Sway { phase: 0.0 });
    }
}

fn hurt(input: Res<Input>, mut rng: ResMut<Rng>, units: Query<Mut<Health>>) {
    units
        .into_iter()
        .filter(|_| rng.chance(0.25))
        .for_each(|mut health| health.0 -= input.damage);
}

fn reap(hurt: Query<(Entity, &Health), Changed<Health>>, mut died: EventWriter<Died>, commands: &mut Commands) {
    for (entity, _) in hurt.iter().filter(|(_, health)| health.0 <= 0) {
        died.send(Died(entity));
        commands.despawn(entity);
    }
}

fn mourn(died: EventReader<Died>, mut total: Memory<u64>) {
    *total += died.iter().map(|died| u64::from(died.0.slot())).sum::<u64>();
}

/// The program, with no entities.
pub fn program() -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world
        .register::<Pos>()
        .and(world.register::<Order>())
        .and(world.register::<Marked>())?;
    world.register_script(|_| Sway { phase: 0.0 })?;
    world.insert_resource(Input::default());
    world.on_add::<IsA<Unit>>(|unit, _, cx| {
        cx.commands.spawn((Parent(unit), Order::Follow(unit)));
    });
    let seldom = |period| move |world: &World| world.tick().is_multiple_of(period);
    schedule.add(&mut world, recruit)?.add(&mut world, hurt)?;
    schedule.add(&mut world, reap.named("reap").run_if(seldom(3)))?;
    schedule.add(&mut world, mourn.named("mourn").run_if(seldom(7)))?;
    schedule.add(&mut world, script_pass(0.25))?;
    Ok((world, schedule))
}

/// The program with its first entities.
pub fn scene() -> Result<(World, Schedule), Error> {
    let (mut world, schedule) = program()?;
    world.insert_resource(Rng::new(7));
    for index in 0..70 {
        let unit = world.spawn(unit(index.into()));
        if index % 9 == 0 {
            world.attach(unit, |_| Sway { phase: index as f32 })?;
            world.insert(unit, Marked)?;
        }
    }
    let goods = [("salt".to_owned(), u64::MAX)].into();
    world.spawn_named("Cart.Salt", Order::Carry { goods, to: Some(RED) })?;
    let sleeper = world.spawn_in(Group::named("reserve"), Order::Idle);
    world.attach(sleeper, |_| Sway { phase: 1.0 })?;
    world.set_enabled(sleeper, false)?;
    Ok((world, schedule))
}

pub fn input(tick: u64) -> Input {
    Input {
        spawn: tick % 3 != 1,
        damage: (tick % 5) as i32,
    }
}

pub fn advance(world: &mut World, schedule: &mut Schedule, ticks: u64) {
    for _ in 0..ticks {
        world.insert_resource(input(world.tick()));
        schedule.run(world).unwrap();
    }
}

/// The scene after 20 ticks, when events and changes are unread.
pub fn played() -> (World, Schedule) {
    let (mut world, mut schedule) = scene().unwrap();
    advance(&mut world, &mut schedule, 20);
    (world, schedule)
}

pub fn record(world: &mut World, schedule: &mut Schedule, ticks: u64) -> Replay {
    let mut recorder = Recorder::new(world).unwrap();
    for _ in 0..ticks {
        let input = input(world.tick());
        recorder.input(world, input).unwrap();
        recorder.run(world, schedule).unwrap();
    }
    recorder.replay()
}
