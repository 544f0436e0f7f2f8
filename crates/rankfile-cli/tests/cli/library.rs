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

#[derive(Component, Clone, Default, serde::Serialize, serde::Deserialize)]
struct Body {
    mass: f32,
    legs: u8,
}

#[test]
fn a_game_has_tables_and_sweeps_and_a_panic_fails_one_run() {
    let text = r#"
        params.growth = 1
        report.age = 'query("Age")[0].get("Age")'
        descriptor.A.components = { Age = 10, Body = { mass = 0.5, legs = 4 } }
        spawn = [{ descriptor = 'A' }]"#;
    let desk = Desk::with(&[("a.toml", text)]);
    // Its `Rc` would keep it from going to another thread.
    let calls = std::rc::Rc::new(std::cell::Cell::new(0));
    let setup = |world: &mut World| {
        calls.set(calls.get() + 1);
        let mut schedule = Schedule::new();
        schedule.add(world, |world: &mut World| {
            let growth = world.param("growth").unwrap().as_int().unwrap();
            let growth = u32::try_from(growth).expect("a game may panic");
            world.query::<&mut Age>().for_each(|age| age.0 += growth);
        })?;
        Ok(schedule)
    };
    let game = |line: &str| {
        let path = |word: &str| Some(desk.0.path().join(word.strip_prefix('@')?).into_os_string());
        let words = line.split(' ').map(|word| path(word).unwrap_or(word.into()));
        rankfile_cli::run(["game".into()].into_iter().chain(words), setup)
    };
    assert_eq!(
        game("run @game --ticks 1 --set growth=5 --agents @a"),
        ExitCode::SUCCESS
    );
    assert_eq!(desk.read("a"), "tick,entity,Age,Body.legs,Body.mass\n1,0v1,15,4,0.5\n");
    assert_eq!(
        game("sweep @game --ticks 2 --vary growth=-1,1,3 --out @runs"),
        ExitCode::FAILURE
    );
    assert_eq!(game("merge @runs --csv @all --partial"), ExitCode::SUCCESS);
    assert_eq!(
        desk.read("all"),
        "growth,seed,tick,age\n1,0,1,11\n1,0,2,12\n3,0,1,13\n3,0,2,16\n"
    );
}

#[test]
fn agents_have_the_rust_components_that_nobody_holds_at_the_start() {
    let desk = Desk::with(&[("a.toml", "")]);
    let setup = |world: &mut World| {
        world.register::<Body>()?;
        let mut schedule = Schedule::new();
        schedule.add(world, |world: &mut World| {
            if world.tick() == 1 {
                world.spawn((Body { mass: 0.5, legs: 4 }, Age(7)));
            }
        })?;
        Ok(schedule)
    };
    let [dir, table] = ["game", "a"].map(|name| desk.0.path().join(name).to_str().unwrap().to_owned());
    let run = |fields: &[&str]| {
        let line = ["game", "run", &dir, "--ticks", "2", "--agents", &table];
        rankfile_cli::run([&line[..], fields].concat(), setup)
    };
    assert_eq!(run(&[]), ExitCode::SUCCESS);
    assert_eq!(
        desk.read("a"),
        "tick,entity,Body\n2,0v1,\"{\"\"legs\"\":4,\"\"mass\"\":0.5}\"\n"
    );
    assert_eq!(desk.json("a.json")["left_out"], serde_json::json!(["Age"]));

    assert_eq!(run(&["--fields", "Body.mass,Age"]), ExitCode::SUCCESS);
    assert_eq!(desk.read("a"), "tick,entity,Body.mass,Age\n2,0v1,0.5,7\n");
    assert_eq!(desk.json("a.json")["left_out"], serde_json::json!([]));

    assert_eq!(run(&["--fields", "Body.mas"]), ExitCode::FAILURE);
    assert_eq!(desk.read("a"), "tick,entity,Body.mas\n");
    assert_eq!(desk.json("a.json")["ending"], "failed");
}
