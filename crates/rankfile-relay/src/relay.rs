//! A relay's life: it starts on threads of its own, and stops when it is dropped.

use std::net::{SocketAddr, TcpListener};
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::sync::oneshot;

use crate::{Error, Options, http};

/// A running relay. Dropping it tells every client, closes the port, and waits for that for at most two seconds.
#[derive(Debug)]
#[must_use = "dropping it shuts the relay down"]
pub struct Relay {
    address: SocketAddr,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Relay {
    /// Listens on exactly `address`, and serves from threads of its own. With port 0 the system picks a free port.
    ///
    /// # Errors
    /// If the address is in use or is not one of this machine's, or the folder of files cannot be read.
    pub fn start(address: SocketAddr, options: Options) -> Result<Self, Error> {
        if let Some(path) = &options.files {
            let path = path.clone();
            path.read_dir().map_err(|cause| Error::Folder { path, cause })?;
        }
        let refused = |cause| Error::Bind { address, cause };
        let listener = TcpListener::bind(address).map_err(refused)?;
        listener.set_nonblocking(true).map_err(refused)?;
        let bound = listener.local_addr().map_err(refused)?;

        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(options.threads.get())
            .thread_name("rankfile-relay")
            .enable_all()
            .build()
            .map_err(Error::Threads)?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener).map_err(refused)?
        };
        let (stop, stopped) = oneshot::channel();
        // The runtime lives on a thread of its own, so that a relay can be dropped inside another runtime.
        let thread = std::thread::Builder::new().spawn(move || {
            runtime.block_on(http::serve(listener, options, stopped));
            runtime.shutdown_timeout(Duration::from_millis(200));
        });
        let thread = thread.map_err(Error::Threads)?;
        tracing::info!("listening on {bound}");
        Ok(Self {
            address: bound,
            stop: Some(stop),
            thread: Some(thread),
        })
    }

    /// The address on which it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        drop(self.stop.take());
        if let Some(thread) = self.thread.take() {
            // A panic there has been printed already.
            _ = thread.join();
        }
    }
}
