//! `run`, `replay` and `verify`. What fails within a tick is reported, and the ticks go on.

use std::io::Write;
use std::path::{self, Path};
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use rankfile::text::printable;
use rankfile::{Playback, Recorder, Replay, Save, Verify, Watcher, World};
use rankfile_rhai::Rhai;

use crate::TICKS_PER_SECOND;
use crate::args::Run;
use crate::failure::Failure;
use crate::game::{self, Game};
use crate::interrupt::Interrupt;
use crate::tick_errors::TickErrors;

const RAISE_THE_LIMIT: &str = "make the scripts add less, or raise the limit with `--max-entities`";

fn last_line(world: &mut World, out: &mut impl Write) -> Result<(), Failure> {
    Ok(writeln!(out, "tick {} checksum {}", world.tick(), world.checksum())?)
}

/// Refuses before the run what would lose its result after it.
fn check_outputs(options: &Run) -> Result<(), Failure> {
    let outputs: Vec<_> = options.save.iter().chain(&options.record).collect();
    let absolute = |path: &Path| path::absolute(path).ok();
    for path in &outputs {
        let problem = if path.is_dir() {
            "it is a folder"
        } else if !absolute(path).is_some_and(|path| path.parent().is_some_and(Path::is_dir)) {
            "its folder does not exist"
        } else if outputs.len() == 2 && absolute(outputs[0]) == absolute(outputs[1]) {
            "`--save` and `--record` need a file each"
        } else {
            continue;
        };
        return Err(Failure::Message(format!(
            "cannot write {}: {problem}",
            printable(path.display())
        )));
    }
    Ok(())
}

/// `--watch`: paces the ticks, and reloads between them.
struct Watch {
    watcher: Watcher,
    next_tick: Instant,
}

impl Watch {
    fn start(dir: &Path) -> Result<Self, Failure> {
        Ok(Self {
            watcher: Watcher::new(dir)?,
            next_tick: Instant::now(),
        })
    }

    fn wait_for_tick(&mut self) {
        thread::sleep(self.next_tick.saturating_duration_since(Instant::now()));
        self.next_tick = (self.next_tick + Duration::from_secs(1) / TICKS_PER_SECOND.into()).max(Instant::now());
    }

    /// Returns whether it reloaded.
    fn try_reload(&mut self, game: &Game<'_>, world: &mut World, dir: &Path) -> bool {
        let Some(read) = self.watcher.poll() else { return false };
        let loaded = game::accept(dir, read).and_then(|project| {
            game::load(world, dir, &project)?;
            game.warn(world, dir, &project);
            Ok(())
        });
        match &loaded {
            Ok(()) => game.terminal.say(format_args!("reloaded at tick {}", world.tick())),
            Err(failure) => {
                game.terminal.say(failure.render());
                game.terminal.say("not reloaded: the old content keeps running");
            }
        }
        loaded.is_ok()
    }
}

pub fn run(game: &Game<'_>, options: &Run, out: &mut impl Write) -> Result<ExitCode, Failure> {
    let dir = &*options.dir;
    check_outputs(options)?;
    let mut watch = if options.watch { Some(Watch::start(dir)?) } else { None };
    let (mut world, mut schedule) = game.world(options.seed)?;
    let project = game::read(dir)?;
    game::load(&mut world, dir, &project)?;
    match &options.load {
        Some(path) => Save::read(path)
            .and_then(|save| world.load(&save))
            .map_err(Failure::in_file(path))?,
        None => world.populate()?,
    }
    game.warn(&world, dir, &project);
    game.limit_entities(&world, options.max_entities);
    let mut recorder = if options.record.is_some() {
        Some(Recorder::new(&mut world)?)
    } else {
        None
    };
    // With nothing to write, Ctrl-C may as well end the program at once.
    let has_output = options.save.is_some() || options.record.is_some();
    let interrupt = if has_output { Some(Interrupt::catch()?) } else { None };
    let mut exit_code = ExitCode::SUCCESS;
    let mut errors = TickErrors::start(&game.terminal, options.ticks);
    if options.watch {
        game.terminal.say(format_args!("watching {}", printable(dir.display())));
    }
    for done in 0..options.ticks {
        let tick = world.tick();
        if let Some(code) = interrupt.as_ref().and_then(Interrupt::exit_code) {
            game.terminal.say(format_args!("interrupted at tick {tick}"));
            exit_code = code;
            break;
        }
        if let Some(watch) = &mut watch {
            watch.wait_for_tick();
            if watch.try_reload(game, &mut world, dir) {
                errors.show_repeats_again();
            }
        }
        errors.note(match &mut recorder {
            Some(recorder) => recorder.run(&mut world, &mut schedule),
            None => schedule.run(&mut world),
        })?;
        if game.entity_limit.was_reached() {
            // The limit has changed this tick, so its result is not the project's, and is not saved.
            if let (Some(recorder), Some(path)) = (&recorder, &options.record) {
                recorder.replay_until(tick).write(path)?;
            }
            return Err(Failure::Message(format!(
                "stopped in tick {tick}, and nothing is saved: {RAISE_THE_LIMIT}. `--ticks {done}` ends before that tick"
            )));
        }
    }
    errors.finish();
    // Each is written even if the other cannot be.
    let saved = match &options.save {
        Some(path) => world.save().and_then(|save| save.write(path)),
        None => Ok(()),
    };
    let recorded = match (&recorder, &options.record) {
        (Some(recorder), Some(path)) => recorder.replay().write(path),
        _ => Ok(()),
    };
    saved.and(recorded)?;
    last_line(&mut world, out)?;
    Ok(exit_code)
}

pub fn replay(game: &Game<'_>, path: &Path, out: &mut impl Write) -> Result<(), Failure> {
    let replay = Replay::read(path)?;
    let ticks = replay.ticks();
    let (mut world, mut schedule) = game.world(0)?;
    let mut playback = Playback::new(&mut world, replay).map_err(Failure::in_file(path))?;
    let mut errors = TickErrors::start(&game.terminal, ticks.end - ticks.start);
    for _ in ticks {
        errors
            .note(playback.step(&mut world, &mut schedule).map(drop))
            .map_err(Failure::in_file(path))?;
    }
    errors.finish();
    last_line(&mut world, out)
}

pub fn verify(
    game: &Game<'_>,
    dir: &Path,
    ticks: u64,
    seed: u64,
    max_entities: Option<usize>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let project = game::read(dir)?;
    let (mut world, _) = game.world(seed)?;
    game::load(&mut world, dir, &project)?;
    game.warn(&world, dir, &project);
    let setup = || {
        // Several runs would each repeat the log.
        let (mut world, schedule) = game.world_with(seed, Rhai::new().on_log(|_| {}))?;
        world.set_content(world.compile(&project)?)?;
        world.populate()?;
        game.limit_entities(&world, max_entities);
        Ok((world, schedule))
    };
    game.terminal.start(ticks);
    let verify = Verify::new(setup)
        .ticks(ticks)
        .inputs(|world, _| game.terminal.reach(world.tick()));
    let result = verify.run();
    if let Err(error) = &result
        && game.entity_limit.was_reached()
    {
        let message = error.to_string();
        let first = message.lines().next().unwrap_or_default();
        return Err(Failure::Message(format!("{first}\n{RAISE_THE_LIMIT}")));
    }
    let checksum = result.map_err(Failure::in_project(dir, &project))?;
    game.terminal.finish();
    writeln!(
        out,
        "ok: a second run, other thread counts, rollbacks and saves all agree"
    )?;
    Ok(writeln!(out, "tick {ticks} checksum {checksum}")?)
}
