//! Replays and their file: a save, the content, and for each tick its inputs and its checksum.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use crate::state::format::{Envelope, Parse, REPLAY, below, count, ensure, write_atomically};
use crate::value::{Decoder, Encoder};
use crate::{Checksum, Error, Project, Save};

#[derive(Clone)]
pub(super) struct RecordedTick {
    /// The index of the project in force.
    pub project: Option<usize>,
    /// Each a section with a resource's name and value.
    pub inputs: Vec<Vec<u8>>,
    /// Of the state after the tick.
    pub checksum: Checksum,
}

/// A recorded run. Make one with a [`Recorder`](crate::Recorder), and play it with a
/// [`Playback`](crate::Playback).
#[derive(Clone)]
pub struct Replay {
    pub(super) start: Save,
    /// The index of the project that `start` was saved under.
    pub(super) project: Option<usize>,
    pub(super) projects: Vec<Project>,
    pub(super) ticks: Vec<RecordedTick>,
}

impl Replay {
    /// The ticks that it covers. Played to the end, the world's tick is the end of the range.
    pub fn ticks(&self) -> Range<u64> {
        self.start.tick()..self.start.tick().saturating_add(self.ticks.len() as u64)
    }

    /// The project that was loaded when the recording began.
    pub fn project(&self) -> Option<&Project> {
        self.project.map(|index| &self.projects[index])
    }

    /// The bytes of the file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let index = |project: Option<usize>| project.map_or(0, |index| index as u64 + 1);
        let mut encoder = Encoder::new();
        encoder.bytes(self.start.as_bytes());
        encoder.varint(self.projects.len() as u64);
        for project in &self.projects {
            encoder.varint(project.files().len() as u64);
            for (path, text) in project.files() {
                encoder.text(path);
                encoder.text(text);
            }
        }
        encoder.varint(index(self.project));
        for tick in &self.ticks {
            encoder.varint(index(tick.project));
            encoder.varint(tick.inputs.len() as u64);
            for input in &tick.inputs {
                encoder.bytes(input);
            }
            let checksum = u128::from(tick.checksum);
            encoder.word(checksum as u64);
            encoder.word((checksum >> 64) as u64);
        }
        let mut bytes = REPLAY.begin();
        encoder.finish(&mut bytes);
        Envelope::close(&mut bytes);
        bytes
    }

    /// Reads the bytes of a replay.
    ///
    /// # Errors
    /// If they are truncated, damaged, of a newer format, or no replay at all.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        REPLAY.check(bytes)?;
        let mut payload = Envelope::payload(bytes);
        let mut decoder = Decoder::section(&mut payload).map_err(|cause| REPLAY.refuse(cause))?;
        let start = Save::from_bytes(decoder.bytes().map_err(|cause| REPLAY.refuse(cause))?.into())?;
        ensure(payload.is_empty(), "it has bytes that belong to nothing")
            .and_then(|()| Self::decode(start, &mut decoder))
            .map_err(|cause| REPLAY.refuse(cause))
    }

    fn decode(start: Save, decoder: &mut Decoder<'_>) -> Parse<Self> {
        let mut projects = Vec::new();
        for _ in 0..count(decoder, 1)? {
            let files = (0..count(decoder, 2)?).map(|_| Ok((decoder.text()?, decoder.text()?)));
            projects.push(Project::from_files(files.collect::<Parse<Vec<_>>>()?));
        }
        let index = |decoder: &mut Decoder<'_>| {
            below(decoder, projects.len() + 1, "a tick names a project that is not there")
                .map(|index| index.checked_sub(1))
        };
        let (project, mut ticks) = (index(decoder)?, Vec::new());
        while decoder.remaining() != 0 {
            let project = index(decoder)?;
            let inputs = (0..count(decoder, 1)?)
                .map(|_| decoder.bytes().map(Vec::from))
                .collect::<Parse<_>>()?;
            let checksum = u128::from(decoder.word()?) | u128::from(decoder.word()?) << 64;
            ticks.push(RecordedTick {
                project,
                inputs,
                checksum: checksum.into(),
            });
        }
        ensure(
            start.tick().checked_add(ticks.len() as u64).is_some(),
            "its ticks run past the last one",
        )?;
        Ok(Self {
            start,
            project,
            projects,
            ticks,
        })
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, and as for [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        REPLAY
            .read(path.as_ref())
            .and_then(|bytes| Self::from_bytes(&bytes))
            .map_err(|error| error.in_file(path.as_ref()))
    }

    /// Writes a file atomically, as [`Save::write`] does.
    ///
    /// # Errors
    /// If the file system refuses.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path.as_ref(), &self.to_bytes())
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("ticks", &self.ticks())
            .finish_non_exhaustive()
    }
}
