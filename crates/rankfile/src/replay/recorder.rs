//! Recording. The log always ends at the world's tick, so a rollback rewrites its end.

use super::file::RecordedTick;
use crate::registry::resource_for;
use crate::state::format::ensure;
use crate::value::Encoder;
use crate::{Checksum, Error, Replay, Resource, Schedule, State, World};

/// Records a run as a [`Replay`].
///
/// All that enters the simulation from outside must pass through [`input`](Self::input) or
/// [`World::set_content`]; any other change between ticks makes the replay diverge there.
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
        let result = schedule.run(world);
        if world.tick() != tick {
            let inputs = self
                .inputs
                .drain(..)
                .filter(|(given_at, _)| *given_at == tick)
                .map(|(_, section)| section)
                .collect();
            let recorded = RecordedTick {
                project: self.project_of(world),
                inputs,
                checksum: world.checksum(),
            };
            self.replay.ticks.truncate((tick - covered.start) as usize);
            self.replay.ticks.push(recorded);
        }
        result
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
