//! What a session does with each of the relay's messages.

use std::time::Duration;

use rankfile::{State, World};

use super::download::{Download, Wait};
use super::pace::Pace;
use super::simulation::Backlog;
use super::upload::Upload;
use super::{Desynced, Phase, shortened};
use crate::wire::{self, Hello, Reply, Request, Start, Welcome};
use crate::{Error, Notice, Refusal, Session};

/// A flood must not keep a call from returning.
const MAX_MESSAGES_PER_CALL: usize = 8192;
/// A client that is further behind starts again from a save.
const MAX_BACKLOG: Duration = Duration::from_secs(180);
const MAX_BACKLOG_BYTES: usize = 64 << 20;

/// How long a save may hold up the donor's inputs.
const UPLOAD_DELAY: Duration = Duration::from_millis(15);

const OUT_OF_TURN: Error = Error::Garbled {
    what: "a message out of turn",
};

impl<I: State + Default, O: State> Session<I, O> {
    pub(super) fn talk(&mut self, world: &mut World, now: Duration) -> Result<(), Error> {
        for _ in 0..MAX_MESSAGES_PER_CALL {
            match self.link.receive(now) {
                Ok(Some(message)) => self.take(&message, world, now)?,
                Ok(None) => break,
                Err(cause) => self.rejoin(cause, now)?,
            }
        }
        if self.link.connect_if_due(now) {
            self.link.send(&Request::Hello(Box::new(self.hello())));
        }
        Ok(())
    }

    fn hello(&self) -> Hello {
        let match_id = self.state_of.filter(|_| self.is_state_usable);
        Hello {
            version: wire::VERSION,
            game: self.settings.game.clone(),
            secret: self.settings.secret.clone(),
            name: self.settings.name.clone(),
            is_spectator: self.settings.is_spectator,
            token: self.settings.token,
            former_seat: self.seat,
            tick: self.simulation.confirmed_tick(),
            match_id,
            may_open: match_id.is_some() || !self.gives_way,
        }
    }

    fn rejoin(&mut self, cause: String, now: Duration) -> Result<(), Error> {
        self.link.retry(&cause, now)?;
        if matches!(self.phase, Phase::Loading(_)) {
            self.wait.setback = Some(cause.clone());
        }
        if !matches!(self.phase, Phase::Connecting) {
            self.notices.push(Notice::Disconnected { cause });
        }
        self.phase = Phase::Connecting;
        self.gives_way = true;
        self.upload = None;
        self.simulation.backlog = Backlog::default();
        self.simulation.own_inputs.clear();
        Ok(())
    }

    fn take(&mut self, message: &[u8], world: &mut World, now: Duration) -> Result<(), Error> {
        let reply = wire::decode(message).ok_or(Error::Garbled {
            what: "a malformed message",
        })?;
        match (reply, &mut self.phase) {
            (Reply::Refused { reason, detail }, _) => self.take_refusal(reason, &detail, now)?,
            (Reply::Welcome(welcome), Phase::Connecting) => self.take_welcome(welcome, world, now)?,
            (Reply::Welcome(_), _) | (_, Phase::Connecting | Phase::Ended(_)) => return Err(OUT_OF_TURN),
            // They follow a save that was rejected.
            (Reply::Tick(_), Phase::Loading(None)) => {}
            (Reply::Tick(tick), _) => {
                let backlog = &mut self.simulation.backlog;
                backlog.push(tick, message.len())?;
                if backlog.len() > self.settings.game.ticks_in(MAX_BACKLOG) || backlog.bytes() > MAX_BACKLOG_BYTES {
                    self.is_state_usable = false;
                    self.rejoin("this machine has fallen too far behind".into(), now)?;
                }
            }
            (
                Reply::Pong {
                    sent_at,
                    clock,
                    next_order,
                },
                _,
            ) => {
                self.pace
                    .note_pong(Duration::from_micros(sent_at), clock as f64 / 1000.0, now);
                self.orders.note_run_before(next_order);
            }
            (Reply::Roster(roster), _) => {
                self.roster = roster;
                let seats = Some(self.settings.game.seats);
                self.roster
                    .retain(|member| wire::is_valid_name(&member.name) && member.seat < seats);
            }
            (Reply::Desync { tick }, _) => self.take_desync(tick, world)?,
            (Reply::SaveWanted { transfer, tick }, _) => self.begin_upload(transfer, tick, world),
            (Reply::SaveUnwanted { transfer }, _) => _ = self.upload.take_if(|upload| upload.transfer == transfer),
            (Reply::ChunkReceived { transfer }, _) => {
                if let Some(upload) = self.upload.as_mut().filter(|upload| upload.transfer == transfer) {
                    // The answer has waited for this frame, which says nothing of the line.
                    let frame = now.saturating_sub(self.advanced_at);
                    upload.window.note_received(now, frame + UPLOAD_DELAY);
                }
            }
            (
                Reply::SaveBegins {
                    transfer,
                    tick,
                    checksum,
                    total,
                },
                Phase::Loading(download),
            ) => {
                *download = Some(Download::begin(transfer, tick, checksum, total)?);
                self.simulation.backlog = Backlog::starting_at(tick);
            }
            (Reply::Chunk(bytes), Phase::Loading(slot @ Some(_))) => {
                let download = slot.as_mut().expect("the pattern says so");
                download.push(&bytes);
                let transfer = download.transfer;
                self.link.send(&Request::ChunkReceived { transfer });
                if let Some(whole) = slot.take_if(|download| download.is_whole()) {
                    self.load(whole, world)?;
                }
            }
            (Reply::SaveBegins { .. } | Reply::Chunk(_), _) => return Err(OUT_OF_TURN),
        }
        Ok(())
    }

    fn take_refusal(&mut self, reason: Refusal, detail: &str, now: Duration) -> Result<(), Error> {
        let detail = detail.replace(char::is_control, " ");
        match reason {
            Refusal::TooSlow | Refusal::Closed => self.rejoin(detail, now)?,
            Refusal::Ended => {
                self.rejoin(detail, now)?;
                self.gives_way = false;
            }
            Refusal::Empty if matches!(self.phase, Phase::Connecting) => {
                self.link.note_answer();
                self.link.give_way(now);
                self.gives_way = false;
            }
            // A token that the program gave is its own to answer for.
            Refusal::Token if self.room_match.is_some() && self.settings.token.is_some() => {
                self.lose_seat();
                self.link.note_answer();
                self.rejoin(detail, now)?;
            }
            _ => return Err(Error::Refused { reason, detail }),
        }
        Ok(())
    }

    fn lose_seat(&mut self) {
        self.settings.token = None;
        let orders = self.orders.lose_seat();
        self.notices.push(Notice::SeatLost { orders });
    }

    fn take_welcome(&mut self, welcome: Welcome, world: &mut World, now: Duration) -> Result<(), Error> {
        if welcome.seat.is_some_and(|(seat, _)| seat >= self.settings.game.seats) {
            return Err(Error::Garbled {
                what: "a seat that does not exist",
            });
        }
        self.link.note_answer();
        let former_match = self.room_match.replace(welcome.match_id);
        if former_match.is_some_and(|former| former != welcome.match_id) {
            self.wait = Wait::default();
            if self.settings.token.is_some() {
                self.lose_seat();
            }
        }
        self.seat = welcome.seat.map(|(seat, _)| seat);
        self.settings.token = welcome.seat.map(|(_, token)| token);
        self.orders.reconnect(welcome.next_order);
        self.pace = Pace::new(self.settings.game.tick_rate, now);
        self.notices.push(Notice::Connected);

        let tick = self.simulation.confirmed_tick();
        self.simulation.backlog = Backlog::starting_at(tick);
        self.phase = match welcome.start {
            Start::Load => {
                self.is_state_usable = false;
                Phase::Loading(None)
            }
            Start::Resume => Phase::InStep,
            Start::Open => {
                self.simulation.drop_guesses(world)?;
                self.simulation.checkpoints.restart(world);
                let checksum = world.checksum().into();
                self.link.send(&Request::Checksum { tick, checksum });
                (self.state_of, self.is_state_usable, self.desynced) = (self.room_match, true, None);
                Phase::InStep
            }
        };
        Ok(())
    }

    fn take_desync(&mut self, tick: u64, world: &mut World) -> Result<(), Error> {
        self.simulation.drop_guesses(world)?;
        let kept = self.simulation.checkpoints.state(tick).cloned();
        let state = kept.unwrap_or_else(|| world.snapshot());
        self.desynced = Some(Desynced { tick, state });
        self.is_state_usable = false;
        self.phase = Phase::Loading(None);
        Ok(())
    }

    fn begin_upload(&mut self, transfer: u64, tick: u64, world: &World) {
        let state = self.simulation.checkpoints.state(tick);
        self.upload = state.filter(|_| tick <= self.simulation.confirmed_tick()).map(|state| {
            let may_use_thread = self.settings.clock.is_none();
            Upload::begin(transfer, world.saver(state.clone()), may_use_thread)
        });
        if self.upload.is_none() {
            self.link.send(&Request::CannotSave { transfer, reason: None });
        }
    }

    fn load(&mut self, download: Download, world: &mut World) -> Result<(), Error> {
        let transfer = download.transfer;
        let theirs = match download.load(world)? {
            Ok(save) => save,
            Err(reason) => {
                let reason = shortened(reason);
                self.link.send(&Request::Rejected { transfer, reason });
                return Ok(());
            }
        };
        self.link.send(&Request::Loaded { transfer });
        let (loaded_tick, confirmed) = (theirs.tick(), self.simulation.confirmed_tick());
        if let Some(Desynced { tick, state }) = self.desynced.take() {
            let same_tick = self.simulation.checkpoints.state(loaded_tick);
            let ours = same_tick
                .filter(|_| loaded_tick > tick && loaded_tick <= confirmed)
                .cloned();
            match world.saver(ours.unwrap_or(state))() {
                Ok(ours) => self.notices.push(Notice::Desync { tick, ours, theirs }),
                Err(error) => self.notices.push(Notice::Failed(error)),
            }
        }
        let replay = self.replay().filter(|replay| !replay.ticks().is_empty());
        self.notices.push(Notice::Loaded {
            tick: loaded_tick,
            replay: replay.map(Box::new),
        });
        self.simulation.restart(world)?;
        // The program has heard the events of the ticks that it had confirmed.
        self.heard_until = if self.state_of == self.room_match {
            self.heard_until.max(confirmed)
        } else {
            0
        };
        self.simulation.timeline.mute_before(self.heard_until);
        (self.state_of, self.is_state_usable) = (self.room_match, true);
        self.wait = Wait::default();
        self.phase = Phase::InStep;
        Ok(())
    }
}
