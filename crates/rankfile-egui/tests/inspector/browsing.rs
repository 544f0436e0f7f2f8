//! Finding entities and looking at them.

use egui_kittest::kittest::by;

use super::*;

#[test]
fn a_click_on_a_row_selects_and_shows_the_components() {
    let mut screen = screen();
    assert!(!shows(&screen, "Health"));
    let hero = select_hero(&mut screen);
    assert_eq!(screen.state().inspector.selected(), Some(hero));
    assert!(shows(&screen, "Health") && shows(&screen, "built from Creature"));
    assert_eq!(input(&screen, "mood").value().as_deref(), Some("Calm"));
}

#[test]
fn search_finds_type_names_groups_descriptors_components_and_handles() {
    let mut screen = screen();
    let bare = screen.state_mut().world.spawn(Age { ticks: 0 });
    let handle = bare.to_string();
    for (needle, count) in [
        ("oRC", 1),
        ("horde", 1),
        ("creat", 2),
        ("age", 3),
        (&handle, 1),
        ("dragon", 0),
        ("", 3),
    ] {
        enter(&mut screen, "Search", needle);
        assert!(shows(&screen, &format!("{count} of 3 entities")), "{needle}");
    }
}

#[test]
fn filters_narrow_by_group_descriptor_and_type_name() {
    let mut screen = screen();
    screen.state_mut().world.spawn_named("Enemy.Trap", ()).unwrap();
    enter(&mut screen, "Type name", "Enemy.");
    assert!(shows(&screen, "2 of 3 entities") && !shows(&screen, "Hero"));
    click(&mut screen, "Descriptor");
    click(&mut screen, "Creature");
    assert!(shows(&screen, "1 of 3 entities") && !shows(&screen, "Enemy.Trap"));
    enter(&mut screen, "Type name", "");
    assert!(shows(&screen, "2 of 3 entities"));
    click(&mut screen, "Group");
    click(&mut screen, "horde");
    assert!(shows(&screen, "1 of 3 entities") && shows(&screen, "Enemy.Orc"));
    enter(&mut screen, "Type name", &"x".repeat(40));
    assert!(shows(&screen, "0 of 3 entities"));
}

#[test]
fn scripts_children_and_local_components_are_listed() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Patrol {
        laps: u32,
    }
    impl Script for Patrol {
        fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
    }
    #[derive(Component)]
    #[component(local)]
    struct Texture;

    let mut screen = screen();
    let Game { world, hero, .. } = screen.state_mut();
    world.attach(*hero, |_| Patrol { laps: 731 }).unwrap();
    world.insert(*hero, Texture).unwrap();
    let sword = world.spawn_named("Sword", Parent(*hero)).unwrap();
    let hero = select_hero(&mut screen);
    assert!(shows(&screen, "Script Patrol") && shows(&screen, "731") && shows(&screen, "it is local"));

    enter(&mut screen, "Search", "hero");
    click(&mut screen, &format!("{sword} Sword"));
    assert_eq!(screen.state().inspector.selected(), Some(sword));
    click(&mut screen, "Go to");
    assert_eq!(screen.state().inspector.selected(), Some(hero));
}

#[test]
fn a_hundred_thousand_entities_children_and_items_make_only_a_screenful_of_widgets() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Trail(Vec<u8>);

    let mut screen = screen();
    let hero = select_hero(&mut screen);
    let world = &mut screen.state_mut().world;
    let last = *world.spawn_batch((0..100_000).map(|_| Parent(hero))).last().unwrap();
    world.insert(hero, Trail(vec![0; 100_000])).unwrap();
    settle(&mut screen);
    assert!(shows(&screen, "100002 of 100002 entities") && shows(&screen, "Children (100000)"));
    assert!(shows(&screen, "98304 to 99999"));
    assert!(screen.query_all(by()).count() < 300);

    screen.state_mut().inspector.select(None);
    enter(&mut screen, "Search", &last.to_string());
    screen.get_by_role_and_label(Role::Button, &last.to_string()).click();
    settle(&mut screen);
    assert_eq!(screen.state().inspector.selected(), Some(last));
}

#[test]
fn performance_names_each_system_and_column() {
    let mut screen = screen();
    click(&mut screen, "Step");
    click(&mut screen, "Performance");
    let age = screen
        .state()
        .world
        .component_stats()
        .into_iter()
        .find(|stats| stats.name == "Age")
        .unwrap();
    assert!(shows(&screen, "grow") && shows(&screen, "Health"));
    assert!(shows(&screen, &format!("{:.1} KiB, 2 held", age.bytes as f64 / 1024.0)));
}
