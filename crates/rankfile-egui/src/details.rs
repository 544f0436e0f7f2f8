//! The selected entity and the resources, section by section. A closed section reads nothing.

use egui::{CollapsingHeader, ScrollArea, Ui};
use rankfile::{Entity, Error, Value, World};

use crate::edit::{Edit, Requests};
use crate::fields::Fields;
use crate::list;

pub fn entity(ui: &mut Ui, world: &World, entity: Entity, editable: bool, requests: &mut Requests) {
    let Some(group) = world.group_of(entity) else {
        ui.label(format!("{entity} is not alive."));
        return;
    };
    ui.horizontal_wrapped(|ui| {
        ui.strong(format!("Entity {entity}"));
        if editable {
            let mut enabled = world.is_enabled(entity);
            if ui.checkbox(&mut enabled, "Enabled").changed() {
                requests.edits.push(Edit::Enabled(entity, enabled));
            }
            if ui.button("Despawn").clicked() {
                requests.edits.push(Edit::Despawn(entity));
            }
        }
    });
    ui.label(match list::ancestry(world, entity).as_str() {
        "" => format!("In group {group}"),
        ancestry => format!("In group {group}, built from {ancestry}"),
    });

    // With ids of its own, text typed for one entity can never be committed to the next.
    ui.push_id(entity, |ui| {
        for name in world.components_of(entity) {
            if let Some(value) = section(ui, name, || world.field(entity, name, ""), editable, requests) {
                requests.edits.push(Edit::Component(entity, name, value));
            }
        }
        for id in world.scripts_of(entity) {
            ui.push_id(id, |ui| match world.script_value(id) {
                Ok((name, value)) => _ = section(ui, &format!("Script {name}"), || Ok(value), false, requests),
                Err(error) => _ = ui.label(error.to_string()),
            });
        }
        let children: Vec<_> = world.children(entity).include_disabled().into_iter().collect();
        if !children.is_empty() {
            let header = CollapsingHeader::new(format!("Children ({})", children.len())).id_salt("$children");
            header.default_open(true).show(ui, |ui| {
                let area = ScrollArea::vertical().max_height(160.0).auto_shrink([false, true]);
                list::rows(ui, area, world, &children, None, requests);
            });
        }
    });
}

pub fn resources(ui: &mut Ui, world: &World, editable: bool, requests: &mut Requests) {
    for name in world.resource_names() {
        if let Some(value) = section(ui, name, || world.resource_field(name, ""), editable, requests) {
            requests.edits.push(Edit::Resource(name, value));
        }
    }
}

/// One value under a heading. Returns the new value if the user changed it.
fn section(
    ui: &mut Ui,
    heading: &str,
    read: impl FnOnce() -> Result<Value, Error>,
    editable: bool,
    requests: &mut Requests,
) -> Option<Value> {
    let body = |ui: &mut Ui| {
        let mut value = read().inspect_err(|error| _ = ui.label(error.to_string())).ok()?;
        Fields { editable, requests }.show(ui, &mut value).then_some(value)
    };
    CollapsingHeader::new(heading)
        .default_open(true)
        .show(ui, body)
        .body_returned
        .flatten()
}
