//! bevy_ggrs's side of `rollback-10k`: its own schedules for saving and loading, run with no session.

use bevy::ecs::component::Mutable;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_ggrs::{
    Checksum, ChecksumPlugin, ConfirmedFrameCount, EntityChecksumPlugin, LoadWorld, Rollback, RollbackApp,
    RollbackFrameCount, RollbackId, SaveWorld, SnapshotPlugin, checksum_hasher,
};
use harness::workload::frame::{FrameWorld, Tick, burn, heal, slow, warm};
use harness::workload::state::{RollbackWorld, rollback};
use harness::{Digest, Seed, Suite, rows::ROLLBACK_10K, step, with_frame_bundle};
use std::hash::Hasher;
use std::slice::from_ref;

pub fn enter(suite: &mut Suite) {
    suite
        .library("bevy_ggrs")
        .row(ROLLBACK_10K, |frames| rollback(frames, Game::new()));
}

macro_rules! components {
    ($($name:ident($value:ty) $label:literal $floats:expr;)*) => {
        $(
            #[derive(Component, Clone, Copy)]
            struct $name($value);
        )*

        fn enrol(app: &mut App) {
            $(
                app.rollback_component_with_copy::<$name>();
                app.checksum_component::<$name>(|value| hash($floats(&value.0)));
            )*
        }

        fn digest(world: &mut World) -> Digest {
            Digest::of(|digest| {
                $(for value in world.query::<&$name>().iter(world) {
                    digest.floats($label, $floats(&value.0));
                })*
            })
        }
    };
}

components! {
    Pos([f32; 3]) "pos" <[f32; 3]>::as_slice;
    Vel([f32; 3]) "vel" <[f32; 3]>::as_slice;
    Acc([f32; 3]) "acc" <[f32; 3]>::as_slice;
    Drag(f32) "drag" from_ref;
    Health(f32) "health" from_ref;
    Regen(f32) "regen" from_ref;
    Heat(f32) "heat" from_ref;
    Burning(f32) "burning" from_ref;
}

fn hash(floats: &[f32]) -> u64 {
    let mut hasher = checksum_hasher();
    floats.iter().for_each(|float| hasher.write_u32(float.to_bits()));
    hasher.finish()
}

fn pass<W: Component<Mutability = Mutable>, R: Component>(
    apply: impl Fn(&mut W, &R) + Send + Sync + 'static,
) -> impl Fn(Query<(&mut W, &R)>) + Send + Sync + 'static {
    move |mut query| {
        query
            .iter_mut()
            .for_each(|(mut written, read)| apply(&mut written, read))
    }
}

struct Game {
    app: App,
    passes: Schedule,
    /// An entity that a rollback brings back has a new `Entity`, and its old `RollbackId`.
    entities: HashMap<RollbackId, Entity>,
}

impl Game {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((SnapshotPlugin, ChecksumPlugin, EntityChecksumPlugin));
        enrol(&mut app);
        let systems = (
            pass(|Vel(vel), Acc(acc)| step(vel, acc)),
            pass(|Vel(vel), &Drag(drag)| slow(vel, drag)),
            pass(|Pos(pos), Vel(vel)| step(pos, vel)),
            pass(|Heat(heat), Pos(pos)| warm(heat, pos)),
            pass(|Health(health), &Regen(regen)| heal(health, regen)),
            pass(|Health(health), &Burning(burning)| burn(health, burning)),
        );
        let mut passes = Schedule::default();
        passes.add_systems(systems.chain());
        Self {
            app,
            passes,
            entities: HashMap::new(),
        }
    }

    fn entity(&mut self, id: RollbackId) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.entities[&id])
    }
}

impl FrameWorld for Game {
    type Handle = RollbackId;

    fn spawn(&mut self, seed: Seed) -> RollbackId {
        let world = self.app.world_mut();
        let entity = with_frame_bundle!(seed, |bundle| world.spawn((bundle, Rollback)).id());
        world.flush();
        let id = *world.get::<RollbackId>(entity).expect("`Rollback` adds an id");
        self.entities.insert(id, entity);
        id
    }

    fn change(&mut self, tick: &Tick, handles: &mut [RollbackId]) {
        for old in &tick.replace {
            self.entity(handles[old.index]).despawn();
        }
        for new in &tick.replace {
            handles[new.index] = self.spawn(new.seed);
        }
        for &(index, value) in &tick.gain {
            self.entity(handles[index]).insert(Burning(value));
        }
        for &index in &tick.lose {
            self.entity(handles[index]).remove::<Burning>();
        }
        self.app.world_mut().clear_trackers();
    }

    fn passes(&mut self) {
        self.passes.run(self.app.world_mut());
        self.app.world_mut().resource_mut::<RollbackFrameCount>().0 += 1;
    }

    fn digest(&mut self) -> Digest {
        digest(self.app.world_mut())
    }
}

impl RollbackWorld for Game {
    /// The snapshots themselves lie in the world's resources.
    type Snapshot = RollbackFrameCount;

    fn snapshot(&mut self) -> RollbackFrameCount {
        self.app.world_mut().run_schedule(SaveWorld);
        *self.app.world().resource()
    }

    fn restore(&mut self, &frame: &RollbackFrameCount) {
        let world = self.app.world_mut();
        world.insert_resource(frame);
        world.insert_resource(ConfirmedFrameCount(frame.0));
        world.run_schedule(LoadWorld);
        self.entities.clear();
        let mut ids = world.query::<(&RollbackId, Entity)>();
        self.entities.extend(ids.iter(world).map(|(&id, entity)| (id, entity)));
    }

    /// Saving has worked it out.
    fn checksum(&mut self) -> u128 {
        self.app.world().resource::<Checksum>().0
    }
}
