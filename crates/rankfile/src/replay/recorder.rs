//! Recording. The log always ends at the world's tick, so a rollback rewrites its end.

use super::file::RecordedTick;
use crate::content::catch_up_on_reloads;
use crate::features::settings;
use crate::registry::resource_for;
use crate::state::format::ensure;
use crate::value::Encoder;
use crate::{Checksum, Error, Replay, Resource, Schedule, State, World};

/// Records a run as a [`Replay`].
///
/// All that enters the simulation from outside must pass through [`input`](Self::input), [`World::set_content`],
/// [`World::set_param`] or [`World::make_strict`]; any other change between ticks makes the replay diverge there.
///
/// ```
/// # use rankfile::{prelude::*, Playback, Recorder};
/// #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)]
/// struct Fire(bool);
///
/// fn setup() -> Result<(World, Schedule), rankfile::Error> {
///     let (mut world, mut schedule) = (World::new(), Schedule::new());
///     schedule.add(&mut world, |fire: Res<Fire>, commands: &mut Commands| {
///         if fire.0 {
///             commands.spawn(());
///         }
///     })?;
///     Ok((world, schedule))
/// }
///
/// let (mut world, mut schedule) = setup()?;
/// let mut recorder = Recorder::new(&mut world)?;
/// for pressed in [true, false, true] {
///     recorder.input(&mut world, Fire(pressed))?;
///     recorder.run(&mut world, &mut schedule)?;
/// }
///
/// let (mut again, mut schedule) = setup()?;
/// let mut playback = Playback::new(&mut again, recorder.replay())?;
/// while playback.step(&mut again, &mut schedule)? {}
/// assert_eq!(again.checksum(), world.checksum());
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Debug)]
pub struct Recorder {
    replay: Replay,
    /// The content hash of each of the replay's projects.
    hashes: Vec<Checksum>,
    /// The inputs given since the last run, each with its tick.
    inputs: Vec<(u64, Vec<u8>)>,
    /// The settings at the start, and after each tick that ended with others, by the tick that was then due.
    settings: Vec<(u64, Vec<Vec<u8>>)>,
}

/// The world's parameters and strictness, in the form of inputs.
fn settings_of(world: &World) -> Vec<Vec<u8>> {
    let section = |resource| {
        let slot = &world.store().resources()[resource];
        let (value, codec) = slot.value().zip(slot.info().codec.as_ref())?;
        let (mut encoder, mut section) = (Encoder::new(), Vec::new());
        encoder.text(slot.info().name.as_str());
        codec.encode(value, &mut encoder).expect("settings are plain data");
        encoder.finish(&mut section);
        Some(section)
    };
    settings::resources(world).into_iter().filter_map(section).collect()
}

impl Recorder {
    /// Starts a recording at the world's present state.
    ///
    /// # Errors
    /// Where [`World::save`] fails.
    pub fn new(world: &mut World) -> Result<Self, Error> {
        let replay = Replay {
            start: world.save()?,
            project: None,
            projects: Vec::new(),
            ticks: Vec::new(),
        };
        let mut recorder = Self {
            replay,
            hashes: Vec::new(),
            inputs: Vec::new(),
            settings: vec![(world.tick(), settings_of(world))],
        };
        recorder.replay.project = recorder.project_of(world);
        Ok(recorder)
    }

    fn project_of(&mut self, world: &World) -> Option<usize> {
        let content = world.content()?;
        Some(
            self.hashes
                .iter()
                .rposition(|&hash| hash == content.hash())
                .unwrap_or_else(|| {
                    self.hashes.push(content.hash());
                    self.replay.projects.push(content.project().clone());
                    self.hashes.len() - 1
                }),
        )
    }

    /// Stores a resource in the world, and records it as an input of the coming tick.
    ///
    /// # Errors
    /// If the resource is local, or cannot be serialised.
    pub fn input<T: Resource + State>(&mut self, world: &mut World, value: T) -> Result<(), Error> {
        let resource = resource_for::<T>(world.store_mut())?;
        let info = world.store().resources()[resource].info();
        let (mut encoder, mut section) = (Encoder::new(), Vec::new());
        encoder.text(info.name.as_str());
        ensure(info.is_state(), "it is local, and an input must be state")
            .and_then(|()| encoder.value(&value))
            .map_err(|cause| Error::Value {
                what: format!("cannot record `{}`", info.name),
                cause,
            })?;
        encoder.finish(&mut section);
        self.inputs.push((world.tick(), section));
        world.insert_resource(value);
        Ok(())
    }

    /// Runs and records one tick. If the world was restored to an earlier tick, what had been
    /// recorded from there on is replaced.
    ///
    /// # Errors
    /// If the world's tick lies outside the recording; and as for [`Schedule::run`], in which case
    /// the tick has run and is recorded.
    pub fn run(&mut self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        let (tick, covered) = (world.tick(), self.replay.ticks());
        if !(covered.start..=covered.end).contains(&tick) {
            return Err(Error::OutsideReplay { tick, ticks: covered });
        }
        if settings::params(world).is_some() {
            catch_up_on_reloads(world);
        }
        let settings_before = settings_of(world);
        let result = schedule.run(world);
        if world.tick() != tick {
            let mut inputs: Vec<_> = self
                .inputs
                .drain(..)
                .filter(|(given_at, _)| *given_at == tick)
                .map(|(_, section)| section)
                .collect();
            self.replay.ticks.truncate((tick - covered.start) as usize);
            let project = self.project_of(world);
            // A reload may change parameters, so a playback is told what they were after it.
            let was_reloaded = project
                != self
                    .replay
                    .ticks
                    .last()
                    .map_or(self.replay.project, |last| last.project);
            self.settings
                .truncate(self.settings.partition_point(|&(due, _)| due <= tick));
            if was_reloaded || !self.last_settings_are(&settings_before) {
                inputs.extend(settings_before);
            }
            let settings_after = settings_of(world);
            if !self.last_settings_are(&settings_after) {
                self.settings.push((world.tick(), settings_after));
            }
            let recorded = RecordedTick {
                project,
                inputs,
                checksum: world.checksum(),
            };
            self.replay.ticks.push(recorded);
        }
        result
    }

    fn last_settings_are(&self, settings: &[Vec<u8>]) -> bool {
        self.settings.last().is_some_and(|(_, last)| last == settings)
    }

    /// The recording so far.
    pub fn replay(&self) -> Replay {
        self.replay.clone()
    }

    /// The recording of the ticks before `tick`: in a networked match, those that are confirmed.
    pub fn replay_until(&self, tick: u64) -> Replay {
        let mut replay = self.replay();
        replay.ticks.truncate(
            tick.saturating_sub(replay.start.tick())
                .try_into()
                .unwrap_or(usize::MAX),
        );
        replay
    }
}
