//! The WebSocket transport: the browser's own on the web, and tungstenite's elsewhere.

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod browser;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod native;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use browser::{Connection, Url};
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use native::{Connection, Url};

use crate::wire::MAX_NAME_BYTES;
use crate::{Error, Transport};

pub(crate) struct WebSocket {
    url: Url,
    connection: Result<Connection, String>,
}

impl WebSocket {
    pub fn new(url: &str) -> Result<Self, Error> {
        let refuse = |cause: String| Error::usage(format!("cannot join {url:?}: {cause}"));
        let parsed = Url::parse(url).map_err(refuse)?;
        if !matches!(parsed.scheme().as_str(), "ws" | "wss") || parsed.path().ends_with('/') {
            return Err(refuse(
                "name a relay and a room, as in ws://127.0.0.1:7000/lobby".into(),
            ));
        }
        // A proxy may take a prefix off the path, so only its last part is known to be the name.
        let path = parsed.path();
        let name = path.rsplit('/').next().unwrap_or_default();
        if name.len().saturating_sub(2 * name.matches('%').count()) > MAX_NAME_BYTES {
            return Err(refuse(format!(
                "a room's name has at most {MAX_NAME_BYTES} bytes: shorten it"
            )));
        }
        Ok(Self {
            url: parsed,
            connection: Err("it has not been tried".into()),
        })
    }
}

impl Transport for WebSocket {
    fn connect(&mut self) {
        self.connection = Connection::open(&self.url);
    }

    fn send(&mut self, message: Vec<u8>) {
        if let Ok(connection) = &self.connection {
            connection.send(message);
        }
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        self.connection.as_mut().map_err(|cause| cause.clone())?.receive()
    }

    fn close(&mut self) {
        if let Ok(connection) = &mut self.connection {
            connection.close();
        }
    }
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
impl Drop for WebSocket {
    fn drop(&mut self) {
        if let Ok(connection) = &mut self.connection {
            connection.finish();
        }
    }
}
