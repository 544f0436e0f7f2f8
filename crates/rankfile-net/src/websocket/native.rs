//! A WebSocket on a thread of its own, so that neither a name's look-up nor a handshake holds up a frame.

use std::sync::mpsc as blocking;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::sync::mpsc::{self, error::TryRecvError};
use tokio::sync::oneshot;
use tokio_tungstenite::tungstenite::http::Uri;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};

use crate::wire::MAX_REPLY_BYTES;

/// How long a connection that is being closed may take to send its last messages.
const FAREWELL: Duration = Duration::from_millis(500);
/// With more messages unread, the thread stops reading.
const UNREAD_MESSAGES: usize = 4096;

type Received = Result<Vec<u8>, String>;

pub(super) struct Url(Uri);

impl Url {
    pub fn parse(text: &str) -> Result<Self, String> {
        let advice = "write it as in ws://127.0.0.1:7000/lobby, with spaces and the like percent-encoded";
        let url = Self(text.parse().map_err(|cause| format!("{cause}: {advice}"))?);
        if url.scheme() == "wss" && cfg!(not(feature = "tls")) {
            return Err("this program was built without TLS: turn on the `tls` feature of rankfile-net".into());
        }
        Ok(url)
    }

    pub fn scheme(&self) -> String {
        self.0.scheme_str().unwrap_or_default().into()
    }

    pub fn path(&self) -> String {
        self.0.path().into()
    }
}

/// Dropping it closes it, and does not wait.
pub(super) struct Connection {
    outgoing: Option<mpsc::UnboundedSender<Vec<u8>>>,
    /// Dropped to start the farewell.
    open: Option<oneshot::Sender<()>>,
    incoming: mpsc::Receiver<Received>,
    /// Closes when the thread is done.
    done: blocking::Receiver<()>,
}

impl Connection {
    pub fn open(url: &Url) -> Result<Self, String> {
        let (outgoing, to_send) = mpsc::unbounded_channel();
        let (received, incoming) = mpsc::channel(UNREAD_MESSAGES);
        let (open, closed) = oneshot::channel();
        let (running, done) = blocking::channel();
        let url = url.0.clone();
        let work = async move {
            let _running = running;
            let talk = async {
                let cause = match talk(url, to_send, &received).await {
                    Ok(()) => "the connection was closed".into(),
                    Err(tungstenite::Error::Http(answer)) if answer.status() == 400 => {
                        "it refuses the path: a room's name has 1 to 64 bytes, and no slash or control character".into()
                    }
                    Err(cause) => cause.to_string(),
                };
                _ = received.send(Err(cause)).await;
            };
            let farewell_is_over = async {
                _ = closed.await;
                tokio::time::sleep(FAREWELL).await;
            };
            tokio::select! {
                () = talk => {}
                () = farewell_is_over => {}
            }
        };
        let run = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.map(|runtime| runtime.block_on(work))
        };
        let thread = std::thread::Builder::new().name("rankfile-net".into()).spawn(run);
        thread.map_err(|cause| format!("cannot start a thread: {cause}"))?;
        Ok(Self {
            outgoing: Some(outgoing),
            open: Some(open),
            incoming,
            done,
        })
    }

    pub fn send(&self, message: Vec<u8>) {
        if let Some(outgoing) = &self.outgoing {
            _ = outgoing.send(message);
        }
    }

    pub fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        match self.incoming.try_recv() {
            Ok(received) => received.map(Some),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err("the connection's thread has ended".into()),
        }
    }

    pub fn close(&mut self) {
        (self.outgoing, self.open) = (None, None);
        self.incoming.close();
    }

    /// Waits for the last messages to leave, since the process may be about to end.
    pub fn finish(&mut self) {
        self.close();
        _ = self.done.recv_timeout(FAREWELL);
    }
}

async fn talk(
    url: Uri,
    mut to_send: mpsc::UnboundedReceiver<Vec<u8>>,
    received: &mpsc::Sender<Received>,
) -> Result<(), tungstenite::Error> {
    let config = WebSocketConfig::default()
        .read_buffer_size(8192)
        .max_frame_size(Some(MAX_REPLY_BYTES))
        .max_message_size(Some(MAX_REPLY_BYTES));
    let disable_nagle = true;
    let (socket, _) = tokio_tungstenite::connect_async_with_config(url, Some(config), disable_nagle).await?;
    let (mut writer, mut reader) = socket.split();
    let write = async {
        while let Some(message) = to_send.recv().await {
            writer.feed(Message::Binary(message.into())).await?;
            if to_send.is_empty() {
                writer.flush().await?;
            }
        }
        writer.close().await
    };
    let read = async {
        while let Some(message) = reader.next().await {
            if let Message::Binary(bytes) = message? {
                _ = received.send(Ok(bytes.into())).await;
            }
        }
        Ok(())
    };
    // Reading goes on when writing has failed, since the relay's last message says why.
    tokio::pin!(read);
    tokio::select! {
        result = &mut read => result,
        _ = write => read.await,
    }
}
