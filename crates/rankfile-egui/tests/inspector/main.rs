//! Drives the widgets as a user does, through their accessibility tree.

mod browsing;
mod editing;
mod links;
mod timeline;

use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use rankfile::prelude::*;
use rankfile_egui::{Inspector, Timeline};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health {
    current: u8,
    mood: Mood,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Mood {
    Calm,
    Angry,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Age {
    ticks: u32,
}

#[derive(Descriptor)]
struct Creature {
    health: Health,
    age: Age,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Weather {
    wind: f32,
}

fn creature() -> Creature {
    Creature {
        health: Health {
            current: 10,
            mood: Mood::Calm,
        },
        age: Age { ticks: 0 },
    }
}

fn grow(ages: Query<&mut Age>) {
    ages.for_each(|age| age.ticks += 1);
}

struct Game {
    world: World,
    schedule: Schedule,
    inspector: Inspector,
    timeline: Timeline,
    editable: bool,
    edits: usize,
    hero: Entity,
    orc: Entity,
}

type Screen = Harness<'static, Game>;

/// A paused game of a hero and an orc that tries to run one tick in each frame.
fn screen() -> Screen {
    let (mut world, mut schedule, mut timeline) = (World::new(), Schedule::new(), Timeline::new(20));
    schedule.add(&mut world, grow.named("grow")).unwrap();
    timeline.set_paused(true);
    world.insert_resource(Weather { wind: 0.1 });
    let hero = world.spawn_named("Hero", creature()).unwrap();
    let orc = world.spawn_named("Enemy.Orc", creature()).unwrap();
    world.move_to(orc, Group::new("horde")).unwrap();
    let game = Game {
        world,
        schedule,
        inspector: Inspector::new(),
        timeline,
        editable: true,
        edits: 0,
        hero,
        orc,
    };
    let frame = |ui: &mut egui::Ui, game: &mut Game| {
        if game.timeline.begin_tick(&mut game.world) {
            game.schedule.run(&mut game.world).unwrap();
        }
        if game.editable {
            game.timeline.show(ui, &mut game.world);
            game.edits += usize::from(game.inspector.show(ui, &mut game.world, &game.schedule));
        } else {
            game.inspector.show_read_only(ui, &game.world, &game.schedule);
        }
    };
    Harness::builder()
        .with_size([400.0, 1200.0])
        .build_ui_state(frame, game)
}

fn settle(screen: &mut Screen) {
    screen.run_steps(3);
}

fn click(screen: &mut Screen, label: &str) {
    screen.get_by_label(label).click();
    settle(screen);
}

fn select_hero(screen: &mut Screen) -> Entity {
    let hero = screen.state().hero;
    click(screen, &format!("{hero} Hero"));
    hero
}

/// The widget that a label names; of a slider and its number, the number.
fn input<'a>(screen: &'a Screen, label: &'a str) -> Node<'a> {
    let found = [Role::SpinButton, Role::TextInput].map(|role| screen.query_by_role_and_label(role, label));
    found
        .into_iter()
        .flatten()
        .next()
        .unwrap_or_else(|| panic!("no input is labelled {label}: {:#?}", screen.root()))
}

fn type_over(screen: &mut Screen, label: &str, text: &str) {
    input(screen, label).focus();
    settle(screen);
    screen.key_press_modifiers(Modifiers::COMMAND, Key::A);
    screen.key_press(Key::Backspace);
    screen.event(egui::Event::Text(text.into()));
    settle(screen);
}

fn enter(screen: &mut Screen, label: &str, text: &str) {
    type_over(screen, label, text);
    screen.key_press(Key::Enter);
    settle(screen);
}

fn shows(screen: &Screen, text: &str) -> bool {
    screen.query_all_by_label_contains(text).next().is_some()
}
