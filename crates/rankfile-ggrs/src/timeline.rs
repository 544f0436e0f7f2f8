//! Carries out ggrs's requests on a world. A frame is a tick counted from the session's start, and
//! the state of frame `n` is the one before its inputs apply.

use std::collections::{BTreeMap, VecDeque};

use ggrs::{Frame, GgrsRequest, InputStatus};
use rankfile::{Checksum, Recorder, Replay, Save, Schedule, Snapshot, World};

use crate::confirmed::{Feed, Tentative};
use crate::ring::Ring;
use crate::wire::{Config, Origin, WireInput, identical};
use crate::{Address, Error, Input, Inputs, Notice, Settings, Stats};

/// ggrs compares a peer's checksum with this many of ours, so a desync can name any of them.
const CHECKS_REMEMBERED: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Player,
    Spectator,
    SyncTest,
}

pub(crate) struct Timeline<I> {
    role: Role,
    /// The world's tick at frame 0.
    start_tick: u64,
    origin: Origin,
    content: Option<Checksum>,
    /// The next frame to run.
    pub frame: Frame,
    /// The frames before this one ran with everyone's real inputs.
    pub confirmed: Frame,
    /// The states that a rollback may ask for.
    recent: Ring,
    /// The states whose checksums were sent, kept until it is too late for a desync to name them.
    checked: Ring,
    check_every: Frame,
    /// The earliest frame for which `Notice::Desync` was given here.
    announced_desync: Option<Frame>,
    /// A still earlier frame that is out of sync, whose notice waits until the frame is confirmed.
    pending_desync: Option<Frame>,
    /// In a sync test, the checksum that each unconfirmed frame first had.
    first_checksums: BTreeMap<Frame, Checksum>,
    /// What each unconfirmed frame last ran with, from `confirmed` up.
    used_inputs: VecDeque<Inputs<I>>,
    failures: Tentative<rankfile::Error>,
    pub feeds: Vec<Box<dyn Feed>>,
    recorder: Option<Recorder>,
    pub stats: Stats,
}

impl<I: Input> Timeline<I> {
    pub fn new(world: &mut World, role: Role, players: usize, settings: &Settings) -> Result<Self, Error> {
        world.register_resource::<Inputs<I>>()?;
        world.insert_resource(Inputs::new(vec![I::default(); players]));
        let stride = usize::from(settings.check_every).max(1);
        Ok(Self {
            role,
            start_tick: world.tick(),
            origin: Origin::of(world, settings.check_every),
            content: content_of(world),
            frame: 0,
            confirmed: 0,
            recent: Ring::new(settings.max_prediction + 1, 1),
            checked: Ring::new(CHECKS_REMEMBERED + settings.max_prediction / stride + 2, stride),
            check_every: settings.check_every.into(),
            announced_desync: None,
            pending_desync: None,
            first_checksums: BTreeMap::new(),
            used_inputs: VecDeque::new(),
            failures: Tentative::new(),
            feeds: Vec::new(),
            recorder: settings.record.then(|| Recorder::new(world)).transpose()?,
            stats: Stats::default(),
        })
    }

    pub fn tick(&self, frame: Frame) -> u64 {
        self.start_tick + frame as u64
    }

    pub fn wire_input(&self, input: I) -> WireInput<I> {
        WireInput {
            origin: self.origin,
            desync: self.announced_desync.unwrap_or(0),
            input,
        }
    }

    pub fn replay(&self) -> Option<Replay> {
        self.recorder
            .as_ref()
            .map(|recorder| recorder.replay_until(self.tick(self.confirmed)))
    }

    /// Fails if the world was run, restored or reloaded from outside. Other changes would take a checksum to see.
    pub fn check_untouched(&self, world: &World) -> Result<(), Error> {
        let (found, expected) = (world.tick(), self.tick(self.frame));
        if found != expected {
            return Err(Error::usage(format!(
                "the world is at tick {found}, and the session left it at {expected}: let only the session run or restore it"
            )));
        }
        if content_of(world) != self.content {
            return Err(Error::usage(
                "the content was reloaded during a match: reload only between matches",
            ));
        }
        Ok(())
    }

    /// `confirmed` is the frame that will be confirmed once the requests are carried out.
    pub fn apply<A: Address>(
        &mut self,
        requests: Vec<GgrsRequest<Config<I, A>>>,
        confirmed: Frame,
        world: &mut World,
        schedule: &mut Schedule,
    ) -> Result<(), Error> {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let checksum = match self.role {
                        Role::SyncTest => {
                            self.compare_with_first_run(frame, world)?;
                            None
                        }
                        Role::Player | Role::Spectator => self.checksum_for_peers(frame, world),
                    };
                    if frame >= confirmed {
                        self.recent.store(frame, world);
                    }
                    cell.save(frame, None, checksum.map(u128::from));
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    self.stats.rollbacks += 1;
                    self.rewind(frame, world)?;
                }
                GgrsRequest::AdvanceFrame { inputs } => self.run(&inputs, world, schedule)?,
            }
        }
        Ok(())
    }

    fn compare_with_first_run(&mut self, frame: Frame, world: &mut World) -> Result<(), Error> {
        let checksum = world.checksum();
        if *self.first_checksums.entry(frame).or_insert(checksum) == checksum {
            return Ok(());
        }
        let first = save_of(self.recent.get(frame).expect("a sync test stores every frame"))?;
        let differences = first.dump()?.diff(&world.dump()?);
        Err(Error::NotDeterministic {
            tick: self.tick(frame),
            differences,
        })
    }

    /// ggrs reports a desync only for a frame that was given a checksum, so each report has its snapshot in `checked`.
    fn checksum_for_peers(&mut self, frame: Frame, world: &mut World) -> Option<Checksum> {
        let is_due = self.check_every > 0 && frame > 0 && frame % self.check_every == 0;
        if !is_due {
            return None;
        }
        self.checked.store(frame, world);
        Some(world.checksum())
    }

    pub fn rewind(&mut self, frame: Frame, world: &mut World) -> Result<(), Error> {
        world.restore(self.recent.get(frame).expect("every unconfirmed frame is in the ring"))?;
        self.frame = frame;
        let tick = self.tick(frame);
        self.failures.rewind(tick);
        for feed in &mut self.feeds {
            feed.rewind(tick);
        }
        Ok(())
    }

    fn run(
        &mut self,
        wires: &[(WireInput<I>, InputStatus)],
        world: &mut World,
        schedule: &mut Schedule,
    ) -> Result<(), Error> {
        let mut players = Vec::new();
        for (player, (wire, status)) in wires.iter().enumerate() {
            self.origin.compare(&wire.origin, player, self.role)?;
            self.note_desync(wire.desync);
            let is_present = *status != InputStatus::Disconnected;
            players.push(is_present.then_some(wire.input));
        }
        let inputs = Inputs { players };
        match self.used_inputs.get_mut((self.frame - self.confirmed) as usize) {
            Some(before) => {
                self.stats.rerun_ticks += 1;
                if !identical(before, &inputs) {
                    self.stats.mispredictions += 1;
                }
                before.players.clone_from(&inputs.players);
            }
            None => self.used_inputs.push_back(inputs.clone()),
        }
        let tick = self.tick(self.frame);
        let result = if let Some(recorder) = &mut self.recorder {
            recorder.input(world, inputs)?;
            recorder.run(world, schedule)
        } else {
            world.insert_resource(inputs);
            schedule.run(world)
        };
        if world.tick() != tick + 1 {
            result?;
            return Err(Error::usage(
                "the schedule did not run one tick: pass the simulation, not a presentation",
            ));
        }
        if let Err(error) = result {
            self.failures.push(tick, error);
        }
        self.frame += 1;
        Ok(())
    }

    /// Takes note of a frame that ggrs or a peer found out of sync. Frame 0 stands for none.
    pub fn note_desync(&mut self, frame: Frame) {
        let earliest_known = self.pending_desync.or(self.announced_desync);
        if frame > 0 && earliest_known.is_none_or(|known| frame < known) {
            self.pending_desync = Some(frame);
        }
    }

    /// Releases what was waiting for the frames before `confirmed`.
    pub fn confirm<A>(&mut self, confirmed: Frame, notices: &mut Vec<Notice<A>>) -> Result<(), Error> {
        self.used_inputs.drain(..(confirmed - self.confirmed) as usize);
        self.confirmed = confirmed;
        self.first_checksums.retain(|&frame, _| frame >= confirmed);
        let tick = self.tick(confirmed);
        self.feeds.retain_mut(|feed| feed.confirm(tick));
        for (_, error) in self.failures.confirm(tick) {
            notices.push(Notice::Failed(error));
        }
        // A peer may confirm a frame before we do, and until then our snapshot of it is a guess.
        if let Some(frame) = self.pending_desync.take_if(|frame| *frame < confirmed)
            && let Some(snapshot) = self.checked.get(frame)
        {
            notices.push(Notice::Desync {
                tick: self.tick(frame),
                save: save_of(snapshot)?,
            });
            self.announced_desync = Some(frame);
        }
        Ok(())
    }
}

fn content_of(world: &World) -> Option<Checksum> {
    world.content().map(|content| content.hash())
}

/// Goes through a world of its own, because a restore would cost the live one its newer local components.
fn save_of(snapshot: &Snapshot) -> Result<Save, rankfile::Error> {
    let mut world = World::new();
    world.restore(snapshot)?;
    world.save()
}
