//! The crate's errors. Each names the thing, the cause and the fix.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::{fmt, io};

/// Why a relay cannot start.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The operating system refused the address.
    #[error("cannot listen on {address}: {cause}. Choose a free port and an address of this machine")]
    #[non_exhaustive]
    Bind { address: SocketAddr, cause: io::Error },

    /// The folder of static files cannot be read.
    #[error("cannot serve {}: {cause}. Name a folder that can be read", path.display())]
    #[non_exhaustive]
    Folder { path: PathBuf, cause: io::Error },

    /// The operating system gave no thread.
    #[error("cannot start the relay's threads: {0}")]
    Threads(io::Error),
}

/// The message, since this is what `unwrap` and a `main` that returns the error print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
