//! A UDP socket in ggrs's own encoding, which passes on only well-formed messages of known peers.

use std::fmt;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;

use bincode::Options;
use ggrs::{Message, NonBlockingSocket};

use crate::Error;

/// No datagram is longer, so none is cut short.
const MAX_DATAGRAM: usize = 1 << 16;
/// A flood must not keep a call from returning.
const MAX_DATAGRAMS_PER_POLL: usize = 1024;
/// More than 128 frames of the largest input for the most players.
const MAX_UNPACKED: u64 = 1 << 20;

/// A socket that binds exactly one address, and hears only the peers that its session has written to.
///
/// It can talk to ggrs's own socket, which binds every interface. It neither encrypts nor
/// authenticates.
///
/// ```
/// # use rankfile_ggrs::UdpSocket;
/// let socket = UdpSocket::bind("127.0.0.1:0".parse()?)?;
/// assert!(socket.local_addr().ip().is_loopback());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct UdpSocket {
    socket: std::net::UdpSocket,
    address: SocketAddr,
    peers: Vec<SocketAddr>,
    buffer: Box<[u8]>,
}

impl UdpSocket {
    /// Binds `address`. With port 0 the system picks a free port.
    ///
    /// # Errors
    /// If the address is in use, or is not one of this machine's.
    pub fn bind(address: SocketAddr) -> Result<Self, Error> {
        let open = || {
            let socket = std::net::UdpSocket::bind(address)?;
            socket.set_nonblocking(true)?;
            let address = socket.local_addr()?;
            Ok(Self {
                socket,
                address,
                peers: Vec::new(),
                buffer: vec![0; MAX_DATAGRAM].into(),
            })
        };
        open().map_err(|cause| Error::Bind {
            address,
            cause: Arc::new(cause),
        })
    }

    /// The address that is bound.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }
}

impl NonBlockingSocket<SocketAddr> for UdpSocket {
    fn send_to(&mut self, message: &Message, peer: &SocketAddr) {
        // ggrs writes to each of its peers in its first poll, and to nobody else.
        if !self.peers.contains(peer) {
            self.peers.push(*peer);
        }
        let bytes = bincode::serialize(message).expect("a message is plain data");
        // A datagram that cannot be sent is one more lost on the way.
        _ = self.socket.send_to(&bytes, peer);
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut messages = Vec::new();
        // The first poll reads before it writes. What has come by then can wait until the peers are known.
        if self.peers.is_empty() {
            return messages;
        }
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((len, from)) if self.peers.contains(&from) => {
                    messages.extend(decode(&self.buffer[..len]).map(|message| (from, message)));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // A stranger, or Windows's report that an earlier datagram met a closed port.
                _ => {}
            }
        }
        messages
    }
}

impl fmt::Debug for UdpSocket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpSocket")
            .field("address", &self.address)
            .field("peers", &self.peers)
            .finish_non_exhaustive()
    }
}

fn decode(bytes: &[u8]) -> Option<Message> {
    /// The layout of ggrs's input message, whose fields are private: magic, kind, connection
    /// statuses, disconnect flag, first frame, acknowledged frame, packed inputs.
    type InputMessage<'a> = (u16, u32, Vec<(bool, i32)>, bool, i32, i32, &'a [u8]);
    const INPUT: u32 = 2;

    let format = bincode::options().with_fixint_encoding().reject_trailing_bytes();
    let (_, kind): (u16, u32) = format.allow_trailing_bytes().deserialize(bytes).ok()?;
    if kind == INPUT {
        let (.., packed): InputMessage = format.deserialize(bytes).ok()?;
        unpacked_len(packed).filter(|&len| len <= MAX_UNPACKED)?;
    }
    format.deserialize(bytes).ok()
}

/// Measures run-length data. ggrs's decoder allocates whatever length the data claims, and both it
/// and its measuring function panic on a run header that is cut off.
fn unpacked_len(mut packed: &[u8]) -> Option<u64> {
    let mut total = 0;
    while !packed.is_empty() {
        let (digits, rest) = packed.split_at(packed.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1);
        let header = digits
            .iter()
            .rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7f));
        let (len, literal) = if header & 1 == 1 {
            (header >> 2, 0)
        } else {
            (header >> 1, header >> 1)
        };
        packed = rest.get(literal as usize..)?;
        total += len;
    }
    Some(total)
}
