//! The models that ship: each is deterministic, keeps its pinned future, and shows what it is known for.

use rankfile::{Error, Project, Schedule, Value, Verify, World, script_pass};
use rankfile_rhai::Rhai;

const TICKS: u64 = 12;

fn start(model: &str, params: &[(&str, i64)]) -> Result<(World, Schedule), Error> {
    let mut world = World::new();
    world.register_language(Rhai::new())?;
    let project = Project::read(format!("{}/../../models/{model}", env!("CARGO_MANIFEST_DIR")))?;
    let content = world.compile(&project)?;
    world.set_content(content)?;
    assert_eq!(world.warnings(), []);
    for &(name, value) in params {
        world.set_param(name, Value::Int(value))?;
    }
    world.populate()?;
    let mut schedule = Schedule::new();
    schedule.add(&mut world, script_pass(1.0))?;
    Ok((world, schedule))
}

/// Verifies a small model, and returns its reports after each of `ticks` ticks.
#[track_caller]
fn history(model: &str, params: &[(&str, i64)], pinned: &str, ticks: usize) -> Vec<Vec<f64>> {
    let checksum = Verify::new(|| start(model, params)).ticks(TICKS).run();
    assert_eq!(checksum.unwrap_or_else(|error| panic!("{error}")).to_string(), pinned);

    let (mut world, mut schedule) = start(model, params).unwrap();
    let mut history = Vec::new();
    for _ in 0..ticks {
        schedule.run(&mut world).unwrap();
        history.push(
            world
                .report()
                .unwrap()
                .iter()
                .map(|it| it.as_float().unwrap())
                .collect(),
        );
    }
    history
}

#[test]
fn a_town_sorts_itself() {
    let history = history("schelling", &[("side", 12)], "a885a983e4b7ea9ea326533ef29320bd", 30);
    let [happy, alike] = history[29][..] else { panic!() };
    assert!(happy > 0.95 && alike > 0.7, "{history:?}");
}

#[test]
fn birds_fall_into_line() {
    let history = history(
        "boids",
        &[("birds", 20), ("side", 30)],
        "a1fc5a7214f2f4fda42ef5ce727f5cf7",
        100,
    );
    assert!(history[0][0] < 0.4 && history[99][0] > 0.8, "{history:?}");
}

#[test]
fn wolves_and_sheep_breed_and_die() {
    let history = history(
        "wolves",
        &[("side", 12), ("sheep", 30), ("wolves", 5)],
        "8483f8a0faffe20395d92762d78e85ae",
        120,
    );
    for report in 0..3 {
        let rises = history.windows(2).any(|pair| pair[1][report] > pair[0][report]);
        let falls = history.windows(2).any(|pair| pair[1][report] < pair[0][report]);
        assert!(rises && falls, "{history:?}");
    }
}

#[test]
fn an_epidemic_rises_and_burns_out() {
    let history = history(
        "epidemic",
        &[("people", 100), ("outbreak", 3)],
        "187cabc88bdc58ab21ae609a76b3d569",
        150,
    );
    assert!(history.iter().all(|states| states.iter().sum::<f64>() == 100.0));
    assert!(history.iter().any(|states| states[1] > 30.0), "{history:?}");
    assert!(history[149][1] == 0.0 && history[149][2] > 50.0, "{history:?}");
}

#[test]
fn the_tutorials_fire_crosses_a_dense_forest_and_dies_in_a_thin_one() {
    let page = include_str!("../../../docs/first-model.md");
    let blocks = |language| page.split("```").filter_map(move |block| block.strip_prefix(language));
    let texts = blocks("toml\n").chain(blocks("rhai\n"));
    let project = Project::from_files(["model.toml", "plant.rhai", "burn.rhai"].into_iter().zip(texts));
    let share_burnt = |density: f64| -> Result<f64, Error> {
        let mut world = World::new();
        world.register_language(Rhai::new())?;
        let mut schedule = rankfile_cli::scripts_only(&mut world)?;
        world.set_content(world.compile(&project)?)?;
        assert_eq!(world.warnings(), []);
        world.set_param("side", Value::Int(16))?;
        world.set_param("density", density.into())?;
        world.populate()?;
        while !world.should_stop()? {
            schedule.run(&mut world)?;
        }
        let report = world.report()?;
        Ok(report[1].as_float().unwrap() / report[2].as_float().unwrap())
    };
    assert!(share_burnt(0.35).unwrap() < 0.5 && share_burnt(0.85).unwrap() > 0.9);
}
