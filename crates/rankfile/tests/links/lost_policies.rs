//! Policies apply even if the queue that they waited in is lost. `Parent`'s alone do not.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::*;

struct Scene {
    target: Entity,
    aiming: Entity,
    child: Entity,
    /// The last of a chain of entities that end with the target, and its child.
    last: [Entity; 2],
}

impl Scene {
    fn new(world: &mut World) -> Self {
        let target = world.spawn(Count(0));
        let last = (0..50).fold(target, |owner, _| world.spawn(OwnedBy(owner)));
        Self {
            target,
            aiming: world.spawn((Targets(target), Allies(Links::from_iter([target, last])))),
            child: world.spawn(Parent(target)),
            last: [last, world.spawn(Parent(last))],
        }
    }

    fn assert_settled(&self, world: &World) {
        assert!(!world.contains(self.target) && self.last.iter().all(|&it| !world.contains(it)));
        assert!(world.contains(self.aiming) && world.contains(self.child));
        assert_eq!(world.links_of(self.aiming), []);
        world.assert_invariants();
    }
}

#[test]
fn policies_outlast_a_stopped_cascade_and_cannot_restart_it() -> Result<(), Error> {
    let mut world = World::new();
    let scene = Scene::new(&mut world);
    let target = scene.target;
    let trigger = world.spawn(Follows {
        distance: 0,
        leader: target,
    });
    world.set_cascade_limit(0);
    world.on_remove::<With<Follows>>(move |_, _, cx| cx.commands.despawn(target));
    world.on_remove::<With<Count>>(|_, _, cx| _ = cx.commands.spawn(()));
    world.on_remove::<With<Targets>>(|_, _, cx| {
        cx.commands.run(|world| {
            let target = world.spawn(());
            world.spawn(Targets(target));
            world.despawn(target)
        });
    });
    let despawns = log_despawns(&mut world);
    world.despawn(trigger)?;
    assert!(matches!(world.take_errors()[..], [Error::Cascade { .. }]));
    scene.assert_settled(&world);
    assert_eq!((despawns().len(), world.len()), (53, 2));
    Ok(())
}

#[test]
fn policies_that_a_panic_discards_apply_at_the_next_tick_or_apply() {
    let resumptions: [fn(&mut World); 2] = [|world| world.run_tick(|_| ()), |world| apply(world, |_| ())];
    for resume in resumptions {
        let mut world = World::new();
        let scene = Scene::new(&mut world);
        world.on_remove::<With<Count>>(|_, _, cx| cx.commands.run(|_| panic!("lost")));
        assert!(catch_unwind(AssertUnwindSafe(|| world.despawn(scene.target))).is_err());
        let snapshot = world.snapshot();
        resume(&mut world);
        scene.assert_settled(&world);

        let settled = world.checksum();
        world.restore(&snapshot).unwrap();
        scene.assert_settled(&world);
        world.restore(&snapshot).unwrap();
        resume(&mut world);
        assert_eq!(world.checksum(), settled);
    }
}

#[test]
fn a_snapshot_taken_while_policies_wait_is_restored_with_them_applied() -> Result<(), Error> {
    let mut world = World::new();
    let scene = Scene::new(&mut world);
    let (target, taken) = (scene.target, Arc::new(Mutex::new(Snapshot::default())));
    let written = taken.clone();
    apply(&mut world, |commands| {
        commands.despawn(target);
        commands.run(move |world| {
            world.snapshot_into(&mut written.lock().unwrap());
            Ok(())
        });
    });
    for world in [&mut world, &mut World::new()] {
        world.restore(&taken.lock().unwrap().clone())?;
        scene.assert_settled(world);
    }
    Ok(())
}
