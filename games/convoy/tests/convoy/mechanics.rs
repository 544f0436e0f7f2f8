//! Each rule, in a scene that is set up for it.

use convoy::rules::camps::Guards;
use convoy::rules::combat::{Health, Shot, Side, Targets};
use convoy::rules::map::{Map, Road, Tile};
use convoy::rules::motion::{Heading, Position};
use convoy::rules::raiders::{Chief, Follows};
use convoy::rules::rounds::{RESULT_TICKS, Score, Stage};
use convoy::rules::tanks::{Fired, Input, Seat, tank_of};
use convoy::rules::trucks::{Passenger, TRUCKS, Truck};
use convoy::rules::{self, Setup};
use glam::Vec2;
use rankfile::prelude::*;
use rankfile_net::Inputs;

use crate::{IDLE, Match, START, small};

const FIRE: Input = Input { fire: true, ..IDLE };

impl Match {
    /// One tank on the full map, far from any camp.
    fn alone() -> (Self, Entity) {
        let game = Self::begun(Setup {
            tanks: 1,
            ..Setup::default()
        });
        let tank = tank_of(&game.world, Seat(0)).unwrap();
        (game, tank)
    }

    fn all<T: Component>(&self) -> Vec<Entity> {
        self.world
            .read::<(Entity, &T)>()
            .iter()
            .map(|(entity, _)| entity)
            .collect()
    }

    fn position(&self, entity: Entity) -> Vec2 {
        self.world.get::<Position>(entity).unwrap().0
    }

    fn place(&mut self, entity: Entity, at: Vec2, heading: Vec2) {
        self.world.get_mut::<Position>(entity).unwrap().0 = at;
        self.world.get_mut::<Heading>(entity).unwrap().0 = heading;
    }

    fn score(&self) -> &Score {
        self.world.resource().unwrap()
    }
}

#[test]
fn the_content_has_no_warnings() {
    assert!(rules::start(small()).unwrap().0.warnings().is_empty());
}

#[test]
fn a_match_goes_from_the_lobby_to_a_win_and_a_rematch() {
    let (world, schedule) = rules::start(small()).unwrap();
    let mut game = Match { world, schedule };
    game.play(&[IDLE], 10);
    assert_eq!((game.stage(), game.world.len()), (Stage::Lobby, 0));
    game.play(&[START], 2);
    let (entities, road) = (game.world.len(), game.world.resource::<Road>().unwrap().0.clone());

    while game.stage() == Stage::Play {
        assert!(game.world.tick() < 4000);
        game.play(&[], 1);
    }
    assert!(game.score().won && game.score().saved > 0, "{:?}", game.score());

    game.play(&[START], RESULT_TICKS);
    assert_eq!(game.stage(), Stage::Result);
    game.play(&[START], 1);
    assert_eq!((game.stage(), game.score().won), (Stage::Play, false));
    assert_eq!(game.all::<Truck>().len(), TRUCKS);
    assert!(game.world.len().abs_diff(entities) < 15);
    assert_ne!(game.world.resource::<Road>().unwrap().0, road);
}

#[test]
fn the_round_is_lost_with_the_last_truck() {
    let mut game = Match::begun(small());
    for truck in game.all::<Truck>() {
        assert_eq!(game.stage(), Stage::Play);
        game.world.despawn(truck).unwrap();
        game.play(&[], 2);
    }
    assert_eq!((game.stage(), game.score().won), (Stage::Result, false));
}

#[test]
fn players_drive_their_own_tanks_and_bots_the_rest() {
    let mut game = Match::begun(Setup::default());
    let tanks = [0, 1, 2].map(|seat| tank_of(&game.world, Seat(seat)).unwrap());
    let before = tanks.map(|tank| game.position(tank));
    game.play(&[IDLE, Input { drive: 1, ..IDLE }], 100);
    let moved = [0, 1, 2].map(|seat| game.position(tanks[seat]).distance(before[seat]));
    assert!(moved[0] == 0.0 && moved[1] > 3.0 && moved[2] > 3.0, "{moved:?}");
    let turret = game.world.child(tanks[1], "turret").unwrap();
    assert!(game.position(turret).distance(game.position(tanks[1])) < 1.0);
}

#[test]
fn a_further_player_brings_a_tank_that_a_bot_takes_over_and_nobody_replaces() {
    let mut game = Match::begun(Setup::default());
    assert!(tank_of(&game.world, Seat(7)).is_none());
    let last_seat_only = Inputs::with_leavers((0..8).map(|seat| (seat == 7).then_some(IDLE)));
    game.world.insert_resource(last_seat_only);
    game.schedule.run(&mut game.world).unwrap();
    assert_eq!(game.all::<Seat>().len(), 4);

    let tank = tank_of(&game.world, Seat(7)).unwrap();
    let before = game.position(tank);
    game.play(&[], 100);
    assert!(game.position(tank).distance(before) > 3.0);
    game.world.despawn(tank).unwrap();
    game.play(&[], 500);
    assert!(tank_of(&game.world, Seat(7)).is_none());
}

#[test]
fn a_cannon_fires_once_in_each_reload_and_breaks_rock() {
    let (mut game, tank) = Match::alone();
    let road = game.world.resource::<Road>().unwrap().clone();
    let rockfall = road.0[75];
    let tile = |game: &Match| game.world.resource::<Map>().unwrap().tile(rockfall);
    assert_eq!(tile(&game), Some(Tile::Rock));

    game.place(tank, road.0[70], (rockfall - road.0[70]).normalize());
    let fired = game.world.listen::<Fired>();
    game.play(&[FIRE], 180);
    assert!(fired.take().iter().map(|(tick, _)| *tick).eq([2, 72, 142]));
    assert_eq!(tile(&game), Some(Tile::Rubble));
}

#[test]
fn a_turret_holds_a_target_until_it_dies_and_earns_its_seat_the_kill() {
    let (mut game, tank) = Match::alone();
    game.play(&[IDLE], 30);
    assert!(game.all::<Shot>().is_empty());

    let road = game.world.resource::<Road>().unwrap().clone();
    game.place(tank, road.0[20], Vec2::X);
    let frail = Health { left: 5, full: 5 };
    let foe = game.world.spawn((Position(road.0[25]), Side::Raiders, frail));
    game.play(&[IDLE], 15);
    let turret = game.world.child(tank, "turret").unwrap();
    assert!(game.world.linked::<Targets>(foe).into_iter().eq([turret]));

    let nearer = game.world.spawn((Position(road.0[17]), Side::Raiders));
    while game.world.contains(foe) {
        assert!(game.world.tick() < 150 && game.world.linked::<Targets>(nearer).count() == 0);
        game.play(&[IDLE], 1);
    }
    assert!(!game.world.has::<Targets>(turret));
    assert_eq!(game.score().kills[0], 1);
}

#[test]
fn a_tank_picks_up_passengers_and_a_lost_tank_is_replaced() {
    let (mut game, tank) = Match::alone();
    let truck = game.all::<Truck>()[0];
    let wreck = game.position(truck);
    game.world.despawn(truck).unwrap();
    let stranded = |game: &Match| game.world.read::<&Passenger>().without::<Parent>().count();
    assert_eq!(stranded(&game), 3);

    game.place(tank, wreck, Vec2::X);
    game.play(&[IDLE], 1);
    assert_eq!(game.world.children(tank).with::<Passenger>().count(), 3);

    game.world.despawn(tank).unwrap();
    assert_eq!(stranded(&game), 3);
    game.play(&[IDLE], 479);
    assert!(tank_of(&game.world, Seat(0)).is_none());
    game.play(&[IDLE], 1);
    assert!(tank_of(&game.world, Seat(0)).is_some());
}

#[test]
fn each_camp_has_bunkers_of_its_own_that_fall_with_its_tent() {
    let (mut game, _) = Match::alone();
    let bunkers = game.all::<Guards>();
    assert!(bunkers.len() > 8);
    for &bunker in &bunkers {
        let tent = game.world.get::<Guards>(bunker).unwrap().0;
        assert!(game.position(bunker).distance(game.position(tent)) < 25.0);
    }
    let tent = game.world.get::<Guards>(bunkers[0]).unwrap().0;
    game.world.despawn(tent).unwrap();
    assert_eq!(game.all::<Guards>().len(), bunkers.len() - 2);
}

#[test]
fn a_gang_closes_in_and_flees_when_its_chief_falls() {
    let mut game = Match::begun(Setup::default());
    let (chief, raider) = (game.all::<Chief>()[0], game.all::<Follows>()[0]);
    let truck = game.all::<Truck>()[TRUCKS - 1];
    let gap = |game: &Match| game.position(raider).distance(game.position(truck));
    let at_first = gap(&game);
    game.play(&[IDLE; 3], 200);
    assert!(gap(&game) < at_first);

    game.world.despawn(chief).unwrap();
    game.play(&[IDLE; 3], 600);
    assert!(!game.world.contains(raider));
    assert_eq!(game.score().kills[..3], [0; 3]);
}
