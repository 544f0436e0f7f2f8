//! Widgets that look inside a [`rankfile`] world, for any egui program.
//!
//! An [`Inspector`] lists entities, edits components and resources, and plots time and memory.
//! A [`Timeline`] pauses, steps and scrubs back. Neither needs the other.
//!
//! ```
//! use rankfile::prelude::*;
//! use rankfile_egui::{Inspector, Timeline};
//!
//! struct Game { world: World, schedule: Schedule, inspector: Inspector, timeline: Timeline }
//!
//! impl Game {
//!     fn frame(&mut self, ui: &mut egui::Ui) -> Result<(), rankfile::Error> {
//!         if self.timeline.begin_tick(&mut self.world) {
//!             self.schedule.run(&mut self.world)?;
//!         }
//!         egui::Panel::right("inspector").show(ui, |ui| {
//!             self.timeline.show(ui, &mut self.world);
//!             self.inspector.show(ui, &mut self.world, &self.schedule);
//!         });
//!         Ok(())
//!     }
//! }
//! ```
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod details;
mod edit;
mod fields;
mod inspector;
mod links;
mod list;
mod plots;
mod timeline;
mod tree;

pub use inspector::Inspector;
pub use timeline::Timeline;
