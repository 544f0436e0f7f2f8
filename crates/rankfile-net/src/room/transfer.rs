//! Getting a save from one client to others. A room holds one save at a time, and passes each chunk on as it comes, so
//! a donor uploads once however many need it and however slowly they read.

use std::time::Duration;

use bytes::Bytes;

use super::client::{Checked, Client, Download, Need, Stage};
use super::outbox::{ConnectionId, Fault, Outbox};
use super::play::Match;
use crate::Refusal;
use crate::wire::{CHUNK_BYTES, MAX_TEXT_BYTES, Reply};

/// A whole save that nobody reads is kept this long, for the next newcomer.
const KEPT_FOR: Duration = Duration::from_secs(3);
/// Donors are asked no more often, however newcomers behave.
const BETWEEN_REQUESTS: Duration = Duration::from_millis(500);
/// A client that has been silent for this long is asked last.
const QUIET: Duration = Duration::from_millis(500);
/// How long chunks may queue on their way to a newcomer, which does not play yet.
const DOWNLOAD_DELAY: Duration = Duration::from_millis(250);
/// How long a client may go without the room's state.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(super) struct Transfers {
    current: Option<Transfer>,
    next_id: u64,
    next_request_at: Duration,
    /// A donor no longer had this tick, so none is asked for it or an earlier one.
    gone_tick: Option<u64>,
}

struct Transfer {
    id: u64,
    donor: ConnectionId,
    tick: u64,
    checksum: u128,
    /// Known from the first chunk on.
    total: Option<u64>,
    chunks: Vec<Bytes>,
    /// When it was asked for, or last grew.
    grew_at: Duration,
}

impl Transfer {
    fn is_whole(&self) -> bool {
        self.total
            .is_some_and(|total| (self.chunks.len() * CHUNK_BYTES) as u64 >= total)
    }

    /// A client that differs wants a save that shows the difference, unless it would wait too long for one.
    fn suits(&self, need: &Need, now: Duration, timeout: Duration) -> bool {
        let is_recent = need.desync.is_none_or(|tick| tick <= self.tick) || now > need.since + timeout;
        is_recent && !need.bad_donors.contains(&self.donor)
    }
}

impl Match {
    /// Returns whether the chunk was one that the room waits for.
    pub fn take_chunk(
        &mut self,
        from: ConnectionId,
        (transfer, total, bytes): (u64, u64, Bytes),
        now: Duration,
        out: &mut Outbox,
    ) -> Result<bool, Fault> {
        let limit = self.limits.save_bytes;
        let Some(current) = self.upload_of(from, transfer)? else {
            return Ok(false);
        };
        if total > limit as u64 {
            self.rule_out_donor(format!("it has {total} bytes, and the relay's limit is {limit}"), out);
            return Ok(false);
        }
        let left = total.saturating_sub((current.chunks.len() * CHUNK_BYTES) as u64);
        let is_next = left > 0 && bytes.len() as u64 == left.min(CHUNK_BYTES as u64);
        if !is_next || *current.total.get_or_insert(total) != total {
            return Err(Fault::out_of_turn("a part of a save"));
        }
        current.chunks.push(crate::wire::encode(&Reply::Chunk(bytes)));
        current.grew_at = now;
        out.send(from, &Reply::ChunkReceived { transfer });
        self.serve_needy(now, out);
        Ok(true)
    }

    pub fn take_cannot_save(
        &mut self,
        from: ConnectionId,
        transfer: u64,
        reason: Option<String>,
        out: &mut Outbox,
    ) -> Result<(), Fault> {
        let Some(tick) = self.upload_of(from, transfer)?.map(|current| current.tick) else {
            return Ok(());
        };
        match reason {
            Some(reason) => self.rule_out_donor(quoted(&reason), out),
            None => {
                self.transfers.gone_tick = self.transfers.gone_tick.max(Some(tick));
                self.give_up_transfer(out);
            }
        }
        Ok(())
    }

    /// The transfer that a donor speaks of, or `None` if it has been called off meanwhile.
    fn upload_of(&mut self, from: ConnectionId, transfer: u64) -> Result<Option<&mut Transfer>, Fault> {
        let is_past = transfer < self.transfers.next_id;
        match self.transfers.current.as_mut().filter(|current| current.id == transfer) {
            Some(current) if current.donor == from && !current.is_whole() => Ok(Some(current)),
            None if is_past => Ok(None),
            _ => Err(Fault::out_of_turn("a save")),
        }
    }

    /// The download that a newcomer speaks of, or `None` if it has been called off meanwhile.
    fn download_of(&mut self, id: ConnectionId, transfer: u64) -> Result<Option<&mut Download>, Fault> {
        let client = self.client(id);
        if client.last_transfer < Some(transfer) {
            return Err(Fault::out_of_turn("an answer to a save"));
        }
        let is_last = client.last_transfer == Some(transfer);
        Ok(client
            .need_mut()
            .and_then(|need| need.download.as_mut())
            .filter(|_| is_last))
    }

    /// Returns whether the room waited for this answer.
    pub fn take_chunk_received(
        &mut self,
        id: ConnectionId,
        transfer: u64,
        now: Duration,
        out: &mut Outbox,
    ) -> Result<bool, Fault> {
        let Some(download) = self.download_of(id, transfer)? else {
            return Ok(false);
        };
        if !download.window.note_received(now, DOWNLOAD_DELAY) {
            return Err(Fault::out_of_turn("an answer to a save"));
        }
        self.serve_needy(now, out);
        Ok(true)
    }

    pub fn take_loaded(&mut self, id: ConnectionId, transfer: u64) -> Result<(), Fault> {
        let chunks_read = match self.download_of(id, transfer)? {
            Some(download) if download.window.is_empty() => Some(download.chunks_sent),
            _ => None,
        };
        let is_read = |current: &&Transfer| current.is_whole() && chunks_read == Some(current.chunks.len());
        let Some(tick) = self
            .transfers
            .current
            .as_ref()
            .filter(is_read)
            .map(|current| current.tick)
        else {
            return Err(Fault::out_of_turn("the end of a save"));
        };
        let client = self.client(id);
        client.has_been_in_step = true;
        client.stage = Stage::InStep(Checked {
            reported_before: tick + 1,
            agreed: Some(tick),
        });
        self.is_roster_stale = true;
        Ok(())
    }

    /// The word of one newcomer counts against the donor for that newcomer alone.
    pub fn take_rejected(&mut self, id: ConnectionId, transfer: u64, reason: &str) -> Result<(), Fault> {
        let is_current = self.download_of(id, transfer)?.is_some();
        let Some(donor) = self
            .transfers
            .current
            .as_ref()
            .filter(|_| is_current)
            .map(|current| current.donor)
        else {
            return Ok(());
        };
        tracing::warn!(connection = id.0, donor = donor.0, reason = %quoted(reason), "rejected a save");
        if let Some(need) = self.client(id).need_mut() {
            need.download = None;
            need.bad_donors.insert(donor);
            need.last_failure = quoted(reason);
        }
        Ok(())
    }

    /// The donor has no save to give, so those who wait now need not ask it again.
    fn rule_out_donor(&mut self, reason: String, out: &mut Outbox) {
        let Some(donor) = self.transfers.current.as_ref().map(|current| current.donor) else {
            return;
        };
        tracing::warn!(connection = donor.0, %reason, "cannot give a save");
        for need in self.clients.values_mut().filter_map(Client::need_mut) {
            need.bad_donors.insert(donor);
            need.last_failure.clone_from(&reason);
        }
        self.give_up_transfer(out);
    }

    fn give_up_transfer(&mut self, out: &mut Outbox) {
        if let Some(current) = &self.transfers.current
            && let Some(donor) = self.clients.get_mut(&current.donor)
        {
            donor.failed_saves += 1;
        }
        self.end_transfer(out);
    }

    fn end_transfer(&mut self, out: &mut Outbox) {
        let Some(ended) = self.transfers.current.take() else {
            return;
        };
        if !ended.is_whole() && self.clients.contains_key(&ended.donor) {
            out.send(ended.donor, &Reply::SaveUnwanted { transfer: ended.id });
        }
        for need in self.clients.values_mut().filter_map(Client::need_mut) {
            need.download = None;
        }
    }

    /// Moves the transfer on. Returns the clients that cannot be served.
    pub fn advance_transfer(&mut self, now: Duration, out: &mut Outbox) -> Vec<(ConnectionId, Fault)> {
        let mut faults = self.hopeless(now);
        if !faults.is_empty() {
            return faults;
        }
        if let Some(current) = &self.transfers.current {
            let idle = now.saturating_sub(current.grew_at);
            let needs = || self.clients.values().filter_map(Client::need);
            let is_wanted = needs().any(|need| current.suits(need, now, self.limits.timeout));
            // Making a large save takes time before the first chunk.
            let may_idle = self.limits.timeout * if current.total.is_none() { 2 } else { 1 };
            let is_too_old = !self.history.reaches(current.tick);
            if !current.is_whole() && (is_too_old || idle > may_idle || !self.clients.contains_key(&current.donor)) {
                self.give_up_transfer(out);
            } else if is_too_old {
                let detail = format!(
                    "a save of {} bytes took longer to download than the room keeps its ticks",
                    current.total.unwrap_or(0)
                );
                for (&id, _) in self.clients.iter().filter(|(_, client)| client.is_downloading()) {
                    faults.push((id, Fault::new(Refusal::TooSlow, &detail)));
                }
                self.end_transfer(out);
            } else if !is_wanted && (idle > KEPT_FOR || needs().next().is_some()) {
                self.end_transfer(out);
            }
        }
        if self.transfers.current.is_none() && now >= self.transfers.next_request_at {
            self.request_save(now, out);
        }
        self.serve_needy(now, out);
        faults
    }

    fn hopeless(&self, now: Duration) -> Vec<(ConnectionId, Fault)> {
        let donors = || self.clients.iter().filter(|(_, client)| client.is_in_step());
        let mut faults = Vec::new();
        for (&id, client) in &self.clients {
            let Some(need) = client.need() else { continue };
            let has_tried_all = donors().next().is_some() && donors().all(|(donor, _)| need.bad_donors.contains(donor));
            if let Some(fault) = client.beyond_repair() {
                faults.push((id, fault));
            } else if (has_tried_all && need.download.is_none()) || now > need.since + PATIENCE {
                let detail = format!("nobody in the room could give a usable save: {}", need.last_failure);
                faults.push((id, Fault::new(Refusal::NoSave, detail)));
            }
        }
        faults
    }

    /// Asks for a save that suits whoever has waited longest, among those for whom there is a donor.
    fn request_save(&mut self, now: Duration, out: &mut Outbox) {
        let mut needs: Vec<&Need> = self.clients.values().filter_map(Client::need).collect();
        needs.sort_by_key(|need| need.since);
        let Some((donor, tick)) = needs.into_iter().find_map(|need| self.choose_donor(need, now)) else {
            return;
        };
        let id = self.transfers.next_id;
        self.transfers.next_id += 1;
        self.transfers.next_request_at = now + BETWEEN_REQUESTS;
        self.transfers.current = Some(Transfer {
            id,
            donor,
            tick,
            checksum: self.checks.agreed[&tick],
            total: None,
            chunks: Vec::new(),
            grew_at: now,
        });
        out.send(donor, &Reply::SaveWanted { transfer: id, tick });
    }

    fn choose_donor(&self, need: &Need, now: Duration) -> Option<(ConnectionId, u64)> {
        let is_usable = |tick: &u64| Some(*tick) > self.transfers.gone_tick && self.checks.agreed.contains_key(tick);
        let candidates = self.clients.iter().filter_map(|(&id, client)| {
            let agreed = client.checked()?.agreed.filter(is_usable)?;
            let is_quiet = now > client.heard_at + QUIET;
            let rank = (client.failed_saves, is_quiet, client.seat.is_none(), id);
            (Some(agreed) >= need.desync && !need.bad_donors.contains(&id)).then_some((rank, id, agreed))
        });
        let (_, donor, agreed) = candidates.min()?;
        Some((donor, need.desync.filter(is_usable).unwrap_or(agreed)))
    }

    /// Starts the downloads that can start, and sends the chunks that their windows allow.
    fn serve_needy(&mut self, now: Duration, out: &mut Outbox) {
        let Some(current) = &self.transfers.current else { return };
        let Some(total) = current.total else { return };
        for (&id, client) in &mut self.clients {
            let Stage::Needy(need) = &mut client.stage else {
                continue;
            };
            let may_begin = current.suits(need, now, self.limits.timeout) && self.history.reaches(current.tick);
            if need.download.is_none() && may_begin {
                need.download = Some(Download::default());
                client.last_transfer = Some(current.id);
                let begins = Reply::SaveBegins {
                    transfer: current.id,
                    tick: current.tick,
                    checksum: current.checksum,
                    total,
                };
                out.send(id, &begins);
                for tick in self.history.since(current.tick) {
                    out.send_encoded(id, tick.clone());
                }
            }
            let Some(download) = &mut need.download else { continue };
            while download.window.is_open()
                && let Some(chunk) = current.chunks.get(download.chunks_sent)
            {
                out.send_encoded(id, chunk.clone());
                download.chunks_sent += 1;
                download.window.note_sent(now);
            }
        }
    }
}

/// A client's own words, cut short and escaped, for logs and for other clients.
fn quoted(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(2 * MAX_TEXT_BYTES)])
}
