//! Replacing a file so that a crash leaves the old one or the new one.

use std::io;
use std::path::Path;

use crate::Error;

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, bytes).map_err(Error::io("write", path))
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use std::io::Write;

    // A rename would replace a device, and over a folder it fails only once the new file has a name.
    if path.metadata().is_ok_and(|there| !there.is_file()) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    let mut file = atomic_write_file::AtomicWriteFile::open(behind_links(path)?)?;
    file.write_all(bytes)?;
    file.commit()
}

/// The file that a path leads to. Unlike `canonicalize`, it follows a link to a file that is yet to be made.
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
fn behind_links(path: &Path) -> io::Result<std::path::PathBuf> {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;

    let mut path = path.to_owned();
    for _ in 0..=MAX_LINKS {
        let Ok(target) = path.read_link() else {
            return Ok(path);
        };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
fn replace(_: &Path, _: &[u8]) -> io::Result<()> {
    let reason = "this target has no files: store the bytes through the host";
    Err(io::Error::new(io::ErrorKind::Unsupported, reason))
}
