//! Pause, step and scrub. The snapshots ascend by tick and all belong to one history.

use std::collections::VecDeque;
use std::fmt;

use egui::{Slider, Ui};
use rankfile::{Checksum, Snapshot, World};

/// Pauses and steps a world, and scrubs back through its last ticks.
///
/// Scrubbing pauses, and can go back and forth. Running or editing from an earlier tick drops the
/// ticks after it. A networked match has no use for a timeline: its peers would not follow.
///
/// ```
/// # use rankfile::prelude::*;
/// # let (mut world, mut schedule) = (World::new(), Schedule::new());
/// let mut timeline = rankfile_egui::Timeline::new(600);
/// timeline.set_paused(true);
/// if timeline.begin_tick(&mut world) {
///     schedule.run(&mut world)?;
/// }
/// assert_eq!(world.tick(), 0);
/// # Ok::<(), rankfile::Error>(())
/// ```
pub struct Timeline {
    snapshots: VecDeque<Snapshot>,
    capacity: usize,
    paused: bool,
    /// The ticks that the user has asked for while paused, and that have yet to run.
    pending_steps: u32,
    /// The state that the last scrub left. If the world differs from it, it has run or been edited.
    restored: Option<Checksum>,
    failure: Option<String>,
}

impl Timeline {
    /// A running timeline that keeps the last `capacity` states, and at least two.
    /// They are snapshots, which together take the memory of one world and of what changes in each tick.
    pub fn new(capacity: usize) -> Self {
        let capacity = capacity.max(2);
        Self {
            snapshots: VecDeque::new(),
            capacity,
            paused: false,
            pending_steps: 0,
            restored: None,
            failure: None,
        }
    }

    /// Whether ticks are held back.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Pauses or resumes, as the button does.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
        self.pending_steps = 0;
    }

    /// Call it whenever a tick is due, and run the tick if it returns true: it has then kept the
    /// world's state. While paused, it returns true once for each step asked for.
    #[must_use = "the tick must not run while the timeline is paused"]
    pub fn begin_tick(&mut self, world: &mut World) -> bool {
        if self.paused && self.pending_steps == 0 {
            return false;
        }
        self.pending_steps = self.pending_steps.saturating_sub(1);
        self.take_snapshot(world);
        true
    }

    /// Draws the buttons and the slider, and restores the tick that the user scrubs to.
    /// Call it between ticks. Returns whether it restored the world.
    pub fn show(&mut self, ui: &mut Ui, world: &mut World) -> bool {
        let now = world.tick();
        let first = self.snapshots.front().map_or(now, Snapshot::tick).min(now);
        let last = self.snapshots.back().map_or(now, Snapshot::tick).max(now);
        let mut wanted = now;
        ui.horizontal(|ui| {
            if ui.button(if self.paused { "Resume" } else { "Pause" }).clicked() {
                self.set_paused(!self.paused);
            }
            if ui.add_enabled(now > first, egui::Button::new("Back")).clicked() {
                wanted = now - 1;
            }
            if ui.button("Step").clicked() {
                self.paused = true;
                self.pending_steps += 1;
            }
        });
        ui.horizontal(|ui| {
            let label = ui.label("Tick");
            ui.spacing_mut().slider_width = (ui.available_width() - 70.0).max(60.0);
            let slider = Slider::new(&mut wanted, first..=last)
                .smart_aim(false)
                .update_while_editing(false);
            ui.add(slider).labelled_by(label.id);
        });
        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, failure);
        }
        if wanted == now {
            return false;
        }
        ui.ctx().request_repaint();
        self.scrub(world, wanted)
    }

    /// Call it if you adjust the world just after [`show`](Self::show) has restored it, as by a reload.
    /// The adjustment then does not count as an edit, so the user can still scrub forward.
    pub fn keep_later_ticks(&mut self, world: &mut World) {
        self.restored = self.restored.map(|_| world.checksum());
    }

    fn scrub(&mut self, world: &mut World, tick: u64) -> bool {
        self.set_paused(true);
        // Keep the present too, so that the user can come back to it.
        if self.restored != Some(world.checksum()) {
            self.take_snapshot(world);
        }
        let index = self
            .snapshots
            .partition_point(|snapshot| snapshot.tick() <= tick)
            .saturating_sub(1);
        self.failure = world
            .restore(&self.snapshots[index])
            .err()
            .map(|error| error.to_string());
        self.restored = Some(world.checksum());
        self.failure.is_none()
    }

    /// Makes the present the newest snapshot, and drops any later ones. A dropped snapshot is reused,
    /// so that only what has changed is copied.
    fn take_snapshot(&mut self, world: &mut World) {
        let past = self
            .snapshots
            .partition_point(|snapshot| snapshot.tick() < world.tick());
        let mut spare = self.snapshots.drain(past..).next();
        if self.snapshots.len() == self.capacity {
            spare = self.snapshots.pop_front();
        }
        let mut snapshot = spare.unwrap_or_default();
        world.snapshot_into(&mut snapshot);
        self.snapshots.push_back(snapshot);
        self.restored = None;
    }
}

impl fmt::Debug for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeline")
            .field("kept", &self.snapshots.len())
            .field("paused", &self.paused)
            .finish_non_exhaustive()
    }
}
