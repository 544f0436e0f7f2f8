//! The tables that make a project an experiment.

mod declared;
mod params;
mod run;
mod space;
mod strict;

use rankfile::prelude::*;
use rankfile::{Content, Playback, Project, Recorder, Value};
use rankfile_rhai::Rhai;

use crate::assert_has;

/// One entity with the script `main`, and a resource for it to write to.
const ONE: &str = r#"
[resource.Out]
it = "any"

[descriptor.Agent]
scripts = ["main"]

[[spawn]]
descriptor = "Agent"
"#;

fn blank() -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.register_language(Rhai::new()).unwrap();
    schedule.add(&mut world, script_pass(0.5)).unwrap();
    (world, schedule)
}

fn compile(toml: &str, script: &str) -> Result<Content, Error> {
    let files = [("model.toml", toml), ("main.rhai", script)];
    blank().0.compile(&Project::from_files(files))
}

#[track_caller]
fn mistake(toml: &str) -> String {
    compile(toml, "").unwrap_err().to_string()
}

struct Model {
    world: World,
    schedule: Schedule,
}

impl Model {
    #[track_caller]
    fn loaded(toml: &str, script: &str) -> Self {
        let (world, schedule) = blank();
        let mut model = Self { world, schedule };
        model.reload(toml, script).unwrap_or_else(|error| panic!("{error}"));
        model
    }

    #[track_caller]
    fn started(toml: &str, script: &str) -> Self {
        let mut model = Self::loaded(toml, script);
        model.world.populate().unwrap_or_else(|error| panic!("{error}"));
        model
    }

    fn reload(&mut self, toml: &str, script: &str) -> Result<(), Error> {
        self.world.set_content(compile(toml, script)?)
    }

    #[track_caller]
    fn tick(&mut self) -> &mut Self {
        let result = self.schedule.run(&mut self.world);
        result.unwrap_or_else(|error| panic!("{error}"));
        self
    }

    #[track_caller]
    fn failure(&mut self) -> String {
        self.schedule.run(&mut self.world).unwrap_err().to_string()
    }

    fn record(&mut self, recorder: &mut Recorder) {
        recorder.run(&mut self.world, &mut self.schedule).unwrap();
    }

    fn out(&self) -> String {
        self.world.resource_field("Out", "it").unwrap().to_string()
    }

    fn param(&self, name: &str) -> String {
        self.world.param(name).unwrap().to_string()
    }

    fn report(&mut self) -> String {
        Value::List(self.world.report().unwrap()).to_string()
    }

    /// Plays a recording in a new world, which checks every tick, and then once more after seeking back.
    #[track_caller]
    fn assert_replays(&mut self, recorder: &Recorder) {
        let (mut world, mut schedule) = blank();
        let ticks = recorder.replay().ticks();
        let mut playback = Playback::new(&mut world, recorder.replay()).unwrap();
        for tick in [ticks.end, ticks.start, ticks.end] {
            playback.seek(&mut world, &mut schedule, tick).unwrap();
        }
        assert_eq!(world.checksum(), self.world.checksum());
    }
}

#[test]
fn each_key_that_steers_the_simulation_changes_the_hash_and_no_other_does() {
    let base = "component.P = { x = 'int', y = 'int' }\ndescriptor.A = {}\n";
    let hashes = |extra: &str| {
        let content = compile(&format!("{base}{extra}"), "").unwrap();
        (content.hash(), content.experiment_hash())
    };
    let steering = [
        "",
        "params.a = 1",
        "params.a = 2",
        "params.a = 1.0",
        "params.a = { default = 1, min = 0 }",
        "params.a = { default = 1, max = 1 }",
        "run = {}",
        "run.order = 'shuffled'",
        "run.setup = 'main'",
        "run.max_items = 5",
        "run.max_text = 5",
        "space.component = 'P'",
        "space = { component = 'P', size = [1, 2] }",
        "space = { component = 'P', size = [1, 2], wrap = true }",
        "resource.R = {}",
        "event.R = {}",
        "component.R.f = 'list'",
        "component.R.f = { type = 'list', of = 'int' }",
        "component.R.f = { type = 'enum', values = ['a'] }",
        "component.R.f = { type = 'enum', values = ['a', 'b'] }",
    ];
    let distinct: std::collections::BTreeSet<u128> = steering.iter().map(|it| hashes(it).0.into()).collect();
    assert_eq!(distinct.len(), steering.len());

    assert_eq!(hashes("view.color = 'red'"), hashes(""));
    for (a, b) in [
        ("report.n = '1'", "report.n = '2'"),
        ("report = { n = '1', m = '2' }", "report = { m = '2', n = '1' }"),
        ("run.stop_when = 'true'", "run.stop_when = 'false'"),
        (
            "spawn = [{ descriptor = 'A', count = '1' }]",
            "spawn = [{ descriptor = 'A', count = '2' }]",
        ),
        (
            "spawn = [{ descriptor = 'A' }]",
            "spawn = [{ descriptor = 'A', components.P.x = 1 }]",
        ),
    ] {
        assert_eq!(hashes(a).0, hashes(b).0, "{a}");
        assert_ne!(hashes(a).1, hashes(b).1, "{a}");
    }
}

#[test]
fn a_file_with_only_these_tables_counts_unless_it_looks_like_another_tools() {
    let counts = |path: &str, text: &str| {
        let content = blank().0.compile(&Project::from_files([(path, text)])).unwrap();
        content.project().file(path).is_some()
    };
    assert!(counts("params.toml", "[params]\nside = 3"));
    assert!(counts("run.toml", "[run]\n[report]\none = '1'"));
    assert!(counts("view.toml", "[view]\nbackground = 'white'"));
    assert!(!counts("site.toml", "title = 'Blog'\n[params]\nauthor = 'x'"));
    assert!(!counts(
        "coverage.toml",
        "[run]\nbranch = true\n[report]\nprecision = 2"
    ));
    assert!(!counts("mise.toml", "[params]\nside = 3"));
    assert_has(&mistake("[run]\nordr = 'shuffled'"), "did you mean `order`?");
    assert_has(&mistake("[params]\n[reprot]"), "did you mean `report`?");
}

#[test]
fn the_view_is_handed_over_as_written() {
    let content = compile("[[view.layer]]\nshape = 'cell'", "").unwrap();
    let (path, view) = content.view().unwrap();
    assert_eq!(
        (path, &*view.to_string()),
        ("model.toml", r#"{ layer = [{ shape = "cell" }] }"#)
    );
}

#[test]
fn a_table_or_a_name_in_two_files_is_a_mistake() {
    for text in [
        "[run]",
        "[view]",
        "params.a = 1",
        "report.a = '1'",
        "resource.A = {}",
        "event.A = {}",
    ] {
        let error = blank()
            .0
            .compile(&Project::from_files([("a.toml", text), ("b.toml", text)]));
        assert_has(&error.unwrap_err().to_string(), "already defined at a.toml:1");
    }
}

#[test]
fn mistakes_name_their_cause() {
    let cases = [
        ("params.a = { min = 1 }", "needs a default"),
        (
            "params.a = { default = 2, max = 1 }",
            "2 is out of bounds: the most is 1",
        ),
        ("params.a = { default = 2, min = 3, max = 1 }", "`min` is above `max`"),
        ("params.a = { default = 'x', min = 3 }", "go with numbers"),
        ("params.a = { default = 1.0, min = nan }", "a bound is a number"),
        ("params.a = { defualt = 1 }", "did you mean `default`?"),
        ("params.'a-b' = 1", "not a valid name"),
        ("params.a = { type = 'entity', default = 1 }", "cannot hold one"),
        ("params.seed = 3", "rename this parameter"),
        ("params = 3", "takes a table"),
        ("run.order = 'shufled'", "did you mean `shuffled`?"),
        ("run.setup = 'mian'", "did you mean `main`?"),
        ("run.max_items = 0", "goes from 1 to"),
        ("run.stop_when = true", "an expression in quotes"),
        ("run.stop_when = ''", "an expression has 1 to"),
        ("report.tick = '1'", "rename this report"),
        ("report.a = '1 +'", "report `a`: "),
        ("report.a = 'cuont(\"A\")'", "did you mean `count`?"),
        ("report.a = '1 } fn update(dt) { 2'", "report `a`: "),
        (
            "params.side = 1\nreport.a = 'sied'",
            "unknown parameter `sied`; did you mean `side`?",
        ),
        ("space.wrap = true", "needs the component"),
        ("space = { component = 'P', wrap = true }", "needs a size"),
        ("space.component = 'Q'", "holds no place"),
        ("space.component = 'Parent'", "#[component(space(x, y))]"),
        ("space = { component = 'P', size = [1] }", "has 2 axes"),
        ("space = { component = 'P', size = [1, 0] }", "above 0"),
        (
            "params.side = 1\nspace = { component = 'P', size = [1, 'sied'] }",
            "did you mean `side`?",
        ),
        (
            "params.side = 0\nspace = { component = 'P', size = [1, 'side'] }",
            "cannot be a size",
        ),
        (
            "params.side = 'a'\nspace = { component = 'P', size = [1, 'side'] }",
            "not a number",
        ),
        ("component.R.f = 'enum'", "needs its choices"),
        ("component.R.f = { type = 'enum', values = [] }", "needs its choices"),
        (
            "component.R.f = { type = 'int', values = ['a'] }",
            "goes with the type `enum`",
        ),
        (
            "component.R.f = { type = 'int', of = 'int' }",
            "goes with the type `list`",
        ),
        ("component.R.f = { type = 'list', of = 'map' }", "leave out `of`"),
        ("component.R.f = { type = 'int', min = 0.5 }", "are integers"),
        (
            "component.R.f = { type = 'vec2', default = [1] }",
            "a list of 1: write `[x, y]`",
        ),
        ("resource.Rng = {}", "belongs to a Rust resource"),
        ("event.Hit = {}", "belongs to a Rust event"),
        (
            "resource.R.f = { type = 'entity', link = 'remove' }",
            "only a component can hold a link",
        ),
        (
            "descriptor.A = {}\nspawn = [{ descriptor = 'A', name = 'a', count = '1' }]",
            "makes one entity",
        ),
    ];
    for (text, expected) in cases {
        let base = "component.P = { x = 'int', y = 'int' }\ncomponent.Q = { a = 'vec2', b = 'vec2' }";
        assert_has(&mistake(&format!("{base}\n{text}")), expected);
    }
    let many: String = (0..=1000).map(|n| format!("params.p{n} = 1\n")).collect();
    assert_has(&mistake(&many), "`[params]` has at most 1000 entries");
    let without_language = World::new().compile(&Project::from_files([("a.toml", "report.a = '1'")]));
    assert_has(
        &without_language.unwrap_err().to_string(),
        "no language reads expressions",
    );
}
