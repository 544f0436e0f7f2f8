//! The contents of a ggrs message. Its fields are private, so they are reached through its encoding,
//! which these types share.

use bincode::Options;
use ggrs::{Frame, Message};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Packet {
    /// A random number that tells the sender's session from an earlier or later one at its address.
    pub magic: u16,
    pub body: Body,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Body {
    SyncRequest { nonce: u32 },
    SyncReply { nonce: u32 },
    Input(InputBody),
    InputAck { ack_frame: Frame },
    QualityReport { frame_advantage: i16, ping: u128 },
    QualityReply { pong: u128 },
    ChecksumReport { checksum: u128, frame: Frame },
    KeepAlive,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct InputBody {
    pub players: Vec<PlayerStatus>,
    pub disconnect_requested: bool,
    pub start_frame: Frame,
    /// The last frame that the sender has received.
    pub ack_frame: Frame,
    /// Run-length data. Unpacked, it holds for each frame a `u16` length, and then the bytes in which
    /// the frame's inputs differ from those of the frame before.
    pub packed: Vec<u8>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PlayerStatus {
    disconnected: bool,
    last_frame: Frame,
}

impl Packet {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let format = bincode::options().with_fixint_encoding().reject_trailing_bytes();
        format.deserialize(bytes).ok()
    }

    pub fn from_message(message: &Message) -> Self {
        Self::from_bytes(&encode(message)).expect("a packet has the layout of a message")
    }

    pub fn to_message(&self) -> Message {
        bincode::deserialize(&encode(self)).expect("a packet has the layout of a message")
    }
}

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serialize(message).expect("a message is plain data")
}

impl InputBody {
    /// Packs each frame by itself. Any consecutive frames, joined, are again valid data.
    /// Only for messages of this machine, since the decoder trusts its data.
    pub fn packed_frames(&self) -> Vec<Vec<u8>> {
        let unpacked = bitfield_rle::decode(&self.packed).expect("ggrs packed it");
        let mut frames = Vec::new();
        let mut rest = unpacked.as_slice();
        while let Some(&length) = rest.first_chunk() {
            let (frame, later) = rest.split_at(size_of::<u16>() + usize::from(u16::from_le_bytes(length)));
            frames.push(bitfield_rle::encode(frame));
            rest = later;
        }
        frames
    }

    /// The length of the unpacked data, if it is well formed. ggrs's decoder allocates whatever length
    /// the data claims, and both it and its measuring function panic on a run header that is cut off.
    pub fn unpacked_len(&self) -> Option<u64> {
        let mut total = 0;
        let mut rest = self.packed.as_slice();
        while !rest.is_empty() {
            // A header has up to four digits of seven bits, lowest first. All but the last have the top bit set.
            let last_digit = rest.iter().take(4).position(|byte| byte & 0x80 == 0)?;
            let (digits, after_header) = rest.split_at(last_digit + 1);
            let header = digits
                .iter()
                .rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7f));
            let repeats_one_byte = header & 1 == 1;
            if repeats_one_byte {
                total += header >> 2;
                rest = after_header;
            } else {
                let literal_len = header >> 1;
                total += literal_len;
                rest = after_header.get(literal_len as usize..)?;
            }
        }
        Some(total)
    }
}
