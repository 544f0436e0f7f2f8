//! Links on the side of the real world: their types, their edits, and what is compared.

use rankfile::{EntityCommands, Link, Links};

use super::ops::{LinkEdit, TIES, Tie};
use super::plain::Model;
use crate::common::*;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
struct Allies(Links);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn_first))]
struct Chained(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn, acyclic, ordered))]
struct Needs(Links);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(acyclic, ordered))]
struct Seat(Entity);

/// Evaluates `$body` with `$alias` as the type of a link.
macro_rules! with_tie {
    ($tie:expr, $alias:ident => $body:expr) => {
        with_tie!($tie, $alias, $body, Allies Chained Needs Seat)
    };
    ($tie:expr, $alias:ident, $body:expr, $($name:ident)*) => {
        match $tie {
            $(Tie::$name => {
                type $alias = $name;
                $body
            })*
        }
    };
}

/// Odd slots go by name, and even ones by type.
pub fn edit_now(world: &mut World, entity: Entity, tie: Tie, edit: LinkEdit) -> Result<(), Error> {
    let (name, by_name) = (&format!("{tie:?}"), entity.slot() % 2 == 1);
    let mut it = world.entity(entity)?;
    with_tie!(tie, L => match edit {
        LinkEdit::Link(target) if by_name => it.link_named(name, target).map(drop),
        LinkEdit::Link(target) => it.link::<L>(target).map(drop),
        LinkEdit::Unlink(target) if by_name => it.unlink_named(name, target).map(drop),
        LinkEdit::Unlink(target) => it.unlink::<L>(target).map(drop),
        LinkEdit::Remove => it.remove::<L>().map(drop),
        LinkEdit::DespawnTree => it.despawn_tree::<L>(),
        LinkEdit::EnableTree(enabled) => it.set_tree_enabled::<L>(enabled).map(drop),
        LinkEdit::ComeFirst => come_first(world, entity, tie),
    })
}

/// Puts an entity first among the holders of each of its targets that is alive.
fn come_first(world: &mut World, entity: Entity, tie: Tie) -> Result<(), Error> {
    let name = &format!("{tie:?}");
    let targets = list(world.targets_named(name, entity)?);
    for target in targets {
        if tie.is_ordered() && world.contains(target) {
            world.entity(target)?.reorder_named(name, [entity])?;
        }
    }
    Ok(())
}

pub fn queue_edit(commands: &mut Commands, target: rankfile::Target, tie: Tie, edit: LinkEdit) {
    let mut it: EntityCommands = commands.entity(target);
    with_tie!(tie, L => match edit {
        LinkEdit::Link(target) => _ = it.link::<L>(target),
        LinkEdit::Unlink(target) => _ = it.unlink::<L>(target),
        LinkEdit::Remove => _ = it.remove::<L>(),
        LinkEdit::DespawnTree => it.despawn_tree::<L>(),
        LinkEdit::EnableTree(enabled) => _ = it.set_tree_enabled::<L>(enabled),
        LinkEdit::ComeFirst => commands.run_for(target, move |entity, world| come_first(world, entity, tie)),
    });
}

pub fn assert_links(world: &World, model: &Model) {
    let is_enabled = |entity: &Entity| !model.state.entities[entity].disabled;
    for (&entity, body) in &model.state.entities {
        let links = body.links.iter();
        let expected = links.flat_map(|(tie, targets)| targets.iter().map(move |&to| (format!("{tie:?}"), to)));
        let found = world.links_of(entity).into_iter().filter(|&(name, _)| name != "Parent");
        assert_eq!(list(found.map(|(name, to)| (name.to_owned(), to))), list(expected));
    }
    for (&(tie, target), holders) in &model.state.holders {
        let mut enabled = list(holders.iter().copied().filter(is_enabled));
        if tie.is_ordered() {
            assert_eq!(
                world.linked_in_order_named(&format!("{tie:?}"), target).unwrap(),
                enabled
            );
        }
        enabled.sort();
        assert_eq!(with_tie!(tie, L => list(world.linked::<L>(target))), enabled);
    }
    for tie in TIES {
        let holders = model.select(|body| body.links.contains_key(&tie));
        with_tie!(tie, L => {
            assert_eq!(list(world.read::<Entity>().with::<L>().include_disabled()), holders);
            for &holder in holders.iter().rev().take(3) {
                let above = model.ancestors(tie, holder);
                assert_eq!(list(world.ancestors::<L>(holder)), above);
                let top = above.last().copied().unwrap_or(holder);
                assert_eq!(list(world.descendants::<L>(top)), model.descend(tie, top).top_down);
            }
        });
    }
    assert_parents_first::<Chained>(world, model, Tie::Chained);
    assert_parents_first::<Seat>(world, model, Tie::Seat);
}

fn assert_parents_first<L: Link<To = Entity>>(world: &World, model: &Model, tie: Tie) {
    let mut visits = Vec::new();
    let all = world.read::<Entity>().parents_first::<L>();
    all.for_each(|entity, parent| visits.push((entity, parent)));
    assert_eq!(visits, model.parents_first(tie));
}
