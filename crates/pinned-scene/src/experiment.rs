//! A scene of files alone, with parameters, a shuffled order, a setup, a torus, a resource and an event.

use rankfile::prelude::*;
use rankfile::{Project, Value};
use rankfile_rhai::Rhai;

/// If this changes while the scene does not, replays of experiments no longer play.
pub const PINNED: u128 = 0x1b39_8b19_deaf_b7f1_fcbf_3733_9ce5_7298;

const MODEL: &str = r#"
params = { side = 12, gift = { default = 0.25, min = 0, max = 1 } }
run = { order = "shuffled", setup = "scatter", max_items = 20_000 }
space = { component = "Place", size = ["side", 9], wrap = true }
report.gifts = 'events("Gift").len() + resource("Ledger").gifts'

resource.Ledger = { gifts = "int", givers = { type = "list", of = "entity" } }
event.Gift = { to = "entity", amount = { type = "float", min = 0 } }
component.Place.at = "vec2"
component.Purse = { coins = { type = "float", default = 8, min = 0 }, mood = { type = "enum", values = ["mean", "kind"] } }
descriptor.Trader = { components = { Place = {}, Purse = {} }, scripts = ["trade"] }
spawn = [{ descriptor = "Trader", count = "side * 2.5" }]
"#;

const SCATTER: &str = r#"
fn start() {
    for trader in query("Purse") {
        trader.set("Place", "at", [random(0..param("side")), random(0.0, 9.0)]);
    }
    spawn("Trader", #{ Purse: #{ mood: "kind" } });
}"#;

const TRADE: &str = r#"
fn update(dt) {
    this.turns = (this.turns ?? 0) + 1;
    if events("Gift").some(|gift| gift.to == me()) { me().set("Purse", "mood", "kind"); }
    me().set("Place", "at.0", me().get("Place", "at.0") + random());
    if me().get("Purse", "mood") == "mean" { return; }

    let other = nearest("Place", me(), 1)[0];
    let amount = me().get("Purse", "coins") * param("gift");
    me().set("Purse", "coins", me().get("Purse", "coins") - amount);
    other.set("Purse", "coins", other.get("Purse", "coins") + amount);
    send("Gift", #{ to: other, amount: amount });
    set_resource("Ledger", #{ gifts: resource("Ledger", "gifts") + 1, givers: [me(), other] });
}"#;

/// Runs the scene, with a wrong turn that is rolled back and a save that is loaded, and returns its checksum.
///
/// # Errors
/// If anything in the scene fails.
pub fn run() -> Result<u128, Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.insert_resource(Rng::new(3));
    world.register_language(Rhai::new())?;
    schedule.add(&mut world, script_pass(1.0))?;
    let files = [("model.toml", MODEL), ("scatter.rhai", SCATTER), ("trade.rhai", TRADE)];
    world.set_content(world.compile(&Project::from_files(files))?)?;
    world.set_param("side", Value::Int(10))?;
    world.make_strict();
    world.populate()?;

    let mut ticks = |world: &mut World, count| {
        (0..count).try_for_each(|_| schedule.run(world).and_then(|()| world.report().map(drop)))
    };
    ticks(&mut world, 6)?;
    let snapshot = world.snapshot();
    world.set_param("gift", Value::Float(1.0))?;
    ticks(&mut world, 2)?;
    world.restore(&snapshot)?;
    world.set_param("side", Value::Int(7))?;
    ticks(&mut world, 4)?;
    let save = world.save()?;
    world.load(&save)?;
    ticks(&mut world, 6)?;
    Ok(world.checksum().into())
}

#[test]
fn the_experiment_reaches_its_pinned_checksum() {
    let checksum = run().unwrap_or_else(|error| panic!("{error}"));
    assert!(checksum == PINNED, "it reached {checksum:#034x}");
}
