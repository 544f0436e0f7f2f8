//! Playing a replay. Every tick is checked against its recorded checksum.

use std::sync::Arc;

use crate::content;
use crate::registry::{Record, listed};
use crate::state::format::{Parse, REPLAY};
use crate::state::unusable_name;
use crate::storage::{Boxed, ResourceInfo};
use crate::value::Decoder;
use crate::world::PARTS;
use crate::{Content, Error, LoadFailure, Replay, Schedule, Snapshot, ValueError, World};

/// How many snapshots are kept for seeking. When there are more, every other one goes.
const KEYFRAMES: usize = 32;

/// Plays a [`Replay`] in a world that was set up like the recorded one. See
/// [`Recorder`](crate::Recorder) for an example.
#[derive(Debug)]
pub struct Playback {
    replay: Replay,
    /// The project compiled last, with its index.
    content: Option<(usize, Content)>,
    /// At every `spacing`th tick played so far, from the first.
    keyframes: Vec<Snapshot>,
    spacing: u64,
}

impl Playback {
    /// Loads the replay's first state and its content into `world`.
    ///
    /// # Errors
    /// If the content does not compile here, and where [`World::load`] fails. The world is untouched.
    pub fn new(world: &mut World, replay: Replay) -> Result<Self, Error> {
        let mut playback = Self {
            replay,
            content: None,
            keyframes: Vec::new(),
            spacing: 64,
        };
        let content = playback.content(playback.replay.project, world)?;
        content::load_under(world, PARTS, &playback.replay.start, content)?;
        playback.keyframes.push(world.snapshot());
        Ok(playback)
    }

    /// The replay that is being played.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    fn content(&mut self, project: Option<usize>, world: &mut World) -> Result<Option<Content>, Error> {
        let Some(index) = project else { return Ok(None) };
        if self.content.as_ref().is_none_or(|(compiled, _)| *compiled != index) {
            self.content = Some((index, compile(world, &self.replay.projects[index])?));
        }
        Ok(self.content.as_ref().map(|(_, content)| content.clone()))
    }

    /// Plays one tick. Returns false, and does nothing, at the end.
    ///
    /// # Errors
    /// [`Error::Diverged`] if the result is not the recorded one. Otherwise as for
    /// [`Schedule::run`], in which case the tick has been played and the next can follow.
    pub fn step(&mut self, world: &mut World, schedule: &mut Schedule) -> Result<bool, Error> {
        let (tick, ticks) = (world.tick(), self.replay.ticks());
        if tick == ticks.end {
            return Ok(false);
        } else if !ticks.contains(&tick) {
            return Err(Error::OutsideReplay { tick, ticks });
        }
        let index = (tick - ticks.start) as usize;
        let inputs = self.replay.ticks[index]
            .inputs
            .iter()
            .map(|section| input(world, section));
        let inputs: Vec<_> = inputs
            .collect::<Parse<_>>()
            .map_err(|cause| REPLAY.refuse_as(cause.failure(), format_args!("an input of tick {tick}: {cause}")))?;
        let content = self.content(self.replay.ticks[index].project, world)?;
        if let Some(content) = content.filter(|content| world.content().map(Content::hash) != Some(content.hash())) {
            world.set_content(content)?;
        }
        let has_declared_input = inputs.iter().any(|(info, _)| Record::fills_resource(info));
        for (info, value) in inputs {
            let resources = world.store_mut().resources_mut();
            let resource = resources.register(&info)?;
            *resources[resource].value_mut() = Some(value);
        }
        if has_declared_input {
            content::follow_inputs(world);
        }

        let result = schedule.run(world);
        if world.checksum() != self.replay.ticks[index].checksum {
            return Err(Error::Diverged {
                tick,
                run: "the replay".into(),
                differences: Vec::new(),
            });
        }
        self.keep_keyframe(world);
        result.map(|()| true)
    }

    fn keep_keyframe(&mut self, world: &mut World) {
        if world.tick() - self.replay.start.tick() == self.keyframes.len() as u64 * self.spacing {
            self.keyframes.push(world.snapshot());
        }
        if self.keyframes.len() > KEYFRAMES {
            self.keyframes = std::mem::take(&mut self.keyframes).into_iter().step_by(2).collect();
            self.spacing *= 2;
        }
    }

    /// Goes to a tick, forward or back, from the nearest snapshot taken on the way so far.
    ///
    /// # Errors
    /// If the tick lies outside the replay, or the replay diverges. Failures of systems and
    /// scripts are part of what was recorded, and are passed over.
    pub fn seek(&mut self, world: &mut World, schedule: &mut Schedule, tick: u64) -> Result<(), Error> {
        let ticks = self.replay.ticks();
        let keyframe = self
            .keyframes
            .iter()
            .rfind(|keyframe| keyframe.tick() <= tick)
            .filter(|_| tick <= ticks.end);
        let keyframe = keyframe.ok_or(Error::OutsideReplay { tick, ticks })?;
        if !(keyframe.tick()..=tick).contains(&world.tick()) {
            world.restore(keyframe)?;
        }
        while world.tick() < tick {
            match self.step(world, schedule) {
                Ok(_) | Err(Error::Tick { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// A recorded input, with its resource.
fn input(world: &World, mut section: &[u8]) -> Parse<(Arc<ResourceInfo>, Boxed)> {
    let mut decoder = Decoder::section(&mut section)?;
    let name = decoder.text()?;
    let info = listed::resource_named(world.store(), name).map_err(unusable_name)?;
    let found = info.as_ref().and_then(|info| Some((info, info.codec.as_ref()?)));
    let (info, codec) = found.ok_or_else(|| {
        ValueError::new(format_args!(
            "this world has no resource `{}`: register it",
            name.escape_debug()
        ))
        .because(LoadFailure::UnknownName)
    })?;
    Ok((info.clone(), codec.decode(&mut decoder)?))
}

#[cfg(feature = "files")]
fn compile(world: &mut World, project: &crate::Project) -> Result<Content, Error> {
    content::compile_recorded(world, project)
}

#[cfg(not(feature = "files"))]
fn compile(_: &mut World, _: &crate::Project) -> Result<Content, Error> {
    Err(REPLAY.refuse_as(
        LoadFailure::Unsupported,
        "it embeds a project, which needs rankfile's `files` feature",
    ))
}
