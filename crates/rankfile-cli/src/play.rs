//! `run`, `replay` and `verify`. What fails within a tick is reported, and the ticks go on unless the world is strict.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use rankfile::text::printable;
use rankfile::{Error, Playback, Recorder, Replay, Schedule, Verify, World};
use rankfile_rhai::Rhai;

use crate::args::{self, Run, TableOptions};
use crate::failure::Failure;
use crate::game::{self, Game};
use crate::interrupt::Interrupt;
use crate::outputs::{self, Named};
use crate::start::{RAISE_THE_LIMIT, Start};
use crate::tables::{Ending, Source, Tables};
use crate::tick_errors::{self, TickErrors};
use crate::watch::Watch;

/// It goes to standard error if a table takes standard output.
fn last_line(game: &Game<'_>, world: &mut World, tables: &TableOptions, out: &mut impl Write) -> Result<(), Failure> {
    let line = format!("tick {} checksum {}", world.tick(), world.checksum());
    if tables.take_standard_output() {
        game.terminal.say(line);
        return Ok(());
    }
    Ok(writeln!(out, "{line}")?)
}

fn check_outputs(tables: &TableOptions, others: &[Named<'_>]) -> Result<(), Failure> {
    let tables = [("--csv", tables.csv.as_ref()), ("--agents", tables.agents.as_ref())];
    outputs::check(&tables, others)
}

/// Takes the result of a tick, and passes on the error that ends the run, if any.
fn judge(world: &World, result: Result<(), Error>, errors: &mut TickErrors<'_>) -> Result<(), Failure> {
    match result {
        Err(error) if world.is_strict() => Err(tick_errors::first(error)),
        result => Ok(errors.note(result)?),
    }
}

/// A run between its start and its last tick.
struct Running<'a> {
    game: &'a Game<'a>,
    options: &'a Run,
    world: World,
    schedule: Schedule,
    watch: Option<Watch>,
    recorder: Option<Recorder>,
    tables: Tables,
    interrupt: Option<Interrupt>,
}

pub fn run(game: &Game<'_>, options: &Run, out: &mut impl Write) -> Result<ExitCode, Failure> {
    let dir = &*options.dir;
    let [save, record] = [("--save", options.save.as_ref()), ("--record", options.record.as_ref())];
    check_outputs(&options.tables, &[save, record])?;
    check_outputs(
        &options.tables,
        &[("--load", options.load.as_ref().filter(|load| load.is_file()))],
    )?;
    let watch = if options.watch { Some(Watch::start(dir)?) } else { None };
    let (mut world, schedule) = game.world(options.seed.unwrap_or(0))?;
    let project = game::read(dir)?;
    let content = game::load(&mut world, dir, &project)?;
    let start = Start::new(&content, &options.settings, options.load.as_deref())?;
    start.apply(&mut world, dir, options.seed, &game.entity_limit)?;
    game.warn(&world, dir, &project);
    let recorder = match options.record {
        Some(_) => Some(Recorder::new(&mut world)?),
        None => None,
    };
    let source = Source {
        dir,
        seed: options.seed.or(options.load.is_none().then_some(0)),
        from: options.load.as_deref(),
    };
    let tables = Tables::open(&game.terminal, &options.tables, &mut world, &source)?;
    // With nothing to write, Ctrl-C may as well end the program at once.
    let interrupt = has_files(options).then(Interrupt::catch).transpose()?;
    let mut running = Running {
        game,
        options,
        world,
        schedule,
        watch,
        recorder,
        tables,
        interrupt,
    };
    let ending = running.run_ticks().map_err(mind_a_closed_pipe(has_files(options)));
    let exit_code = match (&ending, &running.interrupt) {
        (Ok(Ending::Interrupted), Some(interrupt)) => interrupt.exit_code(),
        _ => None,
    };
    running.write_files(ending)?;
    last_line(game, &mut running.world, &options.tables, out)?;
    Ok(exit_code.unwrap_or(ExitCode::SUCCESS))
}

/// A reader of standard output may leave early, which is no failure unless it cuts a file short too.
fn mind_a_closed_pipe(has_files: bool) -> impl FnOnce(Failure) -> Failure {
    move |failure| match failure {
        Failure::Output(error) if has_files => Failure::Message(format!("cannot write the output: {error}")),
        failure => failure,
    }
}

fn has_files(options: &Run) -> bool {
    options.save.is_some() || options.record.is_some() || options.tables.take_a_file()
}

impl Running<'_> {
    fn run_ticks(&mut self) -> Result<Ending, Failure> {
        let Self {
            game, options, world, ..
        } = self;
        let mut errors = TickErrors::start(&game.terminal, options.ticks);
        if options.watch {
            game.terminal
                .say(format_args!("watching {}", printable(options.dir.display())));
        }
        let mut ending = Ending::Complete;
        for done in 0..options.ticks {
            let tick = world.tick();
            if self.interrupt.as_ref().and_then(Interrupt::exit_code).is_some() {
                game.terminal.say(format_args!("interrupted at tick {tick}"));
                ending = Ending::Interrupted;
                break;
            }
            if let Some(watch) = &mut self.watch {
                watch.wait_for_tick();
                if watch.try_reload(game, world, &options.dir) {
                    errors.show_repeats_again();
                }
            }
            let result = match &mut self.recorder {
                Some(recorder) => recorder.run(world, &mut self.schedule),
                None => self.schedule.run(world),
            };
            if game.entity_limit.was_reached() {
                errors.note(result)?;
                return Err(Failure::Message(format!(
                    "stopped in tick {tick}, and nothing is saved: {RAISE_THE_LIMIT}. `--ticks {done}` ends before that tick"
                )));
            }
            judge(world, result, &mut errors)?;
            self.tables.add_tick(world, errors.count())?;
            if world.should_stop().map_err(Failure::in_world(&options.dir, world))? {
                game.terminal
                    .say(format_args!("`stop_when` holds at tick {}", world.tick()));
                ending = Ending::Stopped;
                break;
            }
        }
        errors.finish();
        Ok(ending)
    }

    /// Each is written even if another cannot be. A run that has failed leaves a replay, and no save.
    fn write_files(&mut self, ending: Result<Ending, Failure>) -> Result<(), Failure> {
        let world = &mut self.world;
        let saved = match (&self.options.save, &ending) {
            (Some(path), Ok(_)) => world.save().and_then(|save| save.write(path)),
            _ => Ok(()),
        };
        // The limit has changed the last tick, so its result is not the project's.
        let end = world.tick() - u64::from(self.game.entity_limit.was_reached());
        let recorded = match (&self.recorder, &self.options.record) {
            (Some(recorder), Some(path)) => recorder.replay_until(end).write(path),
            _ => Ok(()),
        };
        let finished = self.tables.finish(world, ending);
        saved.and(recorded)?;
        finished
    }
}

pub fn replay(game: &Game<'_>, path: &Path, options: &TableOptions, out: &mut impl Write) -> Result<(), Failure> {
    let replay = Replay::read(path)?;
    check_outputs(options, &[("the replay", Some(&path.into()))])?;
    let ticks = replay.ticks();
    let (mut world, mut schedule) = game.world(0)?;
    let mut playback = Playback::new(&mut world, replay).map_err(Failure::in_file(path))?;
    let source = Source {
        dir: path,
        seed: None,
        from: Some(path),
    };
    let mut tables = Tables::open(&game.terminal, options, &mut world, &source)?;
    let play = || {
        let mut errors = TickErrors::start(&game.terminal, ticks.end - ticks.start);
        for _ in ticks {
            match playback.step(&mut world, &mut schedule).map(drop) {
                result @ (Ok(()) | Err(Error::Tick { .. })) => judge(&world, result, &mut errors)?,
                Err(error) => return Err(Failure::in_file(path)(error)),
            }
            tables.add_tick(&mut world, errors.count())?;
        }
        errors.finish();
        Ok(Ending::Complete)
    };
    let ending = play().map_err(mind_a_closed_pipe(options.take_a_file()));
    tables.finish(&mut world, ending)?;
    last_line(game, &mut world, options, out)
}

pub fn verify(game: &Game<'_>, options: &args::Verify, out: &mut impl Write) -> Result<(), Failure> {
    let args::Verify { dir, ticks, seed, .. } = options;
    let project = game::read(dir)?;
    let (mut world, _) = game.world(*seed)?;
    let content = game::load(&mut world, dir, &project)?;
    let start = Start::new(&content, &options.settings, None)?;
    game.warn(&world, dir, &project);
    let setup = || {
        // Several runs would each repeat the log.
        let rhai = Rhai::new().on_log(|_| {}).limit_entities(&game.entity_limit);
        let (mut world, schedule) = game.world_with(*seed, rhai)?;
        world.set_content(world.compile(&project)?)?;
        start.populate(&mut world, &game.entity_limit)?;
        Ok((world, schedule))
    };
    game.terminal.start(*ticks, "ticks");
    let verify = Verify::new(setup)
        .ticks(*ticks)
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
