//! Carries out ggrs's requests on a world. A frame is a tick counted from the session's start, and
//! the state of frame `n` is the one before its inputs apply.

use std::collections::{BTreeMap, VecDeque};

use ggrs::{Frame, GgrsRequest, InputStatus};
use rankfile::{Checksum, Recorder, Replay, Save, Schedule, Snapshot, World};

use crate::confirmed::{Feed, Tentative};
use crate::ring::Ring;
use crate::wire::{Config, Origin, Wire, identical};
use crate::{Address, Error, Input, Inputs, Notice, Settings, Stats};

/// ggrs compares a peer's checksum with this many of ours, so a desync can name any of them.
const CHECKS_REMEMBERED: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Player,
    Spectator,
    Tester,
}

pub(crate) struct Timeline<I> {
    role: Role,
    start: u64,
    origin: Origin,
    content: Option<Checksum>,
    pub frame: Frame,
    /// The frames before this one ran with everyone's real inputs.
    pub confirmed: Frame,
    /// The states that a rollback may ask for.
    recent: Ring,
    /// The states whose checksums were sent, kept until it is too late for a desync to name them.
    checked: Ring,
    check_every: Frame,
    /// The earliest desync that was announced here, and an earlier one that has yet to be.
    desync: Option<Frame>,
    suspect: Option<Frame>,
    /// In a sync test, the checksum that each unconfirmed frame first had.
    first_sums: BTreeMap<Frame, Checksum>,
    /// What each unconfirmed frame last ran with, from `confirmed` up.
    used: VecDeque<Inputs<I>>,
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
            start: world.tick(),
            origin: Origin::of(world, settings.check_every),
            content: content_of(world),
            frame: 0,
            confirmed: 0,
            recent: Ring::new(settings.max_prediction + 1, 1),
            checked: Ring::new(CHECKS_REMEMBERED + settings.max_prediction / stride + 2, stride),
            check_every: settings.check_every.into(),
            desync: None,
            suspect: None,
            first_sums: BTreeMap::new(),
            used: VecDeque::new(),
            failures: Tentative(VecDeque::new()),
            feeds: Vec::new(),
            recorder: settings.record.then(|| Recorder::new(world)).transpose()?,
            stats: Stats::default(),
        })
    }

    pub fn tick(&self, frame: Frame) -> u64 {
        self.start + frame as u64
    }

    pub fn wire(&self, input: I) -> Wire<I> {
        Wire {
            origin: self.origin,
            desync: self.desync.unwrap_or(0),
            input,
        }
    }

    pub fn replay(&self) -> Option<Replay> {
        self.recorder
            .as_ref()
            .map(|recorder| recorder.replay_until(self.tick(self.confirmed)))
    }

    /// Catches the two changes from outside that cost nothing to see.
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
                    let checksum = self.checksum(frame, world)?;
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

    /// ggrs reports only frames that were given a checksum, so each report has its snapshot in `checked`.
    fn checksum(&mut self, frame: Frame, world: &mut World) -> Result<Option<Checksum>, Error> {
        if self.role == Role::Tester {
            let checksum = world.checksum();
            if *self.first_sums.entry(frame).or_insert(checksum) != checksum {
                let first = save_of(self.recent.get(frame).expect("a sync test stores every frame"))?;
                let differences = first.dump()?.diff(&world.dump()?);
                return Err(Error::NotDeterministic {
                    tick: self.tick(frame),
                    differences,
                });
            }
        } else if frame > 0 && frame.checked_rem(self.check_every) == Some(0) {
            self.checked.store(frame, world);
            return Ok(Some(world.checksum()));
        }
        Ok(None)
    }

    pub fn rewind(&mut self, frame: Frame, world: &mut World) -> Result<(), Error> {
        world.restore(self.recent.get(frame).expect("every unconfirmed frame is in the ring"))?;
        self.frame = frame;
        let tick = self.tick(frame);
        self.failures.rewind(tick);
        self.feeds.iter_mut().for_each(|feed| feed.rewind(tick));
        Ok(())
    }

    fn run(
        &mut self,
        wires: &[(Wire<I>, InputStatus)],
        world: &mut World,
        schedule: &mut Schedule,
    ) -> Result<(), Error> {
        for (player, (wire, _)) in wires.iter().enumerate() {
            self.origin.compare(&wire.origin, player, self.role == Role::Player)?;
            self.suspect(wire.desync);
        }
        let players = wires
            .iter()
            .map(|(wire, status)| (*status != InputStatus::Disconnected).then_some(wire.input));
        let inputs = Inputs {
            players: players.collect(),
        };
        match self.used.get_mut((self.frame - self.confirmed) as usize) {
            Some(before) => {
                self.stats.rerun_ticks += 1;
                self.stats.mispredictions += u64::from(!identical(before, &inputs));
                before.players.clone_from(&inputs.players);
            }
            None => self.used.push_back(inputs.clone()),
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
        self.failures.0.extend(result.err().map(|error| (tick, error)));
        self.frame += 1;
        Ok(())
    }

    /// Takes note of a frame that ggrs or a peer found out of sync.
    pub fn suspect(&mut self, frame: Frame) {
        if frame > 0
            && [self.desync, self.suspect]
                .into_iter()
                .flatten()
                .all(|known| frame < known)
        {
            self.suspect = Some(frame);
        }
    }

    /// Releases what was waiting for the frames before `confirmed`.
    pub fn confirm<A>(&mut self, confirmed: Frame, notices: &mut Vec<Notice<A>>) -> Result<(), Error> {
        self.used.drain(..(confirmed - self.confirmed) as usize);
        self.confirmed = confirmed;
        self.first_sums.retain(|&frame, _| frame >= confirmed);
        let tick = self.tick(confirmed);
        self.feeds.retain_mut(|feed| feed.confirm(tick));
        notices.extend(self.failures.confirm(tick).map(|(_, error)| Notice::Failed(error)));
        // A peer may confirm a frame before we do, and until then our snapshot of it is a guess.
        if let Some(frame) = self.suspect.take_if(|frame| *frame < confirmed)
            && let Some(snapshot) = self.checked.get(frame)
        {
            notices.push(Notice::Desync {
                tick: self.tick(frame),
                save: save_of(snapshot)?,
            });
            self.desync = Some(frame);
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
