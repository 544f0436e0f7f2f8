//! What lies between ggrs and the socket: it delivers inputs reliably, and knows when each peer was last heard.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ggrs::{Message, NonBlockingSocket};
use web_time::Instant;

use crate::outbox::Outbox;
use crate::packet::{Body, Packet};
use crate::{Address, Error, UdpSocket};

/// The socket that ggrs is given. The transport fills and empties it.
#[derive(Clone)]
pub(crate) struct Mailbox<A>(Arc<Mutex<Queues<A>>>);

struct Queues<A> {
    to_ggrs: Vec<(A, Message)>,
    from_ggrs: Vec<(A, Message)>,
}

impl<A> Mailbox<A> {
    fn queues(&self) -> MutexGuard<'_, Queues<A>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<A: Address> NonBlockingSocket<A> for Mailbox<A> {
    fn send_to(&mut self, message: &Message, peer: &A) {
        self.queues().from_ggrs.push((peer.clone(), message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(A, Message)> {
        std::mem::take(&mut self.queues().to_ggrs)
    }
}

/// A socket that can be asked whether it is a [`UdpSocket`], which alone reports send errors.
trait Socket<A: Address>: NonBlockingSocket<A> + Any {}

impl<A: Address, S: NonBlockingSocket<A> + Any> Socket<A> for S {}

/// The way to one peer.
struct Route<A> {
    peer: A,
    /// The peer's magic number, from the handshake.
    magic: Option<u16>,
    heard_at: Instant,
    outbox: Outbox,
    /// ggrs's latest acknowledgement of the peer's inputs.
    ack: Option<Message>,
    /// ggrs does not answer inputs that are too old to decode, but the peer repeats them until it gets an answer.
    owes_ack: bool,
}

impl<A> Route<A> {
    fn hear(&mut self, packet: &Packet) {
        if let Body::SyncReply { .. } = packet.body {
            self.magic = Some(packet.magic);
        }
        if self.magic != Some(packet.magic) {
            return;
        }
        self.heard_at = Instant::now();
        match &packet.body {
            Body::Input(input) => {
                self.outbox.acknowledge(input.ack_frame);
                self.owes_ack = true;
            }
            Body::InputAck { ack_frame } => self.outbox.acknowledge(*ack_frame),
            _ => {}
        }
    }
}

pub(crate) struct Received<A> {
    pub peer: A,
    pub message: Message,
    pub carries_inputs: bool,
}

pub(crate) struct Transport<A: Address> {
    socket: Box<dyn Socket<A>>,
    mailbox: Mailbox<A>,
    /// One for each peer that has not been dropped.
    routes: Vec<Route<A>>,
}

impl<A: Address> Transport<A> {
    pub fn new(socket: impl NonBlockingSocket<A> + 'static) -> Self {
        let queues = Queues {
            to_ggrs: Vec::new(),
            from_ggrs: Vec::new(),
        };
        Self {
            socket: Box::new(socket),
            mailbox: Mailbox(Arc::new(Mutex::new(queues))),
            routes: Vec::new(),
        }
    }

    pub fn mailbox(&self) -> Mailbox<A> {
        self.mailbox.clone()
    }

    pub fn add_peer(&mut self, peer: &A) {
        if self.heard_at(peer).is_none() {
            self.routes.push(Route {
                peer: peer.clone(),
                magic: None,
                heard_at: Instant::now(),
                outbox: Outbox::default(),
                ack: None,
                owes_ack: false,
            });
        }
    }

    pub fn remove_peer(&mut self, peer: &A) {
        self.routes.retain(|route| route.peer != *peer);
    }

    /// Reads the socket. ggrs gets only what the caller then [delivers](Self::deliver).
    pub fn receive(&mut self) -> Vec<Received<A>> {
        let mut received = Vec::new();
        for (peer, message) in self.socket.receive_all_messages() {
            if let Some(route) = self.routes.iter_mut().find(|route| route.peer == peer) {
                let packet = Packet::from_message(&message);
                route.hear(&packet);
                let carries_inputs = matches!(packet.body, Body::Input(_));
                received.push(Received {
                    peer,
                    message,
                    carries_inputs,
                });
            }
        }
        received
    }

    /// Leaves a message for ggrs's next poll.
    pub fn deliver(&self, peer: A, message: Message) {
        self.mailbox.queues().to_ggrs.push((peer, message));
    }

    /// Sends what ggrs has written since the last call, and the inputs that are due.
    pub fn send(&mut self) {
        let messages = std::mem::take(&mut self.mailbox.queues().from_ggrs);
        for (peer, message) in messages {
            let Some(route) = self.routes.iter_mut().find(|route| route.peer == peer) else {
                continue;
            };
            let packet = Packet::from_message(&message);
            match packet.body {
                Body::Input(input) => {
                    // The outbox answers for these frames from now on, so ggrs is told that they have arrived.
                    let ack_frame = route.outbox.add(packet.magic, input);
                    let magic = route.magic.expect("ggrs sends inputs only after the handshake");
                    let body = Body::InputAck { ack_frame };
                    self.deliver(peer, Packet { magic, body }.to_message());
                }
                Body::InputAck { ack_frame } => {
                    route.outbox.set_received(ack_frame);
                    route.ack = Some(message);
                    route.owes_ack = true;
                }
                _ => self.socket.send_to(&message, &peer),
            }
        }
        self.send_acks();
        self.send_inputs(Outbox::is_due);
    }

    fn send_acks(&mut self) {
        for route in &mut self.routes {
            if route.owes_ack
                && let Some(ack) = &route.ack
            {
                self.socket.send_to(ack, &route.peer);
                route.owes_ack = false;
            }
        }
    }

    /// Closes the socket, after giving the unacknowledged inputs one more chance.
    pub fn close(mut self) {
        self.send_inputs(|_| true);
    }

    fn send_inputs(&mut self, is_wanted: fn(&Outbox) -> bool) {
        for route in &mut self.routes {
            if !route.outbox.is_empty() && is_wanted(&route.outbox) {
                for packet in route.outbox.packets() {
                    self.socket.send_to(&packet.to_message(), &route.peer);
                }
            }
        }
    }

    pub fn heard_at(&self, peer: &A) -> Option<Instant> {
        let route = self.routes.iter().find(|route| route.peer == *peer)?;
        Some(route.heard_at)
    }

    /// Whether each peer has acknowledged every input, or else has been silent for `timeout`.
    pub fn is_flushed(&self, timeout: Duration) -> bool {
        self.routes
            .iter()
            .all(|route| route.outbox.is_empty() || route.heard_at.elapsed() >= timeout)
    }

    /// Fails if the system has refused everything that was sent to some peer for `timeout`.
    pub fn check_sends(&self, timeout: Duration) -> Result<(), Error> {
        let socket: &dyn Any = &*self.socket;
        if let Some(socket) = socket.downcast_ref::<UdpSocket>() {
            for route in &self.routes {
                if let Some(&peer) = (&route.peer as &dyn Any).downcast_ref() {
                    socket.check_sends(peer, timeout)?;
                }
            }
        }
        Ok(())
    }
}
