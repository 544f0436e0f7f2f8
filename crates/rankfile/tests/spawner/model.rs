//! A world that reserves handles against one that makes the same spawns with `World::spawn`, across restores, loads
//! into a fresh program, and thread counts.

use std::time::Duration;

use super::*;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Previous(Option<Entity>);

#[derive(Component, Clone)]
#[component(local)]
struct Sprite;

#[derive(Descriptor)]
struct Unit(Tag, Previous);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(ordered))]
struct Follows(Entity);

#[derive(Descriptor)]
struct Tank {
    follows: Follows,
    #[child]
    turret: Unit,
}

/// How many spawns each of two systems and a script makes in a tick, and how many entities end.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Input {
    seed: u64,
    spawns: [u64; 3],
    despawns: u64,
}

const BLUE: Group = Group::new("blue").clustered();

trait Spawns {
    fn make(&mut self, group: Option<Group>, descriptor: impl Descriptor) -> Entity;
}

macro_rules! spawns {
    ($($type:ty: $plain:ident $grouped:ident;)*) => {$(
        impl Spawns for $type {
            fn make(&mut self, group: Option<Group>, descriptor: impl Descriptor) -> Entity {
                match group {
                    Some(group) => self.$grouped(group, descriptor),
                    None => self.$plain(descriptor),
                }
            }
        }
    )*};
}

spawns! {
    World: spawn spawn_in;
    Spawner<'_>: spawn spawn_in;
    ScriptContext<'_>: spawn_now spawn_now_in;
}

fn spawn_some(spawns: &mut impl Spawns, input: &Input, turn: usize, dynamic: DescriptorId) -> Vec<Entity> {
    let (mut rng, mut made) = (Rng::new(input.seed + turn as u64), Vec::new());
    for _ in 0..input.spawns[turn] {
        let group = [None, None, Some(BLUE), Some(Group::new("red"))][rng.below(4) as usize];
        let (tag, previous) = (Tag(rng.below(100) as u32), made.last().copied());
        made.push(match rng.below(7) {
            0 => spawns.make(group, ()),
            1 => spawns.make(group, (tag, rng.chance(0.5).then_some(Sprite))),
            2 => spawns.make(group, Unit(tag, Previous(previous))),
            3 => spawns.make(group, (tag, previous.map(Parent))),
            4 => spawns.make(group, dynamic),
            5 if !made.is_empty() => {
                let (follows, turret) = (Follows(made[0]), Unit(tag, Previous(previous)));
                spawns.make(group, Tank { follows, turret })
            }
            _ => spawns.make(group, (dynamic, tag, Previous(previous))),
        });
    }
    made
}

fn doomed(entities: impl IntoIterator<Item = Entity>, input: &Input) -> Vec<Entity> {
    // The first entity has the script.
    let (entities, mut rng) = (Vec::from_iter(entities.into_iter().skip(1)), Rng::new(input.seed));
    let count = if entities.is_empty() { 0 } else { input.despawns };
    Vec::from_iter((0..count).map(|_| entities[rng.below(entities.len() as u64) as usize]))
}

#[derive(Clone, Serialize, Deserialize, rankfile::ListedScript)]
struct Breeder;

/// Tells the script whether to spawn. The model makes those spawns itself.
#[derive(Resource)]
#[resource(local)]
struct Reserves;

impl Script for Breeder {
    fn update(&mut self, cx: &mut ScriptContext<'_>, _: f32) {
        if cx.world.resource::<Reserves>().is_ok() {
            let (input, dynamic) = (
                cx.world.resource::<Input>().unwrap().clone(),
                cx.world.descriptor("Dynamic").unwrap(),
            );
            let made = spawn_some(cx, &input, 2, dynamic);
            cx.world.resource_mut::<Kept>().unwrap().0.extend(made);
        }
    }
}

fn base() -> (World, Schedule, DescriptorId) {
    let (mut world, schedule) = program();
    let dynamic = world.define("Dynamic").with(Tag(7)).group(BLUE).build().unwrap();
    world.register::<Tag>().unwrap();
    let breeder = world.spawn(());
    world.attach(breeder, |_| Breeder).unwrap();
    (world, schedule, dynamic)
}

fn reserving(threads: usize) -> (World, Schedule) {
    let (mut world, mut schedule, dynamic) = base();
    world.set_threads(threads);
    world.insert_resource(Reserves);
    schedule.set_parallel_threshold(Duration::ZERO);
    let cull = |all: Query<Entity>, input: Res<Input>, commands: &mut Commands| {
        doomed(all, &input)
            .into_iter()
            .for_each(|entity| commands.despawn(entity));
        commands.spawn(Tag(0));
    };
    let first = move |mut spawner: Spawner, input: Res<Input>, mut kept: ResMut<Kept>| {
        kept.0 = spawn_some(&mut spawner, &input, 0, dynamic);
    };
    // Only its `Spawner` keeps it after the first.
    let second = move |mut spawner: Spawner, input: Res<Input>| _ = spawn_some(&mut spawner, &input, 1, dynamic);
    schedule.add(&mut world, cull).unwrap();
    schedule.add(&mut world, first).unwrap();
    schedule.add(&mut world, second).unwrap();
    schedule
        .add(&mut world, |tags: Query<&mut Tag>| tags.par_for_each(|tag| tag.0 += 1))
        .unwrap();
    schedule.add(&mut world, script_pass(1.0)).unwrap();
    (world, schedule)
}

fn model_tick(world: &mut World, input: &Input, dynamic: DescriptorId) {
    let doomed = doomed(world.read::<Entity>(), input);
    world.query::<&mut Tag>().for_each(|tag| tag.0 += 1);
    let mut made = spawn_some(world, input, 0, dynamic);
    spawn_some(world, input, 1, dynamic);
    let mut commands = Commands::new();
    doomed.into_iter().for_each(|entity| commands.despawn(entity));
    commands.spawn(Tag(0));
    world.apply(&mut commands);
    world.run_scripts(1.0);
    made.extend(spawn_some(world, input, 2, dynamic));
    world.insert_resource(Kept(made));
}

#[test]
fn reserved_handles_are_those_of_plain_spawns() {
    for seed in 0..12 {
        let mut rng = Rng::new(seed);
        let ((mut world, mut schedule), (mut model, _, dynamic)) = (reserving(1), base());
        let mut snapshots = vec![(world.snapshot(), model.snapshot())];
        for step in 0..50 {
            match rng.below(10) {
                0 => snapshots.push((world.snapshot(), model.snapshot())),
                1 => {
                    let (ours, theirs) = &snapshots[rng.below(snapshots.len() as u64) as usize];
                    world.restore(ours).unwrap();
                    model.restore(theirs).unwrap();
                }
                2 => {
                    let save = world.save().unwrap();
                    (world, schedule) = reserving(1 + rng.below(4) as usize);
                    world.load(&save).unwrap();
                }
                _ => {
                    let input = Input {
                        seed: rng.below(1 << 40),
                        spawns: [150, 10, 40].map(|most| rng.below(most)),
                        despawns: rng.below(3) * rng.below(400),
                    };
                    world.insert_resource(input.clone());
                    model.insert_resource(input.clone());
                    schedule.run(&mut world).unwrap();
                    model.run_tick(|model| model_tick(model, &input, dynamic));
                }
            }
            assert_eq!(kept(&world), kept(&model), "seed {seed}, step {step}");
            assert_eq!(world.checksum(), model.checksum(), "seed {seed}, step {step}");
            world.assert_invariants();
        }
    }
}
