//! The room's checksums. The majority of the players decides each, and in a tie the one who is longest connected.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::client::{Client, Need, Stage};
use super::outbox::{ConnectionId, Fault, Outbox};
use super::play::Match;
use crate::Refusal;
use crate::wire::Reply;

/// Longer than the usual timeout, so that a voter who is only stalled is heard or dropped, and shorter than the time for
/// which clients keep a state, so that one can still give it.
const LONGEST_VOTE: Duration = Duration::from_secs(6);
/// Each repair costs a donor a save, and so many have not helped.
const MOST_REPAIRS_A_MINUTE: usize = 5;
const MINUTE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Checks {
    pub agreed: BTreeMap<u64, u128>,
    open: BTreeMap<u64, Vote>,
}

struct Vote {
    began_at: Duration,
    reports: BTreeMap<ConnectionId, u128>,
}

impl Checks {
    /// Takes back what a client has reported of ticks that are not decided.
    pub fn withdraw(&mut self, id: ConnectionId) {
        self.open.retain(|_, vote| {
            vote.reports.remove(&id);
            !vote.reports.is_empty()
        });
    }

    pub fn forget_before(&mut self, tick: u64) {
        self.agreed.extract_if(..tick, |_, _| true).for_each(drop);
    }
}

impl Client {
    /// Why it is not to be put right once more, if so.
    pub fn beyond_repair(&self) -> Option<Fault> {
        (self.desyncs.len() > MOST_REPAIRS_A_MINUTE).then(|| {
            let detail = format!(
                "this client still differs from the room after {MOST_REPAIRS_A_MINUTE} repairs within a minute: the game \
                 does not run alike on all machines. Compare the saves of the first desync with `rankfile diff`"
            );
            Fault::new(Refusal::Differs, detail)
        })
    }
}

impl Match {
    /// Returns whether the checksum was owed. A client that catches up sends a minute's worth at once.
    pub fn take_checksum(
        &mut self,
        id: ConnectionId,
        (tick, checksum): (u64, u128),
        now: Duration,
        out: &mut Outbox,
    ) -> Result<bool, Fault> {
        let is_checked = tick == self.start_tick || tick.is_multiple_of(self.game.check_every.into());
        let is_possible = is_checked && tick <= self.history.next_tick();
        let client = self.client(id);
        match &mut client.stage {
            Stage::InStep(checked) if is_possible && tick >= checked.reported_before => {
                checked.reported_before = tick + 1;
            }
            Stage::Needy(need) if client.has_been_in_step => {
                let was_owed = is_possible && tick >= need.reported_before;
                if was_owed {
                    need.reported_before = tick + 1;
                }
                return Ok(was_owed);
            }
            _ => return Err(Fault::out_of_turn("a checksum")),
        }
        if let Some(&agreed) = self.checks.agreed.get(&tick) {
            self.judge(id, tick, checksum == agreed, now, out);
        } else if self.history.reaches(tick) {
            let vote = self.checks.open.entry(tick).or_insert_with(|| Vote {
                began_at: now,
                reports: BTreeMap::new(),
            });
            vote.reports.insert(id, checksum);
        }
        Ok(true)
    }

    /// Decides the checksums that can be decided, oldest first.
    pub fn count_votes(&mut self, now: Duration, out: &mut Outbox) {
        while let Some((&tick, vote)) = self.checks.open.first_key_value() {
            let is_overdue = now.saturating_sub(vote.began_at) > LONGEST_VOTE;
            let winner = self.winner(tick, vote, is_overdue);
            if winner.is_none() && !is_overdue {
                return;
            }
            let (_, vote) = self.checks.open.pop_first().expect("it was just read");
            if let Some(winner) = winner {
                self.checks.agreed.insert(tick, winner);
                for (id, checksum) in vote.reports {
                    self.judge(id, tick, checksum == winner, now, out);
                }
            }
        }
    }

    /// `None` while those who have yet to report could change the result, or if no voter has reported.
    fn winner(&self, tick: u64, vote: &Vote, is_overdue: bool) -> Option<u128> {
        let has_players = self
            .clients
            .values()
            .any(|client| client.is_in_step() && client.seat.is_some());
        // Each checksum with its votes, in the order of their oldest voters.
        let mut tally: Vec<(u128, usize)> = Vec::new();
        let mut outstanding = 0;
        for (id, client) in &self.clients {
            if has_players && client.seat.is_none() {
                continue;
            }
            if let Some(&checksum) = vote.reports.get(id) {
                match tally.iter_mut().find(|(known, _)| *known == checksum) {
                    Some((_, votes)) => *votes += 1,
                    None => tally.push((checksum, 1)),
                }
            } else if client.checked().is_some_and(|checked| checked.reported_before <= tick) {
                outstanding += 1;
            }
        }
        tally.sort_by_key(|&(_, votes)| Reverse(votes));
        let &(leader, votes) = tally.first()?;
        let runner_up = tally.get(1).map_or(0, |&(_, votes)| votes);
        (outstanding == 0 || votes > runner_up + outstanding || is_overdue).then_some(leader)
    }

    fn judge(&mut self, id: ConnectionId, tick: u64, agrees: bool, now: Duration, out: &mut Outbox) {
        let client = self.client(id);
        if agrees {
            if let Stage::InStep(checked) = &mut client.stage {
                checked.agreed = checked.agreed.max(Some(tick));
            }
            return;
        }
        tracing::warn!(connection = id.0, name = ?client.name, tick, "differs from the room");
        client.desyncs.retain(|&at| now < at + MINUTE);
        client.desyncs.push_back(now);
        client.stage = Stage::Needy(Need {
            desync: Some(tick),
            reported_before: tick + 1,
            ..Need::new(now)
        });
        out.send(id, &Reply::Desync { tick });
        self.checks.withdraw(id);
        self.is_roster_stale = true;
    }
}
