//! Machines that differ, from the start or from some tick on.

use rankfile::prelude::*;
use rankfile::{Content, Kind, Migrations, Playback, Project, Save, Value};
use rankfile_ggrs::{Error, Inputs, Notice, Seat, Settings, Status};

use crate::game::{Body, game, straight};
use crate::table::{Machine, Table, patient};

/// On machine 1 alone, the last player loses a point of health during tick 137.
fn planted(seed: u64, players: usize, settings: Settings) -> Table {
    Table::with(seed, players, settings, |machine| {
        let (mut world, mut schedule) = game(players);
        let bug = move |world: &mut World| {
            if machine == 1 && world.tick() == 137 {
                world.query::<&mut Body>().into_iter().last().unwrap().health -= 1;
            }
        };
        schedule.add(&mut world, bug).unwrap();
        (world, schedule)
    })
}

fn desync(machine: &Machine) -> Option<(u64, &Save)> {
    machine.notices.iter().rev().find_map(|notice| match notice {
        Notice::Desync { tick, save, .. } => Some((*tick, save)),
        _ => None,
    })
}

#[test]
fn a_planted_desync_is_kept_at_its_tick_and_the_field_is_named() {
    for (every, expected) in [(10, 140), (1, 138)] {
        // With this window and no loss, ggrs passes over no checksum.
        let mut table = planted(0, 2, patient().check_every(every).max_prediction(32));
        table.loss = 0.0;
        table.play_to(250);
        let [(tick, good), (other_tick, bad)] = [0, 1].map(|at| desync(&table.machines[at]).unwrap());
        assert_eq!([tick, other_tick, good.tick(), bad.tick()], [expected; 4]);

        let (mut world, _) = straight(0, 2, tick);
        assert_eq!(good.as_bytes(), world.save().unwrap().as_bytes());
        let victim = world.query::<(Entity, &Body)>().into_iter().last().unwrap().0;
        let differences = good.dump().unwrap().diff(&bad.dump().unwrap());
        let places: Vec<_> = differences
            .iter()
            .map(|it| (it.entity, &*it.name, &*it.field))
            .collect();
        assert_eq!(places, [(Some(victim), "Body", "health")]);
    }
}

#[test]
fn the_save_of_a_desync_is_not_migrated_again() {
    let migrations = || Migrations::new().discard(Kind::Component, "Body");
    let mut table = planted(0, 2, patient());
    table.machines[0].world.set_migrations(migrations());
    table.play_to(250);
    let (mut world, _) = game(2);
    world.set_migrations(migrations());
    world.load(desync(&table.machines[0]).unwrap().1).unwrap();
    assert_eq!(world.query::<&Body>().count(), 2);
}

#[test]
fn all_players_keep_the_same_tick_when_checksums_are_lost() {
    for (seed, players) in (0..12).zip([2, 2, 3].into_iter().cycle()) {
        let mut table = planted(seed, players, patient());
        table.loss = 0.4;
        table.play_to(350);
        let ticks: Vec<_> = table
            .machines
            .iter()
            .map(|machine| desync(machine).unwrap().1.tick())
            .collect();
        assert!(
            ticks[0] >= 140 && ticks.iter().all(|&tick| tick == ticks[0]),
            "seed {seed}: {ticks:?}"
        );
    }
}

#[test]
fn the_kept_state_includes_scripts_groups_and_ancestry() {
    #[derive(Descriptor)]
    struct Hero {
        body: Body,
    }
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Count(u32);
    impl Script for Count {
        fn update(&mut self, _: &mut ScriptContext, _: f32) {
            self.0 += 1;
        }
    }
    let rich = |machine: usize| {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        let hero = world.spawn_in(
            Group::new("heroes"),
            Hero {
                body: Body { trail: 0, health: 9 },
            },
        );
        world.spawn((Parent(hero),));
        let script = world.attach(hero, |_| Count(0)).unwrap();
        let run = move |world: &mut World| {
            world.run_scripts(1.0);
            world.script_mut::<Count>(script).unwrap().0 += u32::from(machine == 1 && world.tick() == 15);
        };
        schedule.add(&mut world, run).unwrap();
        (world, schedule)
    };
    let mut table = Table::with(0, 2, patient().record(true), rich);
    table.loss = 0.0;
    table.play_to(80);
    for (at, machine) in table.machines.iter().enumerate() {
        let (mut world, mut schedule) = rich(at);
        world.register_resource::<Inputs<u8>>().unwrap();
        let mut playback = Playback::new(&mut world, machine.session.replay().unwrap()).unwrap();
        playback.seek(&mut world, &mut schedule, 20).unwrap();
        assert_eq!(desync(machine).unwrap().1.as_bytes(), world.save().unwrap().as_bytes());
    }
}

#[test]
fn detection_can_be_turned_off() {
    let mut table = planted(0, 2, patient().check_every(0));
    table.play_to(250);
    assert!(table.machines.iter().all(|machine| desync(machine).is_none()));
}

/// Each machine's error, which must have come before any remote input was used.
fn errors_at_the_start(mut table: Table) -> Vec<Error> {
    table.play_until(|machines| machines.iter().all(|machine| machine.error.is_some()));
    for machine in &table.machines {
        assert!(machine.session.confirmed_tick() <= 2 && machine.session.status() == Status::Ended);
    }
    table.machines.into_iter().filter_map(|machine| machine.error).collect()
}

fn with_extra_entity() -> (World, Schedule) {
    let (mut world, schedule) = game(2);
    world.spawn(());
    (world, schedule)
}

#[test]
fn both_peers_are_told_of_a_different_starting_state() {
    let table = Table::with(0, 2, patient(), |machine| {
        if machine == 1 { with_extra_entity() } else { game(2) }
    });
    let errors = errors_at_the_start(table);
    assert!(
        errors[0]
            .to_string()
            .starts_with("player 1 has a different starting state"),
        "{errors:?}"
    );
    assert!(
        errors[1]
            .to_string()
            .starts_with("player 0 has a different starting state"),
        "{errors:?}"
    );
}

fn content(world: &World, health: u32) -> Content {
    let text =
        format!("[component.Shield]\nleft = \"int\"\n[descriptor.Ship]\ncomponents.Shield = {{ left = {health} }}");
    world
        .compile(&Project::from_files([(
            "ships.toml",
            text + "\n[[spawn]]\ndescriptor = \"Ship\"",
        )]))
        .unwrap()
}

fn with_content(health: u32) -> (World, Schedule) {
    let (mut world, schedule) = game(2);
    world.set_content(content(&world, health)).unwrap();
    world.populate().unwrap();
    (world, schedule)
}

#[test]
fn both_peers_are_told_of_different_content() {
    let errors = errors_at_the_start(Table::with(0, 2, patient(), |machine| with_content(machine as u32)));
    assert!(
        errors[0].to_string().starts_with("player 1 has different content"),
        "{errors:?}"
    );
    assert!(
        errors[1].to_string().starts_with("player 0 has different content"),
        "{errors:?}"
    );
}

#[test]
fn equal_content_plays_and_a_desync_in_it_is_named() {
    let mut table = Table::with(0, 2, patient(), |machine| {
        let (mut world, mut schedule) = with_content(5);
        let bug = move |world: &mut World| {
            if machine == 1 && world.tick() == 45 {
                let ship = world.query::<Entity>().into_iter().last().unwrap();
                world.set_field(ship, "Shield", "left", Value::Int(4)).unwrap();
            }
        };
        schedule.add(&mut world, bug).unwrap();
        (world, schedule)
    });
    table.play_to(150);
    let [good, bad] = [0, 1].map(|at| desync(&table.machines[at]).unwrap().1.dump().unwrap());
    let differences = good.diff(&bad);
    assert_eq!(
        differences.iter().map(|it| (&*it.name, &*it.field)).collect::<Vec<_>>(),
        [("Shield", "left")]
    );
}

#[test]
fn a_reload_during_a_match_is_refused() {
    let mut table = Table::with(0, 2, patient(), |_| with_content(5));
    table.play_to(20);
    let machine = &mut table.machines[0];
    machine.world.set_content(content(&machine.world, 6)).unwrap();
    machine.step(0);
    assert!(
        machine
            .error
            .as_ref()
            .unwrap()
            .to_string()
            .contains("reloaded during a match")
    );
}

#[test]
fn both_peers_are_told_of_different_check_intervals() {
    let mut table = Table::empty(0);
    table.join(game(2), [Seat::Local, Seat::Remote(1)], patient().check_every(1));
    table.join(game(2), [Seat::Remote(0), Seat::Local], patient().check_every(0));
    let errors = errors_at_the_start(table);
    assert!(
        matches!(
            errors[0],
            Error::DifferentChecks {
                player: 1,
                ours: 1,
                theirs: 0,
                ..
            }
        ),
        "{errors:?}"
    );
    assert!(
        matches!(
            errors[1],
            Error::DifferentChecks {
                player: 0,
                ours: 0,
                theirs: 1,
                ..
            }
        ),
        "{errors:?}"
    );
}

#[test]
fn a_spectator_with_another_start_is_told_and_the_players_go_on() {
    let mut table = Table::empty(0);
    table.join(game(2), [Seat::Local, Seat::Remote(1), Seat::Spectator(2)], patient());
    table.join(game(2), [Seat::Remote(0), Seat::Local], patient());
    table.watch(with_extra_entity(), 2, patient());
    table.play_until(|machines| machines[2].error.is_some() && machines[0].session.confirmed_tick() > 100);
    assert!(matches!(table.machines[2].error, Some(Error::DifferentStart { .. })));
    table.machines[0].assert_ends_like_a_straight_run(0, 2);
}
