//! Running a simulation again: from a recording, or beside copies of itself.
#![forbid(unsafe_code)]

mod file;
mod playback;
mod recorder;
mod verify;

pub use file::Replay;
pub use playback::Playback;
pub use recorder::Recorder;
pub use verify::Verify;
