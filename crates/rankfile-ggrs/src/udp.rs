//! A UDP socket in ggrs's own encoding, which passes on only well-formed messages of known peers.

use std::collections::BTreeMap;
use std::fmt;
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use ggrs::{Message, NonBlockingSocket};
use web_time::Instant;

use crate::Error;
use crate::packet::{Body, Packet, encode};

/// No datagram is longer, so none is cut short.
const MAX_DATAGRAM_BYTES: usize = 1 << 16;
/// A flood must not keep a call from returning.
const MAX_DATAGRAMS_PER_POLL: usize = 1024;
/// More than 128 frames of the largest input for the most players.
const MAX_UNPACKED_BYTES: u64 = 1 << 20;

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
    /// The peers to which the last send failed.
    send_failures: BTreeMap<SocketAddr, SendFailure>,
    buffer: Box<[u8]>,
}

struct SendFailure {
    /// When the first of the failures in a row happened.
    since: Instant,
    cause: Arc<std::io::Error>,
}

// The cause is only ever read, so no panic can leave it half changed.
impl std::panic::UnwindSafe for SendFailure {}
impl std::panic::RefUnwindSafe for SendFailure {}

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
                send_failures: BTreeMap::new(),
                buffer: vec![0; MAX_DATAGRAM_BYTES].into(),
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

    /// Fails if the system has refused everything that was sent to `address` for `timeout`.
    pub(crate) fn check_sends(&self, address: SocketAddr, timeout: Duration) -> Result<(), Error> {
        match self.send_failures.get(&address) {
            Some(failure) if failure.since.elapsed() >= timeout => Err(Error::Send {
                address,
                cause: failure.cause.clone(),
            }),
            _ => Ok(()),
        }
    }

    /// An IPv4 address has an IPv6 form too, and a socket takes only the form of its own family.
    fn in_own_family(&self, peer: SocketAddr) -> SocketAddr {
        match peer.ip().to_canonical() {
            IpAddr::V4(ip) if self.address.is_ipv6() => (ip.to_ipv6_mapped(), peer.port()).into(),
            IpAddr::V4(ip) => (ip, peer.port()).into(),
            IpAddr::V6(_) => peer,
        }
    }
}

impl NonBlockingSocket<SocketAddr> for UdpSocket {
    fn send_to(&mut self, message: &Message, peer: &SocketAddr) {
        // ggrs writes to each of its peers in its first poll, and to nobody else.
        if !self.peers.contains(peer) {
            self.peers.push(*peer);
        }
        // A datagram that cannot be sent is one more lost on the way. Only a lasting failure matters.
        match self.socket.send_to(&encode(message), self.in_own_family(*peer)) {
            Ok(_) => {
                self.send_failures.remove(peer);
            }
            Err(cause) => {
                let since = self
                    .send_failures
                    .get(peer)
                    .map_or_else(Instant::now, |earlier| earlier.since);
                self.send_failures.insert(
                    *peer,
                    SendFailure {
                        since,
                        cause: Arc::new(cause),
                    },
                );
            }
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut messages = Vec::new();
        // The first poll reads before it writes. What has come by then can wait until the peers are known.
        if self.peers.is_empty() {
            return messages;
        }
        for _ in 0..MAX_DATAGRAMS_PER_POLL {
            match self.socket.recv_from(&mut self.buffer) {
                Ok((len, sender)) => {
                    if let Some(&peer) = self.peers.iter().find(|&&peer| is_same_socket(peer, sender))
                        && let Some(message) = decode(&self.buffer[..len])
                    {
                        messages.push((peer, message));
                    }
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // Such as Windows's report that an earlier datagram met a closed port.
                Err(_) => {}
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

/// The system may report a sender in another form than the program wrote: an IPv4 address as IPv6,
/// or an IPv6 address with an interface or a flow label added or left out.
fn is_same_socket(a: SocketAddr, b: SocketAddr) -> bool {
    if let (SocketAddr::V6(a), SocketAddr::V6(b)) = (a, b) {
        let both_name_an_interface = a.scope_id() != 0 && b.scope_id() != 0;
        if both_name_an_interface && a.scope_id() != b.scope_id() {
            return false;
        }
    }
    a.ip().to_canonical() == b.ip().to_canonical() && a.port() == b.port()
}

fn decode(bytes: &[u8]) -> Option<Message> {
    let packet = Packet::from_bytes(bytes)?;
    if let Body::Input(input) = &packet.body
        && input.unpacked_len()? > MAX_UNPACKED_BYTES
    {
        return None;
    }
    Some(packet.to_message())
}
