//! What saves, fragments and replays share: a header and a trailing hash. A payload is
//! looked at only once its length and hash are right.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_128;

use crate::{Error, LoadFailure};

/// The format that is written, and the newest that is read.
const VERSION: u32 = 1;
/// Eight bytes of magic, the version, and the payload's length.
const HEADER: usize = 8 + 4 + 8;
const TRAILER: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Envelope {
    magic: &'static [u8; 8],
    what: &'static str,
}

pub(crate) const SAVE: Envelope = Envelope {
    magic: b"RANKSAVE",
    what: "save",
};
pub(crate) const REPLAY: Envelope = Envelope {
    magic: b"RANKPLAY",
    what: "replay",
};
pub(crate) const FRAGMENT: Envelope = Envelope {
    magic: b"RANKFRAG",
    what: "fragment",
};

impl Envelope {
    /// The error for a damaged file.
    pub fn refuse(self, reason: impl std::fmt::Display) -> Error {
        self.refuse_as(LoadFailure::Damaged, reason)
    }

    pub fn refuse_as(self, kind: LoadFailure, reason: impl std::fmt::Display) -> Error {
        Error::Unreadable {
            kind,
            what: self.what,
            path: None,
            reason: reason.to_string(),
        }
    }

    /// The start of a file, to which the payload is appended before `close`.
    pub fn begin(self) -> Vec<u8> {
        [&self.magic[..], &VERSION.to_le_bytes(), &[0; 8]].concat()
    }

    pub fn close(bytes: &mut Vec<u8>) {
        let length = (bytes.len() - HEADER) as u64;
        bytes[HEADER - 8..HEADER].copy_from_slice(&length.to_le_bytes());
        bytes.extend(xxh3_128(bytes).to_le_bytes());
    }

    /// The length of the whole file, according to its header.
    fn length(self, bytes: &[u8]) -> Result<u64, Error> {
        if !self.magic.starts_with(&bytes[..bytes.len().min(8)]) {
            return Err(
                match [SAVE, REPLAY, FRAGMENT]
                    .into_iter()
                    .find(|other| bytes.starts_with(other.magic))
                {
                    Some(other) => self.refuse(format_args!("this is a {}, not a {}", other.what, self.what)),
                    None => self.refuse(format_args!("this is not a rankfile {}", self.what)),
                },
            );
        }
        let fields = bytes
            .get(8..)
            .and_then(|rest| rest.split_first_chunk())
            .and_then(|(version, rest)| Some((version, rest.first_chunk()?)));
        match fields.map(|(version, length)| (u32::from_le_bytes(*version), u64::from_le_bytes(*length))) {
            None => Err(self.refuse(format_args!("it is truncated: it ends after {} bytes", bytes.len()))),
            Some((VERSION, length)) => Ok(length.saturating_add((HEADER + TRAILER) as u64)),
            Some((0, _)) => Err(self.refuse("it is damaged: its format version is 0")),
            Some((version, _)) => Err(self.refuse_as(LoadFailure::NewerFormat, format_args!(
                "it has format {version}, which is newer than this program's {VERSION}: open it with a newer release"
            ))),
        }
    }

    pub fn check(self, bytes: &[u8]) -> Result<(), Error> {
        let (expected, found) = (self.length(bytes)?, bytes.len() as u64);
        if found < expected {
            return Err(self.refuse(format_args!("it is truncated: it has {found} of its {expected} bytes")));
        }
        let (body, hash) = bytes.split_at(bytes.len() - TRAILER);
        if found > expected || xxh3_128(body).to_le_bytes() != hash {
            return Err(self.refuse("it is damaged: its contents do not match its checksum"));
        }
        Ok(())
    }

    /// The payload of a file that passed `check`.
    pub fn payload(bytes: &[u8]) -> &[u8] {
        &bytes[HEADER..bytes.len() - TRAILER]
    }

    /// Reads a file, but of a foreign one no more than the header.
    pub fn read(self, path: &Path) -> Result<Vec<u8>, Error> {
        let failed = || Error::io("read", path);
        let (mut file, mut bytes) = (File::open(path).map_err(failed())?, Vec::new());
        Read::by_ref(&mut file)
            .take(HEADER as u64)
            .read_to_end(&mut bytes)
            .map_err(failed())?;
        file.take(self.length(&bytes)?)
            .read_to_end(&mut bytes)
            .map_err(failed())?;
        Ok(bytes)
    }
}
