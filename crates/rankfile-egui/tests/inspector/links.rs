//! The tree of entities, and following links.

use egui_kittest::kittest::{NodeT, by};
use rankfile::Links;

use super::*;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
struct Targets(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
struct Allies(Links);

/// The rows that start with a handle, from the top, each without it.
fn rows(screen: &Screen) -> Vec<String> {
    let labels = screen
        .query_all_by_role(Role::Button)
        .filter_map(|node| node.accesskit_node().label());
    let name = |label: String| {
        let (handle, name) = label.split_once(' ')?;
        handle.parse::<Entity>().is_ok().then(|| name.to_owned())
    };
    labels.filter_map(name).collect()
}

fn selected(screen: &Screen) -> Entity {
    screen.state().inspector.selected().unwrap()
}

#[test]
fn children_unfold_under_their_parents_and_follow_the_world() {
    let mut screen = screen();
    let Game { world, hero, orc, .. } = screen.state_mut();
    let (hero, orc) = (*hero, *orc);
    let sword = world.spawn_named("Sword", Parent(hero)).unwrap();
    let shield = world.spawn_named("Shield", Parent(hero)).unwrap();
    let gem = world.spawn_named("Gem", Parent(sword)).unwrap();
    world.set_enabled(shield, false).unwrap();
    settle(&mut screen);
    assert_eq!(rows(&screen), ["Hero", "Enemy.Orc"]);
    assert!(!shows(&screen, &format!("Unfold {orc}")));

    click(&mut screen, &format!("Unfold {hero}"));
    click(&mut screen, &format!("Unfold {sword}"));
    assert_eq!(
        rows(&screen),
        ["Hero", "Sword", "Gem", "Shield (disabled)", "Enemy.Orc"]
    );
    let left = |label: String| screen.get_by_label(&label).rect().left();
    assert!(left(format!("{hero} Hero")) < left(format!("{sword} Sword")));
    assert!(left(format!("{sword} Sword")) < left(format!("{gem} Gem")));

    click(&mut screen, &format!("Fold {hero}"));
    assert_eq!(rows(&screen), ["Hero", "Enemy.Orc"]);
    screen.state_mut().world.insert(sword, Parent(orc)).unwrap();
    settle(&mut screen);
    click(&mut screen, &format!("Unfold {orc}"));
    assert_eq!(rows(&screen), ["Hero", "Enemy.Orc", "Sword", "Gem"]);
    click(&mut screen, &format!("{gem} Gem"));
    assert_eq!(selected(&screen), gem);

    screen.state_mut().world.despawn(orc).unwrap();
    settle(&mut screen);
    assert_eq!(rows(&screen), ["Hero"]);
}

#[test]
fn a_filter_or_the_flat_list_shows_children_that_are_folded_away() {
    let mut screen = screen();
    let Game { world, hero, .. } = screen.state_mut();
    world.spawn_named("Sword", Parent(*hero)).unwrap();
    enter(&mut screen, "Search", "sword");
    assert_eq!(rows(&screen), ["Sword"]);
    enter(&mut screen, "Search", "");
    assert_eq!(rows(&screen), ["Hero", "Enemy.Orc"]);
    click(&mut screen, "Flat");
    assert_eq!(rows(&screen), ["Hero", "Enemy.Orc", "Sword"]);
}

#[test]
fn a_descriptors_child_shows_its_name() {
    #[derive(Descriptor)]
    struct Rider {
        #[child]
        mount: Creature,
    }

    let mut screen = screen();
    let rider = screen.state_mut().world.spawn(Rider { mount: creature() });
    settle(&mut screen);
    click(&mut screen, &format!("Unfold {rider}"));
    assert_eq!(rows(&screen)[2..], ["Rider", "mount: Creature"]);
}

#[test]
fn a_click_follows_a_link_in_either_direction() {
    let mut screen = screen();
    let Game {
        world,
        hero,
        orc,
        editable,
        ..
    } = screen.state_mut();
    let (hero, orc) = (*hero, *orc);
    *editable = false;
    // Folded away under the orc, so that its only row is the one among the holders.
    let wolf = world.spawn_named("Wolf", (Parent(orc), Targets(hero))).unwrap();
    world
        .entity(wolf)
        .unwrap()
        .link::<Allies>(orc)
        .unwrap()
        .link::<Allies>(hero)
        .unwrap();
    world.entity(wolf).unwrap().unlink::<Allies>(hero).unwrap();
    world.set_enabled(wolf, false).unwrap();
    settle(&mut screen);

    select_hero(&mut screen);
    assert!(shows(&screen, "Holders of Targets (1)") && !shows(&screen, "Allies") && !shows(&screen, "Links"));
    click(&mut screen, &format!("{wolf} Wolf (disabled)"));
    assert_eq!(selected(&screen), wolf);
    assert!(shows(&screen, "Links (3)") && shows(&screen, &format!("Targets: {hero} Hero")));
    click(&mut screen, &format!("Allies: {orc} Enemy.Orc"));
    assert_eq!(selected(&screen), orc);
    assert!(shows(&screen, "Children (1)") && shows(&screen, "Holders of Allies (1)"));
}

#[test]
fn a_chain_a_million_deep_unfolds_a_row_at_a_time() {
    let mut screen = screen();
    let Game { world, hero, .. } = screen.state_mut();
    let mut chain = vec![*hero];
    for link in 0..1_000_000 {
        chain.push(world.spawn(Parent(chain[link])));
    }
    settle(&mut screen);
    for entity in &chain[..10] {
        click(&mut screen, &format!("Unfold {entity}"));
    }
    assert!(shows(&screen, "depth 10") && !shows(&screen, "depth 11"));

    screen.state_mut().inspector.select(Some(chain[1_000_000]));
    settle(&mut screen);
    click(&mut screen, &format!("Parent: {}", chain[999_999]));
    assert_eq!(selected(&screen), chain[999_999]);
}

#[test]
fn a_million_children_and_holders_make_only_a_screenful_of_widgets() {
    let mut screen = screen();
    let hero = select_hero(&mut screen);
    let world = &mut screen.state_mut().world;
    let children = world.spawn_batch((0..1_000_000).map(|_| (Parent(hero), Targets(hero))));
    settle(&mut screen);
    click(&mut screen, &format!("Unfold {hero}"));
    assert!(shows(&screen, "Children (1000000)") && shows(&screen, "Holders of Targets (1000000)"));
    assert_eq!(screen.query_all_by_label(&children[0].to_string()).count(), 3);
    assert!(screen.query_all(by()).count() < 300);
}
