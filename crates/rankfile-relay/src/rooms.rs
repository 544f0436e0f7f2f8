//! The rooms by name. Each has a lock and a task of its own, and lasts until it is empty.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use rankfile_net::room::{ConnectionId, Output, Room};
use rankfile_net::{Refusal, wire};
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::Instant;
use tracing::Span;

use crate::Options;

/// What a queued message takes besides its bytes.
const MESSAGE_OVERHEAD: usize = 64;

pub(crate) struct Rooms {
    pub options: Options,
    /// `None` once the relay shuts down. Where both are held, this lock is taken before a room's.
    open: Mutex<Option<BTreeMap<String, Arc<SharedRoom>>>>,
    /// Each connection holds a receiver, so that a shutdown can wait for the last.
    connections: watch::Sender<()>,
}

pub(crate) struct SharedRoom {
    state: Mutex<State>,
    opened_at: Instant,
    unsent_limit: usize,
    span: Span,
}

struct State {
    room: Room,
    queues: BTreeMap<ConnectionId, Queue>,
}

/// The room's end of a connection. Dropping it closes the connection once all is sent.
struct Queue {
    messages: mpsc::UnboundedSender<Bytes>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
pub(crate) struct Backlog {
    bytes: AtomicUsize,
    pub overflowed: Notify,
}

/// A connection's end of a room.
pub(crate) struct Entry {
    pub room: Arc<SharedRoom>,
    pub id: ConnectionId,
    pub messages: mpsc::UnboundedReceiver<Bytes>,
    pub backlog: Arc<Backlog>,
    _counted: watch::Receiver<()>,
}

impl Backlog {
    /// Returns the new total.
    fn add(&self, message: &Bytes) -> usize {
        let size = message.len() + MESSAGE_OVERHEAD;
        self.bytes.fetch_add(size, Ordering::Relaxed) + size
    }

    pub fn remove(&self, message: &Bytes) {
        self.bytes
            .fetch_sub(message.len() + MESSAGE_OVERHEAD, Ordering::Relaxed);
    }
}

impl Rooms {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            open: Mutex::new(Some(BTreeMap::new())),
            connections: watch::Sender::new(()),
        }
    }

    pub fn enter(self: &Arc<Self>, name: String, address: std::net::SocketAddr) -> Result<Entry, (Refusal, String)> {
        let mut open = lock(&self.open);
        let Some(open) = open.as_mut() else {
            return Err((Refusal::Closed, "the relay is shutting down".into()));
        };
        if !open.contains_key(&name) {
            if open.len() >= self.options.rooms {
                let detail = format!("the relay has its limit of {} rooms: try again later", open.len());
                return Err((Refusal::Full, detail));
            }
            let room = Arc::new(SharedRoom::new(&name, &self.options));
            open.insert(name.clone(), room.clone());
            tokio::spawn(self.clone().keep_time(name.clone(), room));
        }
        let room = open[&name].clone();
        let (sender, messages) = mpsc::unbounded_channel();
        let backlog = Arc::<Backlog>::default();
        let queue = Queue {
            messages: sender,
            backlog: backlog.clone(),
        };
        let mut state = lock(&room.state);
        let id = state.room.connect(room.opened_at.elapsed());
        state.queues.insert(id, queue);
        drop(state);
        room.span.in_scope(|| tracing::debug!(?id, %address, "connected"));
        Ok(Entry {
            room,
            id,
            messages,
            backlog,
            _counted: self.connections.subscribe(),
        })
    }

    async fn keep_time(self: Arc<Self>, name: String, shared: Arc<SharedRoom>) {
        loop {
            let (deadline, is_empty) = shared.with(|room, now| {
                room.advance(now);
                (room.next_deadline(), room.is_empty())
            });
            if is_empty && self.remove_if_empty(&name, &shared) {
                return;
            }
            tokio::time::sleep_until(shared.opened_at + deadline).await;
        }
    }

    /// Looks again under the lock of all rooms, since someone may have entered.
    fn remove_if_empty(&self, name: &str, shared: &SharedRoom) -> bool {
        let mut open = lock(&self.open);
        let is_empty = lock(&shared.state).room.is_empty();
        if let Some(open) = open.as_mut().filter(|_| is_empty) {
            open.remove(name);
        }
        is_empty
    }

    /// Tells every client, and waits until their connections have ended.
    pub async fn close(&self) {
        let open = lock(&self.open).take();
        for shared in open.into_iter().flat_map(BTreeMap::into_values) {
            shared.with(Room::close);
        }
        self.connections.closed().await;
    }
}

impl SharedRoom {
    fn new(name: &str, options: &Options) -> Self {
        let random = || {
            let mut bytes = [0; 16];
            getrandom::fill(&mut bytes).expect("the operating system gives random numbers");
            bytes
        };
        let state = State {
            room: Room::new(options.limits.clone(), Duration::ZERO, random),
            queues: BTreeMap::new(),
        };
        Self {
            state: Mutex::new(state),
            opened_at: Instant::now(),
            unsent_limit: options.unsent_bytes,
            span: tracing::warn_span!("room", name = ?name),
        }
    }

    /// Calls the room with the time, and carries out what it wants done.
    pub fn with<T>(&self, call: impl FnOnce(&mut Room, Duration) -> T) -> T {
        let _inside = self.span.enter();
        let State { room, queues } = &mut *lock(&self.state);
        let result = call(room, self.opened_at.elapsed());
        for output in room.outputs() {
            match output {
                Output::Send(id, message) => {
                    let Some(queue) = queues.get(&id) else { continue };
                    let message = wire::into_bytes(message);
                    if queue.backlog.add(&message) > self.unsent_limit {
                        tracing::info!(?id, "dropped: too much waits to be sent");
                        queue.backlog.overflowed.notify_one();
                        queues.remove(&id);
                    } else {
                        _ = queue.messages.send(message);
                    }
                }
                Output::Close(id) => _ = queues.remove(&id),
                _ => {}
            }
        }
        result
    }
}

/// However a connection ends, its room hears of it.
impl Drop for Entry {
    fn drop(&mut self) {
        self.room.with(|room, now| room.disconnect(self.id, now));
        lock(&self.room.state).queues.remove(&self.id);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
