//! Fields are state: exact under snapshots, saves and reloads.

use rankfile::Verify;

use super::*;

const BUSY: &str = r#"
    fn start() { this.seen = []; this.odd = #{ none: (), nan: 0.0 / 0.0, zero: -0.0, empty: #{}, "$some": () }; }
    fn update(dt) {
        let limit = random();
        this.seen.push([me(), limit, 'c', 1 << 62, [0.2, 0.8].filter(|x| x < limit)]);
        this.limit = limit;
        this.kind = type_of(this.seen[0][2]);
        if chance(0.5) { spawn("Ghost").attach("counter"); } else { pick(query("Health"))?.despawn(); }
    }"#;

fn checksums(stage: &mut Stage, ticks: usize) -> Vec<rankfile::Checksum> {
    (0..ticks).map(|_| stage.tick().world.checksum()).collect()
}

#[test]
fn a_restore_and_a_load_give_the_same_future() {
    let mut stage = Stage::new(BUSY);
    let at_start = checksums(&mut stage, 5)[4];
    let (snapshot, save) = (stage.world.snapshot(), stage.world.save().unwrap());
    let future = checksums(&mut stage, 10);

    stage.world.restore(&snapshot).unwrap();
    assert_eq!(checksums(&mut stage, 10), future);

    let mut other = Stage::new(BUSY);
    other.world.load(&save).unwrap();
    assert_eq!(other.world.checksum(), at_start);
    assert_eq!(checksums(&mut other, 10), future);
}

#[test]
fn verify_finds_no_divergence() {
    let build = || {
        let mut schedule = Schedule::new();
        let mut world = Stage::new(BUSY).world;
        schedule.add(&mut world, script_pass(0.5))?;
        Ok((world, schedule))
    };
    Verify::new(build).ticks(20).run().unwrap();
}

#[test]
fn the_checksum_covers_the_fields() {
    let after = |seed| {
        let mut stage = Stage::updating("this.n = random();");
        stage.world.insert_resource(Rng::new(seed));
        stage.tick().world.insert_resource(Rng::new(0));
        stage.world.checksum()
    };
    assert_eq!(after(1), after(1));
    assert_ne!(after(1), after(2));
}

#[test]
fn a_reload_keeps_the_fields_and_is_repeated_after_a_rollback() {
    let mut stage = Stage::new("fn start() { this.n = 0; } fn update(dt) { this.n += 1; }");
    let before = stage.tick().world.snapshot();
    stage.tick();
    load(
        &mut stage.world,
        "fn start() { this.n = -1; } fn update(dt) { this.n += 100; }",
    );
    assert_eq!(stage.tick().field("n"), "102");
    let end = stage.world.checksum();

    stage.world.restore(&before).unwrap();
    assert_eq!(stage.tick().field("n"), "2");
    assert_eq!(stage.tick().world.checksum(), end);
}

#[test]
fn a_failed_script_waits_for_a_reload() {
    let mut stage = Stage::new("fn start() { this.n = 1; throw 7; } fn update(dt) { this.n += 1; }");
    let before = stage.world.snapshot();
    assert_has(&stage.failure(), "it threw 7");
    let save = stage.world.save().unwrap();
    stage.world.restore(&before).unwrap();
    assert_has(&stage.failure(), "it threw 7");

    stage.world.load(&save).unwrap();
    assert_eq!(stage.tick().field("n"), "unset");
    assert!(stage.world.script::<RhaiScript>(stage.script).unwrap().has_failed());
    load(
        &mut stage.world,
        "fn start() { this.n = 1; } fn update(dt) { this.n += 1; }",
    );
    assert_eq!(stage.tick().field("n"), "2");
}

#[test]
fn a_script_whose_file_is_gone_is_reported_once() {
    let mut stage = Stage::updating("this.n = 1;");
    let content = stage
        .tick()
        .world
        .compile(&Project::from_files([("kinds.toml", KINDS)]))
        .unwrap();
    stage.world.set_content(content).unwrap();
    assert_has(&stage.failure(), "no `main.rhai`");
    assert_eq!(stage.tick().field("n"), "1");
}
