//! Whole apps, run through `App::update` on a manual clock.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use rankfile::{Rng, ViewId};
use rankfile_bevy::{
    Alone, Driver, Forwarded, Inputs, LocalInputs, Match, Mirror, MirrorPlugin, Mirrors, Noticed, Outlook, Simulation,
    SimulationPlugin,
};
use rankfile_ggrs::{Message as Packet, NonBlockingSocket, Notice, Seat, Session, Settings, Status};
use rankfile_net::room::{ConnectionId, Limits, Output, Room};
use rankfile_net::{Change, Turn};
use serde::{Deserialize, Serialize};

#[derive(rankfile::Component, Clone, Serialize, Deserialize)]
struct Bullet {
    age: u32,
}

#[derive(rankfile::Event, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Shot(usize);

/// The id of the bullet for which a mirror was made.
#[derive(Component)]
struct Sprite(u64);

fn fire(world: &mut rankfile::World) {
    let mut spent = Vec::new();
    for (entity, bullet) in world.query::<(rankfile::Entity, &mut Bullet)>() {
        bullet.age += 1;
        if bullet.age == 10 {
            spent.push(entity);
        }
    }
    world.despawn_batch(&spent).unwrap();
    let inputs = world.resource::<Inputs<bool>>().unwrap().clone();
    for player in (0..inputs.players()).filter(|&player| inputs.get(player)) {
        world.spawn((Bullet { age: 0 }, ViewId(world.tick() * 2 + player as u64)));
        world.send(Shot(player));
    }
}

#[derive(Resource, Default)]
struct Log {
    shots: Vec<(Outlook, u64, Shot)>,
    peers: usize,
}

const STEP: Duration = Duration::from_millis(20);

type Duel = Session<bool, usize>;

fn app() -> App {
    let (mut world, mut schedule) = (rankfile::World::new(), rankfile::Schedule::new());
    schedule.add(&mut world, fire).unwrap();
    let mut app = App::new();
    app.add_plugins((
        TimePlugin,
        SimulationPlugin::<Alone<bool>>::new().forward::<Shot>(),
        SimulationPlugin::<Duel>::new().forward::<Shot>(),
        MirrorPlugin::<Bullet, _>::new(|world, bullet| Sprite(world.get::<ViewId>(bullet).unwrap().0)),
    ));
    app.insert_resource(Simulation::new(world, schedule))
        .insert_resource(Time::<Fixed>::from_duration(STEP))
        .init_resource::<Log>()
        .add_systems(Update, log);
    // It starts the clock.
    frame(&mut app, Duration::ZERO, false);
    app
}

fn log(
    mut shots: MessageReader<Forwarded<Shot>>,
    mut notices: MessageReader<Noticed<Notice<usize>>>,
    mut log: ResMut<Log>,
) {
    for Forwarded(shot) in shots.read() {
        log.shots.push((shot.outlook, shot.tick, shot.event));
    }
    log.peers += notices
        .read()
        .filter(|notice| matches!(notice.0, Notice::Connected(_)))
        .count();
}

fn frame(app: &mut App, time: Duration, fires: bool) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(time))
        .insert_resource(LocalInputs(vec![fires]))
        .update();
}

fn world(app: &mut App) -> &mut rankfile::World {
    &mut app.world_mut().resource_mut::<Simulation>().into_inner().world
}

fn start<D: Driver>(app: &mut App, session: impl FnOnce(&mut rankfile::World) -> D) {
    let session = session(world(app));
    app.insert_non_send(Match::new(session));
}

fn fraction(app: &App) -> f32 {
    app.world().resource::<Simulation>().fraction(app.world().resource())
}

/// Checks that mirrors and bullets agree, and returns each bullet's two handles by its id.
fn mirrors(app: &mut App) -> BTreeMap<u64, (Entity, rankfile::Entity)> {
    let mut query = app.world_mut().query::<(Entity, &Mirror, &Sprite)>();
    let (bevy, mut found) = (app.world(), BTreeMap::new());
    let world = &bevy.resource::<Simulation>().world;
    for (mirror, &Mirror(bullet), &Sprite(id)) in query.iter(bevy) {
        assert_eq!(world.get(bullet), Some(&ViewId(id)));
        assert_eq!(bevy.resource::<Mirrors<Bullet>>().get(bullet), Some(mirror));
        found.insert(id, (mirror, bullet));
    }
    assert_eq!(found.len(), world.read::<&Bullet>().count());
    found
}

#[test]
fn alone_it_follows_the_fixed_clock_and_confirms_at_once() {
    let mut app = app();
    frame(&mut app, STEP, true);
    assert_eq!((world(&mut app).tick(), fraction(&app)), (0, 1.0));

    start(&mut app, |world| Alone::<bool>::new(world));
    frame(&mut app, STEP / 2, true);
    assert_eq!(world(&mut app).tick(), 0);
    frame(&mut app, STEP * 7 / 4, true);
    assert_eq!((world(&mut app).tick(), fraction(&app)), (2, 0.25));
    assert_eq!(mirrors(&mut app).len(), 2);
    assert_eq!(world(&mut app).resource_names(), ["PlayerInputs", "Rng"]);
    let once = |tick| [(Outlook::Heard, tick, Shot(0)), (Outlook::Confirmed, tick, Shot(0))];
    assert_eq!(app.world().resource::<Log>().shots, [once(0), once(1)].concat());

    frame(&mut app, STEP * 9, false);
    assert!(mirrors(&mut app).into_keys().eq([2]));

    app.world_mut().remove_non_send::<Match<Alone<bool>>>();
    frame(&mut app, STEP, false);
    assert_eq!((world(&mut app).tick(), fraction(&app)), (11, 1.0));
    app.world_mut().remove_resource::<Simulation>();
    frame(&mut app, STEP, false);
    assert_eq!(app.world_mut().query::<&Mirror>().iter(app.world()).count(), 0);
}

#[test]
fn alone_it_goes_on_after_a_load_and_after_a_failed_tick() {
    let mut app = app();
    start(&mut app, |world| Alone::<bool>::new(world));
    frame(&mut app, STEP, true);
    let (save, before) = (world(&mut app).save().unwrap(), mirrors(&mut app));
    frame(&mut app, STEP * 3, true);
    let (doomed, _) = mirrors(&mut app)[&6];
    app.world_mut().despawn(doomed);

    world(&mut app).load(&save).unwrap();
    frame(&mut app, STEP, true);
    let after = mirrors(&mut app);
    assert_eq!((world(&mut app).tick(), after.len(), after[&0]), (2, 2, before[&0]));
    assert_eq!(
        app.world().resource::<Log>().shots.last(),
        Some(&(Outlook::Confirmed, 1, Shot(0)))
    );

    let Simulation {
        world: ours, schedule, ..
    } = app.world_mut().resource_mut::<Simulation>().into_inner();
    let jam = |inputs: rankfile::Res<Inputs<bool>>| {
        if inputs.get(0) {
            Err("the gun has jammed")
        } else {
            Ok(())
        }
    };
    schedule.add(ours, jam).unwrap();
    let error = |app: &App| {
        app.world()
            .non_send::<Match<Alone<bool>>>()
            .error()
            .map(ToString::to_string)
    };
    frame(&mut app, STEP, true);
    assert!(error(&app).unwrap().contains("jammed"));
    frame(&mut app, STEP, false);
    assert_eq!((error(&app), world(&mut app).tick()), (None, 4));
}

#[derive(rankfile::Resource, Clone, Default, Serialize, Deserialize)]
struct Story {
    changes: Vec<(usize, Change)>,
    orders: Vec<(usize, String)>,
}

#[test]
fn alone_a_relay_game_gets_each_change_and_order_once() {
    let (mut world, mut schedule) = (rankfile::World::new(), rankfile::Schedule::new());
    world.insert_resource(Story::default());
    let tell = |turn: rankfile::Res<Turn<String>>, mut story: rankfile::ResMut<Story>| {
        story.changes.extend(turn.changes());
        story
            .orders
            .extend(turn.orders().map(|(seat, order)| (seat, order.clone())));
    };
    schedule.add(&mut world, tell).unwrap();
    let mut alone = Alone::<Vec<u8>, String>::new(&world);
    alone.order(0, "build".into());
    for _ in 0..3 {
        alone.advance(&mut world, &mut schedule, &[vec![1]]).unwrap();
    }

    // As a match of two leaves the world.
    world.insert_resource(Turn::new().next_with(2).with_order(1, "stale".to_string()));
    let error = Alone::<u8>::new(&world)
        .advance(&mut world, &mut schedule, &[])
        .unwrap_err();
    assert!(error.to_string().contains("RelayTurn"), "{error}");
    for _ in 0..3 {
        alone.advance(&mut world, &mut schedule, &[vec![1]]).unwrap();
    }
    let story = world.resource::<Story>().unwrap();
    assert_eq!(story.changes, [(0, Change::Joined), (1, Change::Left)]);
    assert_eq!(story.orders, [(0, "build".to_string())]);
}

/// Two machines' packets on their way, each with the frame in which it arrives.
#[derive(Default)]
struct Wire {
    frame: u64,
    bound_for: [VecDeque<(u64, Packet)>; 2],
}

struct Socket(usize, Rc<RefCell<Wire>>);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, packet: &Packet, &peer: &usize) {
        let wire = &mut *self.1.borrow_mut();
        wire.bound_for[peer].push_back((wire.frame + 4, packet.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Packet)> {
        let wire = &mut *self.1.borrow_mut();
        let queue = &mut wire.bound_for[self.0];
        let due = queue.partition_point(|(frame, _)| *frame <= wire.frame);
        queue.drain(..due).map(|(_, packet)| (1 - self.0, packet)).collect()
    }
}

fn session(app: &App) -> &Duel {
    &app.world().non_send::<Match<Duel>>().session
}

#[test]
fn in_a_duel_mirrors_last_through_rollbacks_and_every_shot_gets_a_verdict() {
    let wire = Rc::new(RefCell::new(Wire::default()));
    let mut apps = [0, 1].map(|me| {
        let mut app = app();
        let seats = [0, 1].map(|player| {
            if player == me {
                Seat::Local
            } else {
                Seat::Remote(player)
            }
        });
        let settings = Settings::new().input_delay(0).timeout(Duration::MAX);
        start(&mut app, |world| {
            Duel::peer_to_peer(world, seats, Socket(me, wire.clone()), settings).unwrap()
        });
        app
    });
    let (mut rng, mut shifted) = (Rng::new(1), 0);
    let mut before = [BTreeMap::new(), BTreeMap::new()];
    for _ in 0..300 {
        wire.borrow_mut().frame += 1;
        for (app, before) in apps.iter_mut().zip(&mut before) {
            frame(app, STEP, rng.chance(0.4));
            let is_running = session(app).status() == Status::Running;
            assert_eq!(fraction(app), if is_running { 0.0 } else { 1.0 });
            let now = mirrors(app);
            for (id, (mirror, bullet)) in &now {
                if let Some((old_mirror, old_bullet)) = before.get(id) {
                    assert_eq!(mirror, old_mirror, "bullet {id} got another mirror");
                    shifted += usize::from(bullet != old_bullet);
                }
            }
            *before = now;
        }
    }
    assert!(shifted > 20, "only {shifted} handles shifted");

    let agreed = apps.iter().map(|app| session(app).confirmed_tick()).min().unwrap();
    assert!(agreed > 200);
    let confirmed = apps.map(|mut app| {
        assert!(session(&app).stats().mispredictions > 20);
        // The guesses that are still open are cancelled.
        app.world_mut().remove_non_send::<Match<Duel>>();
        frame(&mut app, STEP, false);
        let log = app.world().resource::<Log>();
        let shots = |outlooks: &[Outlook]| {
            let shots = log.shots.iter().filter(|(outlook, ..)| outlooks.contains(outlook));
            let mut shots: Vec<_> = shots.map(|&(_, tick, shot)| (tick, shot)).collect();
            shots.sort_unstable();
            shots
        };
        let heard = shots(&[Outlook::Heard]);
        assert!(heard.is_sorted_by(|a, b| a < b), "a shot was heard twice");
        assert_eq!(heard, shots(&[Outlook::Confirmed, Outlook::Cancelled]));
        assert!(shots(&[Outlook::Cancelled]).len() > 20 && log.peers == 1);
        let mut confirmed = shots(&[Outlook::Confirmed]);
        confirmed.retain(|&(tick, _)| tick < agreed);
        confirmed
    });
    assert_eq!(confirmed[0], confirmed[1]);
}

/// A room, and what it has sent to each connection.
struct Relay {
    room: Room,
    now: Duration,
    sent: BTreeMap<ConnectionId, VecDeque<Vec<u8>>>,
}

impl Relay {
    fn step(&mut self) {
        self.now += STEP;
        self.room.advance(self.now);
        for output in self.room.outputs() {
            if let Output::Send(to, message) = output {
                self.sent.entry(to).or_default().push_back(message.as_ref().to_vec());
            }
        }
    }
}

struct Line(Arc<Mutex<Relay>>, ConnectionId);

impl rankfile_net::Transport for Line {
    fn connect(&mut self) {}

    fn send(&mut self, message: Vec<u8>) {
        let relay = &mut *self.0.lock().unwrap();
        relay.room.receive(self.1, &message, relay.now);
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        Ok(self.0.lock().unwrap().sent.entry(self.1).or_default().pop_front())
    }

    fn close(&mut self) {}
}

type Online = rankfile_net::Session<bool>;

fn join(relay: &Arc<Mutex<Relay>>) -> App {
    let mut app = app();
    app.add_plugins(SimulationPlugin::<Online>::new().forward::<Shot>());
    let (clock, now) = (relay.clone(), relay.lock().unwrap().now);
    let settings = rankfile_net::Settings::new("test")
        .seats(2)
        .tick_rate(50)
        .input_delay(0);
    let settings = settings.clock(move || clock.lock().unwrap().now);
    let line = Line(relay.clone(), relay.lock().unwrap().room.connect(now));
    start(&mut app, |world| Online::join_over(world, line, settings).unwrap());
    app.world_mut()
        .non_send_mut::<Match<Online>>()
        .session
        .keep_checksum(100);
    app
}

#[test]
fn through_a_relay_a_newcomer_gets_the_mirrors_and_then_the_same_shots() {
    let mut tokens = Rng::new(1);
    let relay = Arc::new(Mutex::new(Relay {
        room: Room::new(Limits::default(), Duration::ZERO, move || {
            u128::from(tokens.next_u64()).to_le_bytes()
        }),
        now: Duration::ZERO,
        sent: BTreeMap::new(),
    }));
    let mut apps = vec![join(&relay)];
    for step in 0..120 {
        if step == 40 {
            apps.push(join(&relay));
        }
        relay.lock().unwrap().step();
        for (seat, app) in apps.iter_mut().enumerate() {
            frame(app, STEP, step % (3 + seat) == 0);
            let bullets = mirrors(app).len();
            assert!(step < 50 || bullets > 0);
        }
    }

    let confirmed_shots = |app: &App| {
        let shots = app.world().resource::<Log>().shots.iter().copied();
        let is_shared = |&(outlook, tick, _): &_| outlook == Outlook::Confirmed && (50..100).contains(&tick);
        let mut shots: Vec<_> = shots.filter(is_shared).map(|(_, tick, shot)| (tick, shot)).collect();
        shots.sort();
        shots
    };
    let checksum = |app: &App| app.world().non_send::<Match<Online>>().session.checksum(100).unwrap();
    assert_eq!(checksum(&apps[0]), checksum(&apps[1]));
    assert_eq!(confirmed_shots(&apps[0]), confirmed_shots(&apps[1]));
    assert!(confirmed_shots(&apps[0]).iter().any(|&(_, shot)| shot == Shot(1)));
    let shots = &apps[0].world().resource::<Log>().shots;
    assert!(shots.iter().any(|shot| shot.0 == Outlook::Cancelled));
}

#[test]
fn bevys_clock_is_the_systems() {
    let before = std::time::Instant::now();
    assert!(before <= Time::<bevy_time::Real>::default().startup());
}
