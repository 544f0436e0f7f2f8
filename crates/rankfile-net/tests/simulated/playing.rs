//! Inputs, orders, lockstep, and putting a client right.

use std::sync::atomic::Ordering;

use rankfile::Rng;
use rankfile_net::wire::Request;
use rankfile_net::{Error, Notice, Outlook, Refusal, Session, Status};

use crate::game::{Game, Input, Order, Seen};
use crate::network::{Line, ms};
use crate::table::{TICK, Table, line, settings};

#[test]
fn a_session_can_go_to_another_thread() {
    let mut table = Table::with_players(1);
    let session: Session<Input, Order> = table.machines.remove(0).session;
    assert_eq!(std::thread::spawn(move || session.seat()).join().unwrap(), Some(0));
}

#[test]
fn inputs_are_on_time_and_a_press_counts_once_at_any_delay_and_frame_rate() {
    for (delay, frame, max_prediction) in [(0, 50, 8), (40, 10, 8), (150, 90, 8), (400, 50, 8), (60, 50, 0)] {
        let mut table = Table::with_players(1);
        let line = Line {
            jitter: ms(20),
            ..line(delay)
        };
        let player = table.join(settings().max_prediction(max_prediction), line);
        table.machines[player].frame = ms(frame);
        table.run(ms(4500));
        table.machines[0].seen.take();
        for press in 0..10 {
            table.machines[player].input = vec![7, press];
            table.run(ms(200));
        }
        table.agree(&[0, player]);
        table.run(ms(1000));

        let seen = table.machines[0].seen.take();
        assert!(seen.iter().all(|(_, seen)| seen.missing.is_empty()), "at {delay} ms");
        let presses = seen.iter().filter_map(|(_, seen)| seen.inputs[1].get(1).copied());
        assert_eq!(presses.collect::<Vec<_>>(), Vec::from_iter(0..10), "at {delay} ms");
    }
}

#[test]
fn a_program_that_calls_once_a_tick_gets_one_tick_a_call() {
    let mut table = Table::with_players(2);
    let rng = &mut Rng::new(1);
    table.run(ms(1000));
    let start = table.now();
    let mut uneven = 0;
    for frame in 1..100 {
        let before = table.machines[1].game.world.tick();
        let due = start + TICK * frame + ms(10 * rng.below(2));
        table.machines[1].next_frame = due;
        table.run_until(|table| table.now() >= due);
        uneven += usize::from(table.machines[1].game.world.tick() != before + 1);
    }
    assert!(uneven <= 2, "{uneven} calls ran no tick or two");
}

#[test]
fn drawn_time_goes_evenly_on_a_line_that_is_quicker_than_the_input_delay() {
    for (input_delay, max_prediction) in [(2, 8), (16, 8), (4, 0)] {
        let mut table = Table::with_players(0);
        let player = table.join(
            settings().input_delay(input_delay).max_prediction(max_prediction),
            line(0),
        );
        table.machines[player].frame = ms(10);
        table.run(ms(5000));
        let drawn = |table: &Table| {
            let machine = &table.machines[player];
            machine.game.world.tick() as f32 + machine.session.fraction()
        };
        for _ in 0..100 {
            let before = drawn(&table);
            table.run(ms(10));
            let step = drawn(&table) - before;
            assert!(
                (0.1..0.3).contains(&step),
                "{step} ticks, with a delay of {input_delay}"
            );
        }
    }
}

#[test]
fn a_player_with_one_frame_a_second_still_joins_and_gives_orders() {
    let mut table = Table::with_players(1);
    let slow = table.join(settings(), line(20));
    table.machines[slow].frame = ms(1000);
    table.machines[slow].order(String::new());
    table.run(ms(6000));
    assert_eq!(table.machines[0].game.log().orders, [(1, 1, 0)]);
}

#[test]
fn a_late_input_is_missing_and_nobody_waits() {
    let mut table = Table::with_players(2);
    table.machines[1].input = vec![3];
    table.run(ms(500));
    table.machines[0].seen.take();
    let (now, tick) = (table.now(), table.machines[0].session.confirmed_tick());
    table.network.lock().lines[1].stalled_until = now + ms(2100);
    table.run(ms(2000));
    assert_eq!(table.machines[0].session.confirmed_tick(), tick + 40);
    assert_eq!(table.machines[1].session.status(), Status::Stalled);
    let expected = Seen {
        inputs: vec![vec![], vec![3], vec![], vec![]],
        missing: vec![1],
    };
    assert_eq!(table.machines[0].seen.take().pop().unwrap().1, expected);

    // A newcomer has never seen that input sent, and puts the same in its place.
    table.network.lock().lines[1].stalled_until = now + ms(4000);
    let newcomer = table.seat(settings().spectate(true));
    assert_eq!(table.machines[newcomer].seen.take().pop().unwrap().1, expected);
    table.agree(&[0, 1, newcomer]);
    assert_eq!(table.machines[0].seen.take().pop().unwrap().1.missing, [0; 0]);
    assert_eq!(table.machines[0].halts, 0);
}

#[test]
fn lockstep_never_guesses_and_the_others_do() {
    let mut table = Table::with_players(1);
    let lockstep = table.seat(settings().max_prediction(0));
    for round in 0..40 {
        table.machines[0].input = vec![round];
        table.machines[lockstep].input = vec![round];
        table.run(ms(70));
        let machine = &table.machines[lockstep];
        assert_eq!(machine.game.world.tick(), machine.session.confirmed_tick());
    }
    table.agree(&[0, lockstep]);
    assert_eq!(table.machines[lockstep].session.stats().rerun_ticks, 0);
    assert!(table.machines[0].session.stats().rollbacks > 10);
}

#[test]
fn a_players_own_inputs_cause_no_rollback() {
    let mut table = Table::with_players(1);
    let before = table.machines[0].session.stats();
    for round in 0..40 {
        table.machines[0].input = vec![round, round];
        table.run(ms(70));
        let machine = &table.machines[0];
        assert!(machine.game.world.tick() > machine.session.confirmed_tick());
    }
    assert_eq!(table.machines[0].session.stats(), before);
}

#[test]
fn a_wrong_guess_is_heard_and_then_cancelled() {
    let mut table = Table::with_players(2);
    let machine = &mut table.machines[0];
    let predicted = machine.session.predict::<Seen>(&mut machine.game.world);
    table.machines[1].input = vec![9];
    table.run(ms(1000));
    table.leave(0);
    let news = predicted.take();
    let count = |outlook| news.iter().filter(|news| news.outlook == outlook).count();
    assert!(count(Outlook::Cancelled) > 0 && count(Outlook::Confirmed) > 15);
    assert_eq!(
        count(Outlook::Heard),
        count(Outlook::Cancelled) + count(Outlook::Confirmed)
    );
}

#[test]
fn a_flood_of_large_orders_is_paced_and_each_runs_once_across_drops() {
    let mut table = Table::with_players(2);
    for round in 0..4 {
        table.machines[1].order("x".repeat(65_500));
        for _ in 0..100 {
            table.machines[1].order(String::new());
        }
        table.run(ms(330 + 20 * round));
        table.unplug(1, ms(0));
    }
    table.agree(&[0, 1]);
    let expected: Vec<_> = (0..404).map(|number| (1, 1, number)).collect();
    assert_eq!(table.machines[0].game.log().orders, expected);
}

#[test]
fn orders_of_one_tick_are_sorted_by_seat() {
    let mut table = Table::with_players(2);
    let until = table.now() + ms(300);
    for index in [1, 0, 1, 0] {
        table.network.lock().lines[index].stalled_until = until;
        table.machines[index].order(String::new());
        table.run(TICK);
    }
    table.agree(&[0, 1]);
    assert_eq!(
        table.machines[0].game.log().orders,
        [(0, 0, 0), (0, 0, 1), (1, 1, 0), (1, 1, 1)]
    );
}

#[test]
fn what_is_too_large_is_refused_and_the_session_goes_on() {
    let mut table = Table::with_players(1);
    let machine = &mut table.machines[0];
    let Game { world, schedule, .. } = &mut machine.game;
    let error = machine.session.advance(world, schedule, &vec![0; 1100]).unwrap_err();
    assert!(
        error.to_string().contains("1103 bytes, and the limit is 1024"),
        "{error}"
    );
    let order = Order {
        text: "x".repeat(1 << 16),
        ..Order::default()
    };
    assert!(matches!(machine.session.order(&order), Err(Error::Unsendable { .. })));
    table.agree(&[0]);
}

#[test]
fn a_client_that_differs_keeps_both_saves_and_is_put_right() {
    // The longest connected loses to a majority, and wins a tie.
    for (players, wrong) in [(3, 0), (3, 2), (2, 1)] {
        let mut table = Table::with_players(players);
        table.machines[wrong].game.glitch_at.store(72, Ordering::Relaxed);
        table.run_until(|table| table.machines[wrong].desyncs() > 0);
        table.agree(&Vec::from_iter(0..players));

        let machine = &table.machines[wrong];
        let is_desync = |notice: &&Notice| matches!(notice, Notice::Desync { .. });
        let Some(Notice::Desync { tick, ours, theirs, .. }) = machine.notices.iter().find(is_desync) else {
            unreachable!()
        };
        assert_eq!((*tick, ours.tick(), theirs.tick()), (75, 75, 75));
        let differences = ours.dump().unwrap().diff(&theirs.dump().unwrap());
        assert!(
            matches!(&differences[..], [only] if only.to_string().contains("glitches")),
            "{differences:?}"
        );
        let ticks: Vec<u64> = machine.seen.take().iter().map(|(tick, _)| *tick).collect();
        assert!(
            ticks.windows(2).all(|pair| pair[1] == pair[0] + 1),
            "an event came twice or never"
        );
        for (index, machine) in table.machines.iter().enumerate() {
            assert_eq!(machine.desyncs(), usize::from(index == wrong));
            assert!(index == wrong || machine.halts == 0);
        }
    }
}

#[test]
fn a_client_that_keeps_differing_is_refused_and_one_that_does_so_now_and_then_is_not() {
    let mut table = Table::with_players(2);
    for _ in 0..7 {
        let tick = table.machines[1].game.world.tick() + 5;
        table.machines[1].game.glitch_at.store(tick, Ordering::Relaxed);
        table.run(ms(13_000));
    }
    table.agree(&[0, 1]);
    assert_eq!(table.machines[1].desyncs(), 7);

    let wrong = table.seat(settings());
    table.network.lock().lines[wrong].tamper = Some(Box::new(|request| {
        if let Request::Checksum { checksum, .. } = request {
            *checksum ^= 1;
        }
    }));
    table.run(ms(10_000));
    let machine = &table.machines[wrong];
    assert_eq!((machine.refusal().0, machine.desyncs()), (Refusal::Differs, 5));
    assert_eq!(table.machines[0].halts, 0);
}

#[test]
fn after_leaving_the_last_ticks_orders_do_not_run_again() {
    let mut table = Table::with_players(0);
    table.seat(settings().max_prediction(0));
    table.machines[0].order(String::new());
    table.run_until(|table| !table.machines[0].game.log().orders.is_empty());
    table.leave(0);
    let game = &mut table.machines[0].game;
    game.schedule.run(&mut game.world).unwrap();
    assert_eq!(game.log().orders, [(0, 0, 0)]);
}

#[test]
fn spectators_cannot_outvote_a_player() {
    let mut table = Table::with_players(0);
    let spectators = [(); 2].map(|()| table.seat(settings().spectate(true)));
    let player = table.seat(settings());
    for index in spectators {
        table.machines[index].game.glitch_at.store(72, Ordering::Relaxed);
    }
    table.run_until(|table| spectators.iter().all(|&index| table.machines[index].desyncs() == 1));
    table.agree(&[0, 1, player]);
    assert_eq!(table.machines[player].desyncs(), 0);
}

#[test]
fn a_repair_hands_over_the_recording_before_it() {
    let mut table = Table::with_players(1);
    let wrong = table.seat(settings().record(true));
    table.machines[wrong].game.glitch_at.store(52, Ordering::Relaxed);
    table.run_until(|table| table.machines[wrong].desyncs() > 0);
    let (tick, checksum) = table.agree(&[0, wrong]);
    let machine = &table.machines[wrong];
    let Some(Notice::Loaded {
        tick: 55,
        replay: Some(earlier),
        ..
    }) = machine.notices.last()
    else {
        panic!("{:?}", machine.notices)
    };
    assert!(earlier.ticks().contains(&52));
    assert_eq!(Game::new(true).play(machine.session.replay().unwrap(), tick), checksum);
}

#[test]
fn a_world_that_is_run_from_outside_ends_the_session() {
    let mut table = Table::with_players(1);
    let Game { world, schedule, .. } = &mut table.machines[0].game;
    schedule.run(world).unwrap();
    table.run(TICK);
    assert!(matches!(table.machines[0].error, Some(Error::Usage { .. })));
    assert_eq!(table.machines[0].session.status(), Status::Ended);
}
