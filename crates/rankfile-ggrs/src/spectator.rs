//! A spectator's end of the link. ggrs holds only 60 frames for it, so each is moved to a queue as it arrives.

use std::collections::VecDeque;

use ggrs::{GgrsError, GgrsRequest, SessionState, SpectatorSession};

use crate::transport::Transport;
use crate::wire::Config;
use crate::{Address, Input};

/// With more frames than this waiting, a spectator runs several in each call.
const MAX_LAG: usize = 10;
const CATCH_UP_FRAMES: usize = 8;

pub(crate) struct Spectator<I: Input, A: Address> {
    pub session: SpectatorSession<Config<I, A>>,
    /// One request for each frame that has been received and not run.
    waiting: VecDeque<GgrsRequest<Config<I, A>>>,
    /// Why ggrs gave no further frame when it was last asked.
    obstacle: GgrsError,
}

impl<I: Input, A: Address> Spectator<I, A> {
    pub fn new(session: SpectatorSession<Config<I, A>>) -> Self {
        Self {
            session,
            waiting: VecDeque::new(),
            obstacle: GgrsError::NotSynchronized,
        }
    }

    pub fn poll(&mut self, transport: &mut Transport<A>) {
        for received in transport.receive() {
            // No frame can be taken out of ggrs until the handshake is over. The host will send these again.
            let is_connecting = self.session.current_state() != SessionState::Running;
            if is_connecting && received.carries_inputs {
                continue;
            }
            transport.deliver(received.peer, received.message);
            self.collect_frames();
        }
        self.collect_frames();
    }

    /// Polls ggrs, and takes all its frames.
    fn collect_frames(&mut self) {
        self.obstacle = loop {
            match self.session.advance_frame() {
                Ok(requests) => self.waiting.extend(requests),
                Err(obstacle) => break obstacle,
            }
        };
    }

    /// The frames to run in this call.
    pub fn next_frames(&mut self) -> Result<Vec<GgrsRequest<Config<I, A>>>, GgrsError> {
        if self.waiting.is_empty() {
            return Err(self.obstacle.clone());
        }
        let count = if self.waiting.len() > MAX_LAG {
            CATCH_UP_FRAMES
        } else {
            1
        };
        Ok(self.waiting.drain(..count).collect())
    }

    /// The first frame that [`next_frames`](Self::next_frames) has not given out.
    pub fn next_frame(&self) -> ggrs::Frame {
        self.session.current_frame() + 1 - self.waiting.len() as ggrs::Frame
    }
}
