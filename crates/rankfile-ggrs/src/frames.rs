//! Carries out ggrs's requests on a timeline, and compares states with the peers'. A frame is a tick counted from the
//! session's start.

use std::collections::BTreeMap;

use ggrs::{Frame, GgrsRequest, InputStatus};
use rankfile::{Checksum, Save, Schedule, Snapshot, World};
use rankfile_timeline::{SnapshotRing, Timeline};

use crate::wire::{Config, Origin, WireInput};
use crate::{Address, Error, Input, Inputs, Notice, Settings};

/// ggrs compares a peer's checksum with this many of ours, so a desync can name any of them.
const CHECKS_REMEMBERED: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Player,
    Spectator,
    SyncTest,
}

pub(crate) struct Frames {
    pub timeline: Timeline,
    role: Role,
    /// The world's tick at frame 0.
    start_tick: u64,
    origin: Origin,
    /// The states whose checksums were sent, kept until it is too late for a desync to name them.
    checked: SnapshotRing,
    check_every: Frame,
    /// The earliest frame for which `Notice::Desync` was given here.
    announced_desync: Option<Frame>,
    /// A still earlier frame that is out of sync, whose notice waits until the frame is confirmed.
    pending_desync: Option<Frame>,
    /// In a sync test, the checksum that each unconfirmed frame first had.
    first_checksums: BTreeMap<Frame, Checksum>,
}

impl Frames {
    pub fn new<I: Input>(world: &mut World, role: Role, players: usize, settings: &Settings) -> Result<Self, Error> {
        world.register_resource::<Inputs<I>>()?;
        world.insert_resource(Inputs::new(vec![I::default(); players]));
        let (depth, stride) = (settings.max_prediction, settings.check_every.max(1));
        let timeline = if settings.record {
            Timeline::recording(world, depth)?
        } else {
            Timeline::new(world, depth)
        };
        Ok(Self {
            timeline,
            role,
            start_tick: world.tick(),
            origin: Origin::of(world, settings.check_every),
            checked: SnapshotRing::new(CHECKS_REMEMBERED + depth / usize::from(stride) + 2, stride.into()),
            check_every: settings.check_every.into(),
            announced_desync: None,
            pending_desync: None,
            first_checksums: BTreeMap::new(),
        })
    }

    fn tick(&self, frame: Frame) -> u64 {
        self.start_tick + frame as u64
    }

    pub fn wire_input<I>(&self, input: I) -> WireInput<I> {
        WireInput {
            origin: self.origin,
            desync: self.announced_desync.unwrap_or(0),
            input,
        }
    }

    /// `confirmed` is the frame that will be confirmed once the requests are carried out.
    pub fn apply<I: Input, A: Address>(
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
                        self.timeline.keep(world);
                    }
                    cell.save(frame, None, checksum.map(u128::from));
                }
                GgrsRequest::LoadGameState { frame, .. } => self.timeline.rewind(world, self.tick(frame))?,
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
        let tick = self.tick(frame);
        let first = save_of(world, self.timeline.kept(tick).expect("a sync test keeps every frame"))?;
        let differences = first.dump()?.diff(&world.dump()?);
        Err(Error::NotDeterministic { tick, differences })
    }

    /// ggrs reports a desync only for a frame that was given a checksum, so each report has its snapshot in `checked`.
    fn checksum_for_peers(&mut self, frame: Frame, world: &mut World) -> Option<Checksum> {
        let is_due = self.check_every > 0 && frame > 0 && frame % self.check_every == 0;
        if !is_due {
            return None;
        }
        self.checked.store(world);
        Some(world.checksum())
    }

    fn run<I: Input>(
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
        self.timeline.input(world, Inputs::with_leavers(players))?;
        Ok(self.timeline.run(world, schedule)?)
    }

    /// Takes note of a frame that ggrs or a peer found out of sync. Frame 0 stands for none.
    pub fn note_desync(&mut self, frame: Frame) {
        let earliest_known = self.pending_desync.or(self.announced_desync);
        if frame > 0 && earliest_known.is_none_or(|known| frame < known) {
            self.pending_desync = Some(frame);
        }
    }

    /// Releases what was waiting for the frames before `confirmed`.
    pub fn confirm<A>(&mut self, confirmed: Frame, world: &World, notices: &mut Vec<Notice<A>>) -> Result<(), Error> {
        self.first_checksums.retain(|&frame, _| frame >= confirmed);
        let failures = self.timeline.confirm(self.tick(confirmed));
        notices.extend(failures.into_iter().map(Notice::Failed));
        // A peer may confirm a frame before we do, and until then our snapshot of it is a guess.
        if let Some(frame) = self.pending_desync.take_if(|frame| *frame < confirmed)
            && let Some(snapshot) = self.checked.get(self.tick(frame))
        {
            notices.push(Notice::Desync {
                tick: self.tick(frame),
                save: save_of(world, snapshot)?,
            });
            self.announced_desync = Some(frame);
        }
        Ok(())
    }
}

/// No restore, which would cost the live world its newer local components.
fn save_of(world: &World, snapshot: &Snapshot) -> Result<Save, rankfile::Error> {
    world.saver(snapshot.clone())()
}
