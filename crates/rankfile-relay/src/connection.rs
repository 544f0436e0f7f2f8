//! One WebSocket: it hands what it reads to its room, and writes what the room has queued. No wait here holds a lock.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use bytes::Bytes;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use rankfile_net::room::ConnectionId;
use rankfile_net::wire::{self, Reply};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, timeout};

use crate::rooms::{Backlog, Rooms, SharedRoom};

/// How long a client has to read why it was dropped. Closing with its data unread would reset the connection.
const FAREWELL: Duration = Duration::from_secs(1);
/// WebSocket's own pings and pongs, which the room never sees.
const CONTROL_FRAMES_PER_SECOND: u64 = 10;
/// The most messages that are written before a flush.
const BATCH: usize = 64;

type Writer = SplitSink<WebSocket, Message>;

pub(crate) async fn serve(socket: WebSocket, rooms: &Arc<Rooms>, name: String, address: SocketAddr) {
    let (mut writer, mut reader) = socket.split();
    let mut entry = match rooms.enter(name, address) {
        Ok(entry) => entry,
        Err((reason, detail)) => {
            tracing::info!(%address, "turned away: {detail}");
            let refusal = wire::encode(&Reply::Refused { reason, detail });
            _ = timeout(FAREWELL, writer.send(Message::Binary(refusal))).await;
            return say_farewell(writer, reader).await;
        }
    };
    let patience = rooms.options.limits.timeout;
    let is_all_sent = tokio::select! {
        biased;
        () = entry.backlog.overflowed.notified() => false,
        written = write(&mut writer, &mut entry.messages, &entry.backlog, patience) => written.is_some(),
        () = read(&mut reader, &entry.room, entry.id) => false,
    };
    if is_all_sent {
        say_farewell(writer, reader).await;
    }
}

async fn read(reader: &mut SplitStream<WebSocket>, room: &SharedRoom, id: ConnectionId) {
    let (began_at, mut control_frames) = (Instant::now(), 0);
    while let Some(Ok(message)) = reader.next().await {
        match message {
            Message::Binary(bytes) => room.with(|room, now| room.receive(id, &bytes, now)),
            // The protocol has no text, and the room refuses an empty message with the reason.
            Message::Text(_) => room.with(|room, now| room.receive(id, &[], now)),
            Message::Ping(_) | Message::Pong(_) => {
                control_frames += 1;
                if control_frames > CONTROL_FRAMES_PER_SECOND * (1 + began_at.elapsed().as_secs()) {
                    return;
                }
            }
            Message::Close(_) => return,
        }
        // Messages that are already buffered would otherwise keep other clients waiting.
        tokio::task::consume_budget().await;
    }
}

/// Ends with `Some` when the room has closed the connection, and with `None` if the client does not read.
async fn write(
    writer: &mut Writer,
    queue: &mut UnboundedReceiver<Bytes>,
    backlog: &Backlog,
    patience: Duration,
) -> Option<()> {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, BATCH).await > 0 {
        for message in batch.drain(..) {
            backlog.remove(&message);
            timeout(patience, writer.feed(Message::Binary(message)))
                .await
                .ok()?
                .ok()?;
        }
        timeout(patience, writer.flush()).await.ok()?.ok()?;
    }
    Some(())
}

async fn say_farewell(mut writer: Writer, mut reader: SplitStream<WebSocket>) {
    let farewell = async {
        if writer.send(Message::Close(None)).await.is_ok() {
            while let Some(Ok(_)) = reader.next().await {
                tokio::task::consume_budget().await;
            }
        }
    };
    _ = timeout(FAREWELL, farewell).await;
}
