//! Changing a world, and not changing it.

use super::*;

fn health(screen: &Screen, entity: Entity) -> &Health {
    screen.state().world.get(entity).unwrap()
}

#[test]
fn numbers_variants_and_resources_are_edited() {
    let mut screen = screen();
    let hero = select_hero(&mut screen);
    enter(&mut screen, "current", "42");
    enter(&mut screen, "mood", "Angry");
    assert_eq!(
        health(&screen, hero),
        &Health {
            current: 42,
            mood: Mood::Angry
        }
    );
    assert_eq!(health(&screen, screen.state().orc), &creature().health);

    click(&mut screen, "Resources");
    enter(&mut screen, "wind", "2.5");
    assert_eq!(screen.state().world.resource::<Weather>().unwrap().wind, 2.5);
    assert_eq!(screen.state().edits, 3);
}

#[test]
fn a_refused_edit_shows_its_error_and_changes_nothing() {
    let mut screen = screen();
    let hero = select_hero(&mut screen);
    let before = screen.state_mut().world.checksum();
    for (field, text, error) in [
        ("current", "300", "300"),
        ("mood", "Angy", "Angry"),
        ("value", "Villain", "a type name is set once"),
    ] {
        enter(&mut screen, field, text);
        assert!(shows(&screen, error), "{field}");
        assert_eq!((screen.state_mut().world.checksum(), screen.state().edits), (before, 0));
    }
    enter(&mut screen, "current", "3");
    assert!(!shows(&screen, "set once"));
    assert_eq!(health(&screen, hero).current, 3);
}

#[test]
fn a_handle_that_is_malformed_or_closes_a_cycle_is_refused() {
    let mut screen = screen();
    let Game {
        world, hero, inspector, ..
    } = screen.state_mut();
    let (hero, child) = (*hero, world.spawn(Parent(*hero)));
    inspector.select(Some(child));
    settle(&mut screen);
    enter(&mut screen, "value", "nobody");
    assert!(shows(&screen, "cannot use \"nobody\""));
    enter(&mut screen, "value", &child.to_string());
    assert!(shows(&screen, "its own ancestor"));
    assert_eq!(screen.state().world.get::<Parent>(child), Some(&Parent(hero)));
}

#[test]
fn escape_abandons_what_was_typed() {
    let mut screen = screen();
    let hero = select_hero(&mut screen);
    for (field, text) in [("mood", "Angry"), ("current", "5")] {
        type_over(&mut screen, field, text);
        screen.key_press(Key::Escape);
        settle(&mut screen);
    }
    assert_eq!(health(&screen, hero), &creature().health);
}

#[test]
fn awkward_numbers_survive_a_visit_and_an_edit_beside_them() {
    #[derive(Component, Clone, Debug, Serialize, Deserialize)]
    struct Awkward {
        big: i64,
        huge: u64,
        nan: f32,
        tenth: f32,
        tiny: f64,
        plain: u8,
    }
    let mut screen = screen();
    let mut value = Awkward {
        big: i64::MAX - 1,
        huge: u64::MAX - 1,
        nan: f32::NAN,
        tenth: 0.1,
        tiny: 1e-300,
        plain: 0,
    };
    let entity = screen.state_mut().world.spawn(value.clone());
    screen.state_mut().inspector.select(Some(entity));
    settle(&mut screen);
    for field in ["big", "huge", "nan", "tenth", "tiny"] {
        input(&screen, field).focus();
        settle(&mut screen);
    }
    enter(&mut screen, "plain", "1");
    value.plain = 1;
    assert_eq!(
        format!("{:?}", screen.state().world.get::<Awkward>(entity).unwrap()),
        format!("{value:?}")
    );
    assert_eq!(screen.state().edits, 1);
}

#[test]
fn entities_are_disabled_and_despawned() {
    let mut screen = screen();
    let hero = select_hero(&mut screen);
    click(&mut screen, "Enabled");
    assert!(!screen.state().world.is_enabled(hero) && shows(&screen, "Hero (disabled)"));
    click(&mut screen, "Despawn");
    assert!(!screen.state().world.contains(hero) && shows(&screen, "is not alive"));
}

#[test]
fn read_only_shows_values_and_offers_no_way_to_change_them() {
    let mut screen = screen();
    screen.state_mut().editable = false;
    settle(&mut screen);
    select_hero(&mut screen);
    assert!(shows(&screen, "read-only") && shows(&screen, "\"Calm\"") && !shows(&screen, "Despawn"));
    let count = |screen: &Screen, role| screen.query_all_by_role(role).count();
    let editors = |screen: &Screen| [Role::SpinButton, Role::CheckBox, Role::TextInput].map(|role| count(screen, role));
    assert_eq!(editors(&screen), [0, 0, 2], "only the two filters take text");
    click(&mut screen, "Resources");
    assert!(shows(&screen, "0.1"));
    assert_eq!(editors(&screen), [0, 0, 0]);
}
