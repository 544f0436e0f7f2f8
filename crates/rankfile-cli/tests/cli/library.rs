//! The same commands in a game that has Rust components.

use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};

use rankfile::prelude::*;
use rankfile::{Error, Save};

use crate::Desk;

#[derive(Component, Clone, Default, serde::Serialize, serde::Deserialize)]
struct Age(u32);

fn aging(step: fn() -> u32) -> impl Fn(&mut World) -> Result<Schedule, Error> {
    move |world| {
        world.register::<Age>()?;
        let mut schedule = rankfile_cli::scripts_only(world)?;
        schedule.add(world, move |ages: Query<&mut Age>| ages.for_each(|age| age.0 += step()))?;
        Ok(schedule)
    }
}

#[test]
fn a_game_hands_in_its_types_and_systems() {
    let desk = Desk::with(&[(
        "a.toml",
        "descriptor.A.components.Age = 10\nspawn = [{ descriptor = 'A' }]",
    )]);
    desk.fails("check game", 1, "unknown component `Age`");
    let [dir, save, replay] = ["game", "s", "r"].map(|name| desk.0.path().join(name).to_str().unwrap().to_owned());
    let run = [
        "game", "run", &dir, "--ticks", "5", "--save", &save, "--record", &replay,
    ];
    assert_eq!(rankfile_cli::run(run, aging(|| 1)), ExitCode::SUCCESS);
    assert!(
        Save::read(&save)
            .unwrap()
            .dump()
            .unwrap()
            .to_string()
            .contains("Age = 15")
    );

    assert_eq!(
        rankfile_cli::run(["game", "replay", &replay], aging(|| 1)),
        ExitCode::SUCCESS
    );
    assert_eq!(
        rankfile_cli::run(["game", "replay", &replay], aging(|| 2)),
        ExitCode::FAILURE
    );

    static OUTSIDE: AtomicU32 = AtomicU32::new(0);
    let verify = ["game", "verify", &dir, "--ticks", "5"];
    assert_eq!(rankfile_cli::run(verify, aging(|| 1)), ExitCode::SUCCESS);
    assert_eq!(
        rankfile_cli::run(verify, aging(|| OUTSIDE.fetch_add(1, Ordering::Relaxed))),
        ExitCode::FAILURE
    );
}
