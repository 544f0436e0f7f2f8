//! A Bevy entity for each entity of the simulation that matches a filter. They are brought into agreement once in a
//! frame, after all of its fixed steps.

use std::fmt;
use std::marker::PhantomData;

use bevy_app::{App, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use rankfile::{Filter, ViewId, Views};

use crate::Simulation;

/// On a Bevy entity: the entity of the simulation that it shows. That changes if a [`ViewId`] moves to another handle.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mirror(pub rankfile::Entity);

/// Keeps a Bevy entity for each enabled entity of the [`Simulation`] that matches the rankfile filter `F`.
///
/// It has a [`Mirror`] and a bundle `B`, and is there by `Update`. It lasts as a view of [`Views`] does: through every
/// rollback after which its entity is still there. Then it is despawned, with its children.
pub struct MirrorPlugin<F, B> {
    make: fn(&rankfile::World, rankfile::Entity) -> B,
    filter: PhantomData<fn(F)>,
}

impl<F: Filter, B: Bundle> MirrorPlugin<F, B> {
    /// `make` gives the components that a mirror starts with.
    pub fn new(make: fn(&rankfile::World, rankfile::Entity) -> B) -> Self {
        Self {
            make,
            filter: PhantomData,
        }
    }
}

impl<F: Filter, B: Bundle> Plugin for MirrorPlugin<F, B> {
    fn build(&self, app: &mut App) {
        assert!(
            !app.world().contains_resource::<Mirrors<F>>(),
            "two `MirrorPlugin`s have the filter `{}`: make one bundle of their two",
            std::any::type_name::<F>()
        );
        let make = self.make;
        let system = move |simulation: Option<ResMut<Simulation>>,
                           mut mirrors: ResMut<Mirrors<F>>,
                           mut handles: Query<&mut Mirror>,
                           mut commands: Commands| {
            if let Some(mut simulation) = simulation {
                // No state changes, so `Simulation` counts as changed only in a frame with a step.
                let world = &mut simulation.bypass_change_detection().world;
                mirrors.update(world, make, &mut commands);
                mirrors.follow_ids(world, &mut handles);
            } else if !mirrors.0.is_empty() {
                mirrors.update(&mut rankfile::World::new(), make, &mut commands);
            }
        };
        app.insert_resource(Mirrors::<F>(Views::new())).add_systems(
            RunFixedMainLoop,
            system.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
    }
}

impl<F, B> fmt::Debug for MirrorPlugin<F, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MirrorPlugin").finish_non_exhaustive()
    }
}

/// The resource that finds the mirrors which the [`MirrorPlugin`] with the filter `F` keeps.
#[derive(Resource)]
pub struct Mirrors<F: Filter>(Views<Entity, F>);

impl<F: Filter> Mirrors<F> {
    /// The Bevy entity that shows an entity of the simulation.
    pub fn get(&self, entity: rankfile::Entity) -> Option<Entity> {
        self.0.get(entity).copied()
    }

    fn update<B: Bundle>(
        &mut self,
        world: &mut rankfile::World,
        make: fn(&rankfile::World, rankfile::Entity) -> B,
        commands: &mut Commands,
    ) {
        let spawn = |world: &_, entity| commands.spawn((Mirror(entity), make(world, entity))).id();
        let gone: Vec<_> = self.0.update(world, spawn).collect();
        for (_, mirror) in gone {
            // The program may have despawned it, or its parent.
            if let Ok(mut mirror) = commands.get_entity(mirror) {
                mirror.try_despawn();
            }
        }
    }

    /// Only a view with an id can have moved to another handle.
    fn follow_ids(&self, world: &rankfile::World, handles: &mut Query<&mut Mirror>) {
        for entity in world.read::<rankfile::Entity>().with::<(ViewId, F)>() {
            if let Some(mut mirror) = self.get(entity).and_then(|mirror| handles.get_mut(mirror).ok()) {
                mirror.set_if_neq(Mirror(entity));
            }
        }
    }
}

impl<F: Filter> fmt::Debug for Mirrors<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
