//! Mistakes in the calling program.

use rankfile::{Schedule, World};
use rankfile_ggrs::{Error, Input, Seat, Session, Settings};
use serde::{Deserialize, Serialize};

use crate::network::{Network, Socket};

/// The error for `bad`, after which the session must be as good as new.
fn refusal<I: Input>(bad: &[I]) -> String {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let mut session = Session::sync_test(&mut world, 1, Settings::new()).unwrap();
    let error = session.advance(&mut world, &mut schedule, bad).unwrap_err();
    session.advance(&mut world, &mut schedule, &[I::default()]).unwrap();
    assert_eq!(world.tick(), 1);
    error.to_string()
}

#[test]
fn inputs_of_varying_size_are_refused() {
    let message = refusal(&[Some(1u16)]);
    assert!(
        message.contains("Option<u16>") && message.contains("3 bytes and the default value 1"),
        "{message}"
    );
}

#[test]
fn inputs_that_would_arrive_changed_are_refused() {
    #[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
    struct Partial(u8, #[serde(skip)] u8);
    assert!(refusal(&[Partial(1, 1)]).contains("does not read back"));
    assert!(refusal(&[f32::NAN]).contains("NaN"));
}

#[test]
fn the_wrong_number_of_inputs_is_refused() {
    assert!(refusal(&[1u8, 2]).contains("2 inputs instead of 1"));
}

#[test]
fn oversized_inputs_are_refused_at_the_start() {
    let error = Session::<[u128; 17]>::sync_test(&mut World::new(), 1, Settings::new()).unwrap_err();
    assert!(error.to_string().contains("272 bytes, and the limit is 256"), "{error}");
}

#[test]
fn bad_seats_and_settings_are_refused_and_leave_the_world_alone() {
    let pair = vec![Seat::Local, Seat::Remote(1)];
    for (seats, settings, expected) in [
        (vec![], Settings::new(), "number of players is 0"),
        (vec![Seat::Local; 17], Settings::new(), "number of players is 17"),
        (vec![Seat::Remote(1)], Settings::new(), "no seat is `Seat::Local`"),
        (
            vec![Seat::Local, Seat::Remote(1), Seat::Spectator(1)],
            Settings::new(),
            "both a player and a spectator",
        ),
        (pair.clone(), Settings::new().input_delay(17), "`input_delay` is 17"),
        (pair.clone(), Settings::new().max_prediction(1), "`max_prediction` is 1"),
        (pair, Settings::new().tick_rate(0), "`tick_rate` is 0"),
    ] {
        let mut world = World::new();
        let error =
            Session::<u8, _>::peer_to_peer(&mut world, seats, Socket(0, Network::new(0)), settings).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert_eq!(world.checksum(), World::new().checksum());
    }
}

#[test]
fn a_tick_run_behind_the_sessions_back_is_refused() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let mut session = Session::sync_test(&mut world, 1, Settings::new()).unwrap();
    schedule.run(&mut world).unwrap();
    let error = session.advance(&mut world, &mut schedule, &[0u8]).unwrap_err();
    assert!(
        error.to_string().contains("at tick 1, and the session left it at 0"),
        "{error}"
    );
}

#[test]
fn a_presentation_schedule_is_refused() {
    let mut world = World::new();
    let mut session = Session::sync_test(&mut world, 1, Settings::new()).unwrap();
    let error = session
        .advance(&mut world, &mut Schedule::presentation(), &[0u8])
        .unwrap_err();
    assert!(
        matches!(error, Error::Usage { .. }) && error.to_string().contains("presentation"),
        "{error}"
    );
}
