//! The inspector's tabs, its selection, and the one place where it writes to a world.

use egui::{ScrollArea, Ui};
use rankfile::{Entity, Schedule, World};

use crate::details;
use crate::edit::{Mode, Requests};
use crate::list::EntityList;
use crate::plots::Plots;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Entities,
    Resources,
    Performance,
}

/// Shows a world's entities, resources, time and memory. Keep one from frame to frame.
///
/// It fills the space that it is given, and suits a side panel about 320 points wide.
#[derive(Debug, Default)]
pub struct Inspector {
    tab: Tab,
    list: EntityList,
    plots: Plots,
    selected: Option<Entity>,
    /// Why the last edit was refused.
    refusal: Option<String>,
}

impl Inspector {
    /// An inspector with nothing selected.
    pub fn new() -> Self {
        Self::default()
    }

    /// The selected entity, which may have been despawned since.
    pub fn selected(&self) -> Option<Entity> {
        self.selected
    }

    /// Selects an entity, as a click on its row does, or clears the selection.
    pub fn select(&mut self, entity: Option<Entity>) {
        self.selected = entity;
        self.refusal = None;
        if entity.is_some() {
            self.tab = Tab::Entities;
        }
    }

    /// Draws the inspector and applies the user's edits. Call it between ticks.
    ///
    /// Returns whether an edit was applied. An edit is not an input, so a replay that is being
    /// recorded does not hold it. One that the world refuses changes nothing and shows its error.
    pub fn show(&mut self, ui: &mut Ui, world: &mut World, schedule: &Schedule) -> bool {
        let mut edited = false;
        for edit in self.draw(ui, world, schedule, Mode::Edit).edits {
            match edit.apply(world) {
                Ok(()) => {
                    edited = true;
                    self.refusal = None;
                }
                Err(error) => self.refusal = Some(error.to_string()),
            }
            ui.ctx().request_repaint();
        }
        edited
    }

    /// Draws the inspector with edits off: for a networked match or a replay, which an edit would
    /// put out of step.
    pub fn show_read_only(&mut self, ui: &mut Ui, world: &World, schedule: &Schedule) {
        self.draw(ui, world, schedule, Mode::ReadOnly);
    }

    fn draw(&mut self, ui: &mut Ui, world: &World, schedule: &Schedule, mode: Mode) -> Requests {
        let mut requests = Requests::default();
        self.plots.sample(world.tick(), schedule);
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Entities, "Entities");
            ui.selectable_value(&mut self.tab, Tab::Resources, "Resources");
            ui.selectable_value(&mut self.tab, Tab::Performance, "Performance");
            if mode == Mode::ReadOnly {
                ui.label("read-only");
            }
        });
        ui.separator();
        if self.tab == Tab::Entities {
            self.list.show(ui, world, self.selected, &mut requests);
            ui.separator();
        }
        // The scope is there even without an error, so that the widgets below keep their ids when one comes or goes.
        ui.scope(|ui| {
            if let Some(refusal) = &self.refusal {
                ui.colored_label(ui.visuals().error_fg_color, refusal);
            }
        });
        ScrollArea::vertical()
            .id_salt(self.tab as u8)
            .auto_shrink(false)
            .show(ui, |ui| match (self.tab, self.selected) {
                (Tab::Entities, Some(entity)) => details::entity(ui, world, entity, mode, &mut requests),
                (Tab::Entities, None) => {
                    ui.label("Select an entity to see its components.");
                }
                (Tab::Resources, _) => details::resources(ui, world, mode, &mut requests),
                (Tab::Performance, _) => self.plots.show(ui, world),
            });
        if requests.select.is_some() {
            self.select(requests.select);
            ui.ctx().request_repaint();
        }
        if requests.parse_error.is_some() {
            self.refusal = requests.parse_error.take();
            ui.ctx().request_repaint();
        }
        requests
    }
}
