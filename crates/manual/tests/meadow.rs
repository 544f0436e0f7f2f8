//! The meadow, a simulation in files alone, which the README runs.

use rankfile::{Entity, Project, World};
use rankfile_rhai::Rhai;

#[test]
fn rabbits_and_foxes_rise_and_fall_without_dying_out() {
    let mut world = World::new();
    world.register_language(Rhai::new().on_log(|_| {})).unwrap();
    let project = Project::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../games/meadow")).unwrap();
    let content = world.compile(&project).unwrap_or_else(|error| panic!("{error}"));
    world.set_content(content).and_then(|()| world.populate()).unwrap();

    let kinds = ["Rabbit", "Fox"].map(|name| world.descriptor(name).unwrap());
    let census = |_| {
        world.run_tick(|world| world.run_scripts(1.0));
        assert_eq!(world.take_errors().first().map(ToString::to_string), None);
        kinds.map(|kind| world.read::<Entity>().built_from(kind).count())
    };
    let history: Vec<_> = (0..180).map(census).collect();
    for kind in 0..kinds.len() {
        let counts: Vec<_> = history[10..].iter().map(|counts| counts[kind]).collect();
        let mean = counts.iter().sum::<usize>() / counts.len();
        // A swing goes from well above the mean to well below it, or back.
        let mut swings: Vec<_> = counts
            .iter()
            .filter(|n| n.abs_diff(mean) > mean / 6)
            .map(|&n| n > mean)
            .collect();
        swings.dedup();
        assert!(swings.len() >= 3 && !counts.contains(&0), "{counts:?}");
    }
}
