//! `run`, `replay` and `verify`. What fails within a tick is reported, and the ticks go on.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{self, Path};
use std::thread;
use std::time::{Duration, Instant};

use rankfile::text::printable;
use rankfile::{Error, Playback, Recorder, Replay, Save, Verify, Watcher, World};
use rankfile_rhai::Rhai;

use crate::TICKS_PER_SECOND;
use crate::args::Run;
use crate::failure::Failure;
use crate::game::{self, Game};
use crate::terminal::{Terminal, counted};

/// How many different errors are printed between reloads.
const SHOWN_ERRORS: usize = 100;

/// Reports the errors of ticks. A broken script fails for each entity in each tick, and is shown once.
struct Faults<'a> {
    terminal: &'a Terminal,
    shown: BTreeSet<String>,
    count: u64,
}

impl<'a> Faults<'a> {
    fn start(terminal: &'a Terminal, ticks: u64) -> Self {
        terminal.start(ticks);
        Self {
            terminal,
            shown: BTreeSet::new(),
            count: 0,
        }
    }

    /// Takes the result of a tick, and passes on an error after which no tick can follow.
    fn note(&mut self, result: Result<(), Error>) -> Result<(), Error> {
        self.terminal.advance();
        let Err(Error::Tick { tick, errors, .. }) = result else {
            return result;
        };
        for error in errors {
            let cause = match &error {
                Error::Overflow { count, .. } => {
                    self.count += count;
                    continue;
                }
                Error::Script { message, .. } => message.clone(),
                error => error.to_string(),
            };
            self.count += 1;
            if self.shown.len() < SHOWN_ERRORS && self.shown.insert(cause) {
                self.terminal
                    .say(Failure::Message(format!("tick {tick}: {}", printable(error))).render());
            }
        }
        Ok(())
    }

    fn finish(self) {
        self.terminal.finish();
        if self.count > 0 {
            self.terminal.say(format_args!(
                "{} during the run; repeats are not shown",
                counted(self.count, "error")
            ));
        }
    }
}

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

pub fn run(game: &Game<'_>, options: &Run, out: &mut impl Write) -> Result<(), Failure> {
    let dir = &*options.dir;
    check_outputs(options)?;
    let mut watcher = options.watch.then(|| Watcher::new(dir)).transpose()?;
    let (mut world, mut schedule) = game.world(options.seed)?;
    game::load(&mut world, dir, &game::read(dir)?)?;
    match &options.load {
        Some(path) => Save::read(path)
            .and_then(|save| world.load(&save))
            .map_err(Failure::in_file(path))?,
        None => world.populate()?,
    }
    let mut recorder = options.record.as_ref().map(|_| Recorder::new(&mut world)).transpose()?;
    let (mut faults, mut due) = (Faults::start(&game.terminal, options.ticks), Instant::now());
    if options.watch {
        game.terminal.say(format_args!("watching {}", printable(dir.display())));
    }
    for _ in 0..options.ticks {
        if let Some(watcher) = &mut watcher {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            due = (due + Duration::from_secs(1) / TICKS_PER_SECOND.into()).max(Instant::now());
            let tick = world.tick();
            match watcher
                .poll()
                .map(|read| game::load(&mut world, dir, &game::accept(dir, read)?))
            {
                Some(Ok(())) => {
                    faults.shown.clear();
                    game.terminal.say(format_args!("reloaded at tick {tick}"));
                }
                Some(Err(failure)) => {
                    game.terminal.say(format_args!(
                        "{}\nnot reloaded: the old content keeps running",
                        failure.render()
                    ));
                }
                None => {}
            }
        }
        faults.note(match &mut recorder {
            Some(recorder) => recorder.run(&mut world, &mut schedule),
            None => schedule.run(&mut world),
        })?;
    }
    faults.finish();
    // Each is written even if the other cannot be.
    let saved = options.save.as_ref().map_or(Ok(()), |path| world.save()?.write(path));
    let recorded = recorder
        .zip(options.record.as_ref())
        .map_or(Ok(()), |(recorder, path)| recorder.replay().write(path));
    saved.and(recorded)?;
    last_line(&mut world, out)
}

pub fn replay(game: &Game<'_>, path: &Path, out: &mut impl Write) -> Result<(), Failure> {
    let replay = Replay::read(path)?;
    let (ticks, (mut world, mut schedule)) = (replay.ticks(), game.world(0)?);
    let mut playback = Playback::new(&mut world, replay).map_err(Failure::in_file(path))?;
    let mut faults = Faults::start(&game.terminal, ticks.end - ticks.start);
    for _ in ticks {
        faults
            .note(playback.step(&mut world, &mut schedule).map(drop))
            .map_err(Failure::in_file(path))?;
    }
    faults.finish();
    last_line(&mut world, out)
}

pub fn verify(game: &Game<'_>, dir: &Path, ticks: u64, seed: u64, out: &mut impl Write) -> Result<(), Failure> {
    let project = game::read(dir)?;
    let setup = || {
        // Several runs would each repeat the log.
        let (mut world, schedule) = game.world_with(seed, Rhai::new().on_log(|_| {}))?;
        world.set_content(world.compile(&project)?)?;
        world.populate()?;
        Ok((world, schedule))
    };
    game.terminal.start(ticks);
    let verify = Verify::new(setup)
        .ticks(ticks)
        .inputs(|world, _| game.terminal.reach(world.tick()));
    let checksum = verify.run().map_err(Failure::in_project(dir, &project))?;
    game.terminal.finish();
    writeln!(
        out,
        "ok: a second run, other thread counts, rollbacks and saves all agree"
    )?;
    Ok(writeln!(out, "tick {ticks} checksum {checksum}")?)
}
