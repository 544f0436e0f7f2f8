//! Pictures through the command line, and the window through its accessibility tree, as a user drives it.

use std::fs::{self, File};
use std::io::BufReader;
use std::time::Duration;

use clap::Parser;
use eframe::egui::accesskit::Role;
use eframe::egui::{Event, Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use rankfile::{Project, Value};
use tempfile::TempDir;

use crate::window::Window;
use crate::{Args, show, start};

/// On a grid of 4 by 2, a runner goes from the lower left to the right, and a rock lies at the upper right.
const MODEL: &str = r#"
params = { step = { default = 1, min = 0, max = 5 }, side = 4, goal = 100 }
run.stop_when = 'tick() >= goal'
space = { component = "At", size = ["side", 2] }
report.x = 'query("Runner")[0].get("At", "x")'
component.At = { x = "int", y = "int" }
component.Runner = { heading = "vec2", mood = "string", chases = { type = "entity", link = "remove" } }
descriptor.Rock.components.At = { x = 3, y = 1 }
descriptor.Hare = { scripts = ["run"], components = { At = {}, Runner = { heading = [0, 1], mood = "calm" } } }
spawn = [{ descriptor = "Hare", components.Runner.chases = "@rock" }, { descriptor = "Rock", name = "rock" }]
"#;
const RUN: &str = r#"fn update(dt) { me().set("At", "x", me().get("At", "x") + param("step")); }"#;

const WHITE: [u8; 3] = [255, 255, 255];
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

struct Desk(TempDir);

struct Picture {
    size: (u32, u32),
    pixels: Vec<u8>,
}

impl Picture {
    fn at(&self, x: usize, y: usize) -> [u8; 3] {
        *self.pixels[(y * self.size.0 as usize + x) * 4..].first_chunk().unwrap()
    }
}

impl Desk {
    fn with(model: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("a.toml"), model).unwrap();
        fs::write(dir.path().join("run.rhai"), RUN).unwrap();
        Self(dir)
    }

    fn with_layers(layers: &str) -> Self {
        Self::with(&format!("{MODEL}\nview.layer = [{layers}]"))
    }

    fn args(&self, options: &[&str]) -> Args {
        Args::parse_from([&["viewer", self.0.path().to_str().unwrap()], options].concat())
    }

    /// A cell is 20 pixels wide.
    fn picture(&self, options: &[&str]) -> Result<Picture, String> {
        let path = self.0.path().join("out.png");
        let args = self.args(&[&["--width", "80", "--png", path.to_str().unwrap()], options].concat());
        show(&args, &rankfile_cli::scripts_only)?;
        let file = BufReader::new(File::open(path).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut pixels).unwrap();
        let size = (info.width, info.height);
        Ok(Picture { size, pixels })
    }
}

#[test]
fn cells_are_drawn_after_the_ticks_with_y_upwards() {
    let desk = Desk::with_layers("{ shape = 'cell', color = { has = { Runner = 'red' }, else = 'blue' } }");
    let picture = desk.picture(&["--ticks", "1", "--set", "step=2"]).unwrap();
    assert_eq!(picture.size, (80, 40));
    assert_eq!([39, 40, 59, 60].map(|x| picture.at(x, 20)), [WHITE, RED, RED, WHITE]);
    assert_eq!([picture.at(60, 0), picture.at(79, 19)], [BLUE, BLUE]);
    assert_eq!(desk.picture(&["--set", "side=8"]).unwrap().size, (80, 20));
}

#[test]
fn colours_follow_a_field_and_layers_choose_their_entities() {
    let seen = |options: &str| {
        let desk = Desk::with_layers(&format!("{{ shape = 'point', {options} }}"));
        let picture = desk.picture(&[]).unwrap();
        [picture.at(10, 30), picture.at(70, 10)]
    };
    assert_eq!(
        seen("color = { field = 'Runner.mood', values = { calm = 'red' } }"),
        [RED, WHITE]
    );
    assert_eq!(
        seen("color = { field = 'At.x', values = { 3 = 'red' }, else = 'blue' }"),
        [BLUE, RED]
    );
    let ramp = "color = { field = 'At.x', range = [0, 'side'], ramp = ['red', 'black', '#0000c8'] }";
    assert_eq!(seen(ramp), [RED, [0, 0, 100]]);
    assert_eq!(seen("color = 'red', with = 'Rock'"), [WHITE, RED]);
    assert_eq!(seen("color = 'red', with = ['At'], without = 'Rock'"), [RED, WHITE]);
}

#[test]
fn a_colour_is_refused_for_a_value_that_the_field_cannot_have() {
    let mistake = |field: &str, key: &str| {
        let more = "component.Health.state = { type = 'enum', values = ['well', 'ill'] }\ncomponent.Lamp.on = 'bool'";
        let layer = format!("{{ shape = 'cell', color = {{ field = '{field}', values = {{ {key} = 'red' }} }} }}");
        Desk::with(&format!("{MODEL}\n{more}\nview.layer = [{layer}]"))
            .picture(&[])
            .err()
    };
    for (field, right, wrong, part) in [
        ("Health.state", "ill", "il", "did you mean `ill`?"),
        ("Health", "well", "healthy", "choose from `well`, `ill`"),
        ("Lamp.on", "true", "yes", "choose from `false`, `true`"),
        ("At.x", "-3", "three", "`At.x` is an int"),
    ] {
        assert_eq!(mistake(field, right), None);
        let message = mistake(field, wrong).unwrap();
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn an_arrow_points_along_its_heading_and_an_edge_joins_a_link() {
    let arrow = "{ shape = 'arrow', heading = 'Runner.heading', size = 1, color = 'red' }";
    let picture = Desk::with_layers(arrow).picture(&[]).unwrap();
    assert_eq!([picture.at(6, 38), picture.at(6, 22)], [RED, WHITE]);
    let edge = "{ shape = 'edge', link = 'Runner', size = 0.2, color = 'blue' }";
    let picture = Desk::with_layers(edge).picture(&[]).unwrap();
    assert_eq!([picture.at(40, 20), picture.at(40, 30)], [BLUE, WHITE]);
}

#[test]
fn springs_bring_neighbours_together_and_leave_a_still_network_still() {
    let mut world = rankfile::World::new();
    let nodes = world.spawn_batch([(); 60]);
    let ring: Vec<_> = (0..60).map(|at| [nodes[at], nodes[(at + 1) % 60]]).collect();
    let mut springs = crate::springs::Springs::default();
    let places = springs.arrange(&nodes, ring.clone()).clone();
    let apart = |by: usize| -> f64 {
        let distances = (0..60).map(|at| places[&nodes[at]].distance(places[&nodes[(at + by) % 60]]));
        distances.sum()
    };
    assert!(apart(1) * 3.0 < apart(30), "{} {}", apart(1), apart(30));
    assert_eq!(*springs.arrange(&nodes, ring), places);
}

#[test]
fn a_wrong_view_or_a_wrong_run_gives_no_picture() {
    for (layer, part) in [
        (
            "shape = 'cel'",
            "[view] in a.toml: layer 1: unknown shape `cel`; did you mean `cell`?",
        ),
        ("shape = 'cell', colour = 'red'", "did you mean `color`?"),
        ("shape = 'cell', color = 'redd'", "`redd` is not a colour"),
        ("shape = 'cell', with = 'Runer'", "did you mean `Runner`?"),
        ("shape = 'cell', size = 'sied'", "did you mean `side`?"),
        (
            "shape = 'cell', color = { field = 'Runner.mod', values = {} }",
            "did you mean `mood`?",
        ),
        ("shape = 'cell', color = { field = 'At.x' }", "give either"),
        ("shape = 'arrow'", "`heading` is missing"),
        ("shape = 'arrow', heading = 'Runner.mood'", "not a vector or an angle"),
        ("shape = 'edge', link = 'At'", "`link`"),
    ] {
        let message = Desk::with_layers(&format!("{{ {layer} }}")).picture(&[]).err().unwrap();
        assert!(message.contains(part), "{message}");
    }
    let desk = Desk::with(MODEL);
    assert!(desk.picture(&["--set", "stpe=1"]).err().unwrap().contains("`step`"));
    fs::write(desk.0.path().join("run.rhai"), RUN.replace("\"x\") +", "\"z\") +")).unwrap();
    assert!(desk.picture(&["--ticks", "5"]).err().unwrap().contains("run.rhai:1"));
    assert!(!desk.0.path().join("out.png").exists());
}

struct Screen(Harness<'static, Window<'static>>);

impl Screen {
    /// A paused window, in which each frame stands for a tenth of a second.
    fn open() -> Self {
        let desk = Desk::with(MODEL);
        let args = desk.args(&["--ticks", "0"]);
        let window = Window::new(start(&args, &rankfile_cli::scripts_only).unwrap(), None, &args);
        let frame = |ui: &mut eframe::egui::Ui, window: &mut Window<'_>| {
            window.advance(Duration::from_millis(100));
            window.show(ui);
        };
        Self(
            Harness::builder()
                .with_size([1000.0, 800.0])
                .build_ui_state(frame, window),
        )
    }

    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.0.run_steps(3);
    }

    fn enter(&mut self, label: &str, text: &str) {
        self.0.get_by_role_and_label(Role::SpinButton, label).focus();
        self.0.run_steps(2);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(Event::Text(text.into()));
        self.0.key_press(Key::Enter);
        self.0.run_steps(3);
    }

    fn reload(&mut self, model: &str, script: &str) {
        let project = Project::from_files([("a.toml", model), ("run.rhai", script)]);
        self.0.state_mut().reload(Ok(project));
        self.0.run_steps(2);
    }

    fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    fn plotted(&self) -> Vec<f64> {
        let points = &self.0.state().model.history.series[0].points;
        points.iter().map(|[_, value]| *value).collect()
    }

    fn world(&self) -> &rankfile::World {
        &self.0.state().model.world
    }
}

#[test]
fn going_back_and_on_with_another_parameter_rewrites_the_plot() {
    let mut screen = Screen::open();
    for label in ["Step", "Step", "Step", "Back", "Back"] {
        screen.click(label);
    }
    assert!(screen.shows("x: 1") && screen.plotted() == [0.0, 1.0, 2.0, 3.0]);
    screen.enter("step", "4");
    screen.click("Step");
    assert_eq!(screen.plotted(), [0.0, 1.0, 5.0]);

    screen.click("Restart");
    assert_eq!(screen.plotted(), [0.0]);
    assert_eq!(screen.world().param("step").unwrap(), &Value::Int(4));
}

#[test]
fn the_newest_files_hold_after_going_back_and_later_ticks_are_kept() {
    let mut screen = Screen::open();
    screen.reload(MODEL, &RUN.replace("{ me", "{ if tick() == 2 { throw `oops`; } me"));
    for _ in 0..3 {
        screen.click("Step");
    }
    assert!(screen.shows("oops"));
    let layer = "view.layer = [{ shape = 'cell', color = { has = { Rock = 'red' } } }]";
    screen.reload(&format!("{MODEL}\n{layer}"), RUN);
    screen.click("Back");
    screen.click("Back");
    assert!(screen.world().tick() == 1 && screen.shows("Rock"));
    screen.enter("Tick", "3");
    assert_eq!(screen.world().tick(), 3);

    for label in ["Back", "Step", "Step"] {
        screen.click(label);
    }
    assert!(!screen.shows("oops"));
    assert_eq!(screen.plotted(), [0.0, 1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_run_pauses_where_stop_when_holds() {
    let mut screen = Screen::open();
    screen.enter("goal", "5");
    screen.click("Resume");
    screen.0.run_steps(8);
    assert!(screen.world().tick() == 5 && screen.shows("stop_when held") && screen.shows("Resume"));
}

#[test]
fn a_failure_holds_the_run_until_a_reload_mends_it() {
    let mut screen = Screen::open();
    screen.reload("[params", RUN);
    assert!(screen.shows("Not reloaded"));
    screen.reload(MODEL, "fn update(dt) { throw `oops`; }");
    screen.click("Step");
    screen.click("Step");
    assert!(screen.shows("oops") && !screen.shows("Not reloaded") && screen.world().tick() == 1);
    screen.reload(&MODEL.replace("default = 1", "default = 3"), RUN);
    screen.click("Step");
    assert!(!screen.shows("oops") && screen.shows("x: 3"));
}

#[test]
fn a_refused_reload_is_shown_for_as_long_as_the_old_files_run() {
    let mut screen = Screen::open();
    screen.reload("[params", RUN);
    screen.enter("step", "4");
    screen.click("Restart");
    assert!(screen.shows("Not reloaded"));

    let retyped = MODEL.replace(r#"mood = "string""#, r#"mood = "int""#);
    screen.reload(&retyped.replace(r#""calm""#, "7"), RUN);
    screen.enter("step", "2");
    assert!(screen.shows("Not reloaded"));
    screen.click("Restart");
    assert!(!screen.shows("Not reloaded"));
}
