//! The selected entity and the resources, section by section. A closed section reads nothing.

use egui::{CollapsingHeader, Ui};
use rankfile::{Entity, Error, Value, World};

use crate::edit::{Edit, Mode, Requests};
use crate::fields::Fields;
use crate::{links, list};

pub fn entity(ui: &mut Ui, world: &World, entity: Entity, mode: Mode, requests: &mut Requests) {
    let Some(group) = world.group_of(entity) else {
        ui.label(format!("{entity} is not alive."));
        return;
    };
    ui.horizontal_wrapped(|ui| {
        ui.strong(format!("Entity {entity}"));
        if mode == Mode::Edit {
            let mut enabled = world.is_enabled(entity);
            if ui.checkbox(&mut enabled, "Enabled").changed() {
                requests.edits.push(Edit::Enabled(entity, enabled));
            }
            if ui.button("Despawn").clicked() {
                requests.edits.push(Edit::Despawn(entity));
            }
        }
    });
    let ancestry = list::ancestry(world, entity);
    if ancestry.is_empty() {
        ui.label(format!("In group {group}"));
    } else {
        ui.label(format!("In group {group}, built from {ancestry}"));
    }

    // Each entity's widgets get ids of their own, so that text typed for one is never applied to another.
    ui.push_id(entity, |ui| {
        for name in world.components_of(entity) {
            if let Some(value) = section(ui, name, || world.field(entity, name, ""), mode, requests) {
                requests.edits.push(Edit::Component(entity, name, value));
            }
        }
        scripts(ui, world, entity, requests);
        links::targets(ui, world, entity, requests);
        links::holders(ui, world, entity, requests);
    });
}

fn scripts(ui: &mut Ui, world: &World, entity: Entity, requests: &mut Requests) {
    for id in world.scripts_of(entity) {
        ui.push_id(id, |ui| match world.script_value(id) {
            Ok((name, value)) => {
                section(ui, &format!("Script {name}"), || Ok(value), Mode::ReadOnly, requests);
            }
            Err(error) => {
                ui.label(error.to_string());
            }
        });
    }
}

pub fn resources(ui: &mut Ui, world: &World, mode: Mode, requests: &mut Requests) {
    for name in world.resource_names() {
        if let Some(value) = section(ui, name, || world.resource_field(name, ""), mode, requests) {
            requests.edits.push(Edit::Resource(name, value));
        }
    }
}

/// One value under a heading. Returns the new value if the user changed it.
fn section(
    ui: &mut Ui,
    heading: &str,
    read: impl FnOnce() -> Result<Value, Error>,
    mode: Mode,
    requests: &mut Requests,
) -> Option<Value> {
    let body = |ui: &mut Ui| match read() {
        Ok(mut value) => {
            let changed = Fields { mode, requests }.show(ui, &mut value);
            changed.then_some(value)
        }
        Err(error) => {
            ui.label(error.to_string());
            None
        }
    };
    CollapsingHeader::new(heading)
        .default_open(true)
        .show(ui, body)
        .body_returned
        .flatten()
}
