//! The mine's systems and observers. The ledger's trail takes in the order in which things happen.

use rankfile::math;
use rankfile::prelude::*;

use super::parts::*;

pub fn install(world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
    world.on_remove::<&Parent>(|child, _, cx| cx.commands.send(News::Left(child)));
    world.on_remove::<(&Position, &Crew)>(|miner, (position, crew), cx| {
        cx.commands.send(News::Left(miner));
        cx.commands.spawn((position.clone(), Ore(crew.0)));
        // Each loss takes the crew's dazed with it, and they take their lamps.
        for mate in cx.world.find(crew).with::<Dazed>() {
            if mate != miner {
                cx.commands.despawn_as::<Body>(mate);
            }
        }
    });
    world.on_add::<(&Health, With<Dazed>)>(|miner, _, cx| cx.commands.move_to(miner, NIGHT));
    world.on_move::<&Crew>(|who, _, _, to, cx| {
        let to = to.name().to_owned();
        cx.commands.send(News::Moved { who, to });
    });

    // The readers run seldom, so that a save finds events unread and changes unseen.
    let every = |ticks: u64| move |world: &World| world.tick() % ticks == 1;
    schedule
        .add(world, dig)?
        .add(world, bury.named("bury").run_if(every(3)))?
        .add(world, audit.named("audit").run_if(every(7)))?
        .add(world, gather)?
        .next_stage()
        .add(world, hire.named("hire"))?
        .add(world, script_pass(0.25))?
        .add(world, gossip.named("gossip").run_if(every(4)))?
        .add(world, rotate)?;
    Ok(())
}

fn dig(miners: Query<(Entity, &mut Position, Mut<Health>)>, shift: Res<Shift>, mut rng: ResMut<Rng>) {
    let (draw, effort) = (rng.fork(), shift.effort);
    miners.par_for_each(|(miner, position, mut health)| {
        let mut rng = draw.for_entity(miner);
        let angle = math::atan2(position.y, position.x) + rng.range(-2.0..2.0);
        position.x += math::cos(angle);
        position.y += math::sin(angle);
        if rng.chance(0.3) {
            health.0 = health.0.saturating_sub(effort * 2);
        }
    });
}

fn bury(hurt: Query<(Entity, &Health), Changed<Health>>, commands: &mut Commands) {
    hurt.par_for_each_with(commands, |(miner, health), commands| match health.0 {
        0 => commands.despawn(miner),
        1..5 => commands.insert(miner, Dazed),
        _ => commands.remove::<Dazed>(miner),
    });
}

fn audit(news: EventReader<News>, hurt: Query<Entity, Changed<Health>>, mut ledger: ResMut<Ledger>) {
    for item in news {
        ledger.note(match item {
            News::Left(who) => who.to_bits(),
            News::Moved { who, to } => who.to_bits() + to.len() as u64,
            News::Hauled { tons } => *tons as u64,
        });
    }
    for miner in hurt {
        ledger.note(miner.to_bits());
    }
}

fn gather(ore: Query<(Entity, &Ore)>, mut rng: ResMut<Rng>, mut ledger: ResMut<Ledger>, commands: &mut Commands) {
    for (nugget, Ore(crew)) in ore {
        if rng.below(8) == 0 {
            *ledger.losses.entry(*crew).or_default() += 1;
            commands.despawn(nugget);
        }
    }
}

fn hire(mut hired: Memory<u32>, commands: &mut Commands) {
    for group in [DAY, Group::named(&format!("gang {}", *hired % 3))] {
        *hired += 1;
        let miner = commands.spawn_in(group, Miner::new(*hired)).id();
        if hired.is_multiple_of(5) {
            let lamp = commands.spawn(Lamp).id();
            let glow = commands.spawn(Glow(1_u8)).id();
            commands.set_parent(glow, lamp);
            commands.set_parent(lamp, miner);
            commands.attach(miner, |_| Fuse::default());
        }
    }
}

/// A second reader, which stands at another place in the log.
fn gossip(news: EventReader<News>, mut heard: Memory<Vec<u32>>) {
    heard.push(news.iter().count() as u32);
}

/// One crew rests, another comes back, and a third gets a new member.
fn rotate(world: &mut World) -> Result<(), Error> {
    let turn = world.tick() as u32;
    let crew = |offset: u32| Crew((turn + offset) % 11);
    let resting: Vec<_> = world.find(&crew(2)).in_group(DAY).into_iter().collect();
    let rested: Vec<_> = world.find(&crew(0)).include_disabled().into_iter().collect();
    for &miner in &resting {
        world.set_enabled(miner, false)?;
    }
    for &miner in &rested {
        world.set_enabled(miner, true)?;
    }
    if let Some(&miner) = rested.last() {
        world.insert(miner, crew(5))?;
    }
    if turn % 20 == 10 {
        world.move_group(Group::named("gang 0"), DAY);
        world.despawn_group(Group::named("gang 1"));
    }
    Ok(())
}
