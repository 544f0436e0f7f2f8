//! The inputs that one peer has yet to acknowledge.
//!
//! Left to itself, ggrs sends all of them in one message of any size, and drops a spectator that lacks
//! 128 frames. So they are kept here, for as long as the peer is, and sent in messages that fit a packet.

use std::collections::VecDeque;
use std::time::Duration;

use ggrs::Frame;
use web_time::Instant;

use crate::packet::{Body, InputBody, Packet, encode};

/// With its IP and UDP headers, this fits the 1,280 bytes that every IPv6 path carries.
const MAX_MESSAGE_BYTES: usize = 1200;
/// Well below the 60 frames that ggrs's spectator can hold.
const MAX_FRAMES_PER_MESSAGE: usize = 32;
/// Bounds the traffic to a peer that does not answer.
const MAX_MESSAGES_AT_ONCE: usize = 32;
const RESEND_AFTER: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(crate) struct Outbox {
    /// This machine's magic number.
    magic: u16,
    /// What every message carries beside its frames. Its `start_frame` is the first of `frames`.
    header: InputBody,
    frames: VecDeque<Vec<u8>>,
    any_acknowledged: bool,
    /// `None` while some frame has never been sent.
    sent_at: Option<Instant>,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Takes over the frames of a message from ggrs, which may repeat earlier ones. Returns its last frame.
    pub fn add(&mut self, magic: u16, input: InputBody) -> Frame {
        let is_first_message = self.frames.is_empty() && !self.any_acknowledged;
        let start_frame = if is_first_message {
            input.start_frame
        } else {
            self.header.start_frame
        };
        let mut next_frame = start_frame + self.frames.len() as Frame;
        for (frame, packed) in (input.start_frame..).zip(input.packed_frames()) {
            if frame == next_frame {
                self.frames.push_back(packed);
                self.sent_at = None;
                next_frame += 1;
            }
        }
        self.magic = magic;
        self.header = InputBody {
            start_frame,
            packed: Vec::new(),
            ..input
        };
        next_frame - 1
    }

    /// Notes that the peer has all of this machine's frames up to `frame`.
    pub fn acknowledge(&mut self, frame: Frame) {
        while self.header.start_frame <= frame && self.frames.pop_front().is_some() {
            self.header.start_frame += 1;
            self.any_acknowledged = true;
        }
    }

    /// Notes that this machine has all of the peer's frames up to `frame`, which each message tells the peer.
    pub fn set_received(&mut self, frame: Frame) {
        self.header.ack_frame = frame;
    }

    pub fn is_due(&self) -> bool {
        self.sent_at.is_none_or(|sent_at| sent_at.elapsed() >= RESEND_AFTER)
    }

    /// The messages to send now, from the oldest frame on. A frame that is too large goes alone.
    pub fn packets(&mut self) -> Vec<Packet> {
        self.sent_at = Some(Instant::now());
        // ggrs takes the first message that reaches it for the first of the match, whatever its frame.
        let max_messages = if self.any_acknowledged { MAX_MESSAGES_AT_ONCE } else { 1 };
        let room = MAX_MESSAGE_BYTES - encode(&self.packet(self.header.clone())).len();

        let mut packets = Vec::new();
        let mut next = 0;
        while next < self.frames.len() && packets.len() < max_messages {
            let mut input = self.header.clone();
            input.start_frame += next as Frame;
            for frame in self.frames.range(next..).take(MAX_FRAMES_PER_MESSAGE) {
                if !input.packed.is_empty() && input.packed.len() + frame.len() > room {
                    break;
                }
                input.packed.extend(frame);
                next += 1;
            }
            packets.push(self.packet(input));
        }
        packets
    }

    fn packet(&self, input: InputBody) -> Packet {
        Packet {
            magic: self.magic,
            body: Body::Input(input),
        }
    }
}
