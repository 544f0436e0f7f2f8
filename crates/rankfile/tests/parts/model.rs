//! A game of modes and conditions against a plain model, across restores, loads and a replay.

use rankfile::{EndsWith, Mode, Playback, Recorder, Verify, every, in_mode, on_event, run_once};

use super::*;

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Input {
    mode: Option<Game>,
    ping: Option<u32>,
}

impl Input {
    fn random(rng: &mut Rng) -> Self {
        let mode = [Game::Lobby, Game::Playing, Game::Over]
            .get(rng.below(9) as usize)
            .copied();
        let ping = (rng.below(2) == 0).then(|| rng.below(100) as u32);
        Self { mode, ping }
    }
}

fn obey(input: Res<Input>, mut mode: ResMut<Mode<Game>>, mut pings: EventWriter<Ping>) {
    if let Some(next) = input.mode {
        mode.set(next);
    }
    if let Some(ping) = input.ping {
        pings.send(Ping(ping));
    }
}

fn build() -> Result<(World, Schedule), Error> {
    let ((mut world, mut schedule), mut substep) = (start(), Schedule::new());
    schedule.add_mode(&mut world, Game::Lobby)?.add_phase("rules")?;
    schedule.on_enter(&mut world, Game::Playing, say("enter"))?;
    schedule.on_exit(&mut world, Game::Playing, say("exit"))?;
    schedule.on_enter(&mut world, Game::Over, say("first").named("first").run_if(run_once()))?;
    let spawn = |commands: &mut Commands| _ = commands.spawn(EndsWith(Game::Playing));
    substep.add(&mut world, spawn.named("spawn").run_if(every(3)))?;
    let substeps = substep.nested(|world, run| (0..2).for_each(|_| run(world)));
    let play = (hear.named("fresh").drop_missed_events(), substeps);
    schedule.add_in(&mut world, "rules", play.run_if(in_mode(Game::Playing)))?;
    let news = say("news").named("news").run_if(in_mode(Game::Over));
    schedule.add_in(&mut world, "rules", news.run_if(on_event::<Ping>()))?;
    schedule.add(&mut world, obey)?;
    Ok((world, schedule))
}

#[derive(Clone, Default)]
struct Plain {
    mode: Option<Game>,
    next: Option<Game>,
    has_been_over: bool,
    has_news: bool,
    substeps: u64,
    entities: usize,
    log: Vec<String>,
}

impl Plain {
    fn tick(&mut self, input: &Input) {
        if let Some(next) = std::mem::replace(&mut self.next, input.mode) {
            if self.mode == Some(Game::Playing) {
                self.log.push("exit".into());
                self.entities = 0;
            }
            self.mode = Some(next);
            if next == Game::Playing {
                self.log.push("enter".into());
            } else if next == Game::Over && !std::mem::replace(&mut self.has_been_over, true) {
                self.log.push("first".into());
            }
        }
        self.has_news |= input.ping.is_some();
        if self.mode == Some(Game::Playing) {
            self.log.extend(input.ping.map(|ping| ping.to_string()));
            for _ in 0..2 {
                self.entities += usize::from(self.substeps.is_multiple_of(3));
                self.substeps += 1;
            }
        } else if self.mode == Some(Game::Over) && std::mem::take(&mut self.has_news) {
            self.log.push("news".into());
        }
    }
}

#[test]
fn random_play_follows_the_model_through_restores_and_loads_and_replays() -> Outcome {
    for seed in 0..12 {
        let (mut rng, mut plain, (mut world, mut schedule)) = (Rng::new(seed), Plain::default(), build()?);
        let mut recorder = Recorder::new(&mut world)?;
        let mut history = vec![(world.snapshot(), world.checksum(), plain.clone())];
        for _ in 0..120 {
            match rng.below(10) {
                0 => {
                    history.truncate(history.len().saturating_sub(rng.below(6) as usize).max(1));
                    let (snapshot, _, past) = history.last().unwrap();
                    world.restore(snapshot)?;
                    plain = past.clone();
                }
                1 => {
                    let save = world.save()?;
                    (world, schedule) = build()?;
                    world.load(&save)?;
                }
                _ => {
                    let input = Input::random(&mut rng);
                    plain.tick(&input);
                    recorder.input(&mut world, input)?;
                    recorder.run(&mut world, &mut schedule)?;
                    history.push((world.snapshot(), world.checksum(), plain.clone()));
                }
            }
            assert_eq!(world.checksum(), history.last().unwrap().1, "seed {seed}");
            assert_eq!(
                (&world.resource::<Log>()?.0, world.len()),
                (&plain.log, plain.entities),
                "seed {seed}"
            );
            assert_eq!(
                *world.resource::<Mode<Game>>()?.get(),
                plain.mode.unwrap_or(Game::Lobby)
            );
        }
        let (mut again, mut schedule) = build()?;
        let mut playback = Playback::new(&mut again, recorder.replay())?;
        while playback.step(&mut again, &mut schedule)? {}
        assert_eq!(again.checksum(), world.checksum());
    }
    Ok(())
}

#[test]
fn it_passes_verify() -> Outcome {
    let verify = Verify::new(build).inputs(|world, rng| world.insert_resource(Input::random(rng)));
    verify.ticks(70).run().map(drop)
}
