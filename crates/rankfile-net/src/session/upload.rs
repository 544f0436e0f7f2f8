//! Giving a save to the relay. It is made on another thread where there are threads, so that the donor plays on.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use bytes::Bytes;
use rankfile::Save;

use super::link::Link;
use crate::window::Window;
use crate::wire::{CHUNK_BYTES, Request};

pub(super) struct Upload {
    pub transfer: u64,
    pub window: Window,
    save: Progress,
}

enum Progress {
    Making(Receiver<Result<Save, rankfile::Error>>),
    Sending { rest: Bytes, total: u64 },
}

impl Upload {
    pub fn begin(
        transfer: u64,
        saver: impl FnOnce() -> Result<Save, rankfile::Error> + Send + 'static,
        may_use_thread: bool,
    ) -> Self {
        let (done, made) = mpsc::channel();
        let job = move || _ = done.send(saver());
        if may_use_thread && cfg!(not(target_family = "wasm")) {
            // If no thread starts, the channel closes, which `send` reports.
            _ = std::thread::Builder::new().name("rankfile-save".into()).spawn(job);
        } else {
            job();
        }
        Self {
            transfer,
            window: Window::default(),
            save: Progress::Making(made),
        }
    }

    /// Sends what it can. Returns whether anything is left to send.
    pub fn send(&mut self, link: &mut Link, now: Duration) -> bool {
        let transfer = self.transfer;
        if let Progress::Making(made) = &self.save {
            let made = match made.try_recv() {
                Ok(made) => made.map_err(|error| error.to_string()),
                Err(TryRecvError::Empty) => return true,
                Err(TryRecvError::Disconnected) => Err("the thread that was to save it failed".into()),
            };
            match made {
                Ok(save) => {
                    let rest = Bytes::from(save.into_bytes());
                    let total = rest.len() as u64;
                    self.save = Progress::Sending { rest, total };
                }
                Err(reason) => {
                    let reason = Some(super::shortened(reason));
                    link.send(&Request::CannotSave { transfer, reason });
                    return false;
                }
            }
        }
        let Progress::Sending { rest, total } = &mut self.save else {
            unreachable!("the save has been made");
        };
        while self.window.is_open() && !rest.is_empty() {
            let (total, bytes) = (*total, rest.split_to(rest.len().min(CHUNK_BYTES)));
            link.send(&Request::Chunk { transfer, total, bytes });
            self.window.note_sent(now);
        }
        !rest.is_empty()
    }
}
