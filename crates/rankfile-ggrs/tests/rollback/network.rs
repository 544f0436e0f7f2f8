//! An in-memory network with seeded delay, loss and reordering, on a clock of its own.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rankfile::Rng;
use rankfile_ggrs::{Message, NonBlockingSocket};

struct Packet {
    due: u64,
    from: usize,
    to: usize,
    message: Message,
}

pub struct Network {
    rng: Rng,
    now: u64,
    flying: Vec<Packet>,
    recently_lost: VecDeque<Packet>,
    pub loss: f64,
    pub lost: u64,
    pub reordered: u64,
    /// A machine that nothing reaches or leaves.
    pub cut: Option<usize>,
}

impl Network {
    pub fn new(seed: u64) -> Arc<Mutex<Self>> {
        let (rng, flying, recently_lost) = (Rng::new(seed), Vec::new(), VecDeque::new());
        Arc::new(Mutex::new(Self {
            rng,
            now: 0,
            flying,
            recently_lost,
            loss: 0.0,
            lost: 0,
            reordered: 0,
            cut: None,
        }))
    }

    /// When everyone waits and nothing is on its way, ggrs would resend after 200 ms of real time.
    /// Delivering the latest losses has the same effect without the wait.
    pub fn step(&mut self, idle: bool) {
        self.now += 1;
        if idle && self.flying.is_empty() {
            self.flying.extend(self.recently_lost.drain(..));
        }
    }
}

pub struct Socket(pub usize, pub Arc<Mutex<Network>>);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let network = &mut *self.1.lock().unwrap();
        if network.cut.is_some_and(|cut| cut == to || cut == self.0) {
            return;
        }
        let due = network.now + 1 + network.rng.below(8);
        let packet = Packet {
            due,
            from: self.0,
            to,
            message: message.clone(),
        };
        if network.rng.chance(network.loss) {
            network.lost += 1;
            network.recently_lost.push_front(packet);
            network.recently_lost.truncate(64);
        } else {
            let before = network
                .flying
                .iter()
                .rfind(|other| (other.from, other.to) == (self.0, to));
            network.reordered += u64::from(before.is_some_and(|before| before.due > due));
            network.flying.push(packet);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Network { now, flying, .. } = &mut *self.1.lock().unwrap();
        let arrived = flying.extract_if(.., |packet| packet.to == self.0 && packet.due <= *now);
        arrived.map(|packet| (packet.from, packet.message)).collect()
    }
}
