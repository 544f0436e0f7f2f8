//! Resources that are named but not written, and scratch resources.

use rankfile::Verify;
use rankfile::prelude::*;

use crate::{Counted, work};

#[test]
fn a_resource_and_a_memory_are_copied_and_hashed_only_after_a_write() -> Result<(), Error> {
    fn rarely(mut shared: ResMut<Counted>, mut own: Memory<Counted>, entities: Query<Entity>) {
        if entities.into_iter().count() > shared.0 as usize + own.0 as usize {
            (shared.0, own.0) = (5, 6);
        }
    }
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.insert_resource(Counted(0));
    schedule.add(&mut world, rarely.named("rarely"))?;
    schedule.run(&mut world)?;
    let (before, checksum, mut reused) = (world.snapshot(), world.checksum(), world.snapshot());
    let mut tick = |world: &mut World| {
        schedule.run(world).unwrap();
        work(|| (world.snapshot_into(&mut reused), world.checksum()))
    };
    assert_eq!(tick(&mut world), (0, 0));
    world.spawn(());
    assert_eq!(tick(&mut world), (2, 2));
    assert_eq!(tick(&mut world), (0, 0));
    world.restore(&before)?;
    assert_eq!((world.resource::<Counted>()?.0, world.checksum()), (0, checksum));
    Ok(())
}

/// Neither `Clone` nor `Serialize`.
#[derive(Resource, Default)]
#[resource(scratch)]
struct Seen(Vec<u32>);

#[test]
fn scratch_data_leaves_no_trace_and_a_restore_leaves_it_alone() -> Result<(), Error> {
    let (mut world, mut bare) = (World::new(), World::new());
    world.insert_resource(Seen(vec![1]));
    assert_eq!(world.checksum(), bare.checksum());
    assert_eq!(world.save()?.as_bytes(), bare.save()?.as_bytes());
    let snapshot = world.snapshot();
    world.resource_mut::<Seen>()?.0.push(2);
    world.restore(&snapshot)?;
    world.load(&bare.save()?)?;
    assert_eq!(world.resource::<Seen>()?.0, [1, 2]);
    bare.restore(&snapshot)?;
    assert!(bare.resource::<Seen>().is_err());
    Ok(())
}

fn verify(prepare: fn(&mut Vec<u32>)) -> Result<rankfile::Checksum, Error> {
    let setup = || {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.insert_resource(Seen::default());
        world.insert_resource(Counted(0));
        schedule.add(&mut world, move |mut seen: ResMut<Seen>| {
            prepare(&mut seen.0);
            seen.0.push(1);
        })?;
        schedule.add(&mut world, |seen: Res<Seen>, mut total: ResMut<Counted>| {
            total.0 += seen.0.len() as u32;
        })?;
        Ok((world, schedule))
    };
    Verify::new(setup).ticks(10).run()
}

#[test]
fn verify_accepts_scratch_data_unless_it_is_carried_over() {
    verify(Vec::clear).unwrap();
    let message = verify(|_| {}).unwrap_err().to_string();
    assert!(
        message.contains("a scratch resource that is read before") && message.contains("Counted"),
        "{message}"
    );
}

#[test]
fn verify_finds_a_setting_that_is_kept_in_scratch_data() {
    // Every copy has it from its setup, so only a reset shows it.
    let setup = || {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.insert_resource(Seen(vec![1]));
        world.insert_resource(Counted(0));
        schedule.add(&mut world, |seen: Res<Seen>, mut total: ResMut<Counted>| {
            total.0 += seen.0.len() as u32
        })?;
        Ok((world, schedule))
    };
    let message = Verify::new(setup).run().unwrap_err().to_string();
    assert!(message.contains("scratch resources were reset"), "{message}");
}
