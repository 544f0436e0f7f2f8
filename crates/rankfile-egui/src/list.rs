//! The list of entities. Filters run as queries, and only the rows in view are described and drawn.

use std::collections::BTreeMap;

use egui::{Button, ComboBox, Grid, ScrollArea, TextEdit, Ui};
use rankfile::{DescriptorId, Entity, Group, Query, TypeName, World};

use crate::edit::Requests;
use crate::tree::Tree;

#[derive(Debug, Default)]
pub struct EntityList {
    search: String,
    group: Option<Group>,
    descriptor: Option<DescriptorId>,
    type_name: String,
    /// Whether the user wants a plain list even when no filter is set.
    flat: bool,
    tree: Tree,
    /// The entities that pass the filters. It is refilled in each frame, and kept only to reuse its memory.
    rows: Vec<Entity>,
}

impl EntityList {
    pub fn show(&mut self, ui: &mut Ui, world: &World, selected: Option<Entity>, requests: &mut Requests) {
        Grid::new("filters").num_columns(2).show(ui, |ui| {
            text_filter(ui, "Search", "any name, or a handle", &mut self.search);
            text_filter(ui, "Type name", "starts with", &mut self.type_name);
            choice(ui, "Group", &mut self.group, || world.groups(), Group::name);
            choice(
                ui,
                "Descriptor",
                &mut self.descriptor,
                || world.descriptors(),
                DescriptorId::name,
            );
        });
        let is_filtered = self.is_filtered();
        let as_tree = !is_filtered && !self.flat;
        if !as_tree {
            self.refresh(world);
        }
        ui.horizontal(|ui| {
            let count = if as_tree { world.len() } else { self.rows.len() };
            ui.label(format!("{count} of {} entities", world.len()));
            if !is_filtered {
                ui.toggle_value(&mut self.flat, "Flat");
            }
        });
        let area = ScrollArea::vertical()
            .id_salt("entities")
            .max_height(ui.available_height() * 0.3)
            .auto_shrink(false);
        if as_tree {
            self.tree.show(ui, area, world, selected, requests);
        } else {
            area.show_rows(ui, ui.spacing().interact_size.y, self.rows.len(), |ui, in_view| {
                for &entity in &self.rows[in_view] {
                    row(ui, title(world, entity), entity, selected, requests);
                }
            });
        }
    }

    fn is_filtered(&self) -> bool {
        let has_text = !self.search.trim().is_empty() || !self.type_name.is_empty();
        has_text || self.group.is_some() || self.descriptor.is_some()
    }

    fn refresh(&mut self, world: &World) {
        self.rows.clear();
        let mut query = match TypeName::new(&self.type_name) {
            Ok(base) => world.find_derived(&base).include_disabled(),
            Err(_) if self.type_name.is_empty() => everything(world),
            Err(_) => return,
        };
        if let Some(group) = self.group {
            query = query.in_group(group);
        }
        if let Some(descriptor) = self.descriptor {
            query = query.built_from(descriptor);
        }
        self.rows.extend(query);
        self.apply_search(world);
    }

    fn apply_search(&mut self, world: &World) {
        let needle = self.search.trim().to_lowercase();
        if needle.is_empty() {
            return;
        }
        let Some(last) = self.rows.last() else {
            return;
        };
        let named = slots_named(world, &needle, last.slot() as usize + 1);
        let slot = needle.parse::<u32>().ok();
        let handle = needle.parse::<Entity>().ok();
        self.rows
            .retain(|&row| named[row.slot() as usize] || Some(row.slot()) == slot || Some(row) == handle);
    }
}

pub fn everything(world: &World) -> Query<'_, Entity> {
    world.read::<Entity>().include_disabled()
}

/// For each of the first `slots` slots, whether one of its entity's names holds `needle`.
/// Text is compared once per name, not once per entity.
fn slots_named(world: &World, needle: &str, slots: usize) -> Vec<bool> {
    let holds_needle = |name: &str| name.to_lowercase().contains(needle);
    let mut named = vec![false; slots];
    let mut mark = |entity: Entity| {
        if let Some(flag) = named.get_mut(entity.slot() as usize) {
            *flag = true;
        }
    };
    for group in world.groups() {
        if holds_needle(group.name()) {
            everything(world).in_group(group).for_each(&mut mark);
        }
    }
    for descriptor in world.descriptors() {
        if holds_needle(descriptor.name()) {
            everything(world).built_from(descriptor).for_each(&mut mark);
        }
    }
    for component in world.component_stats() {
        if holds_needle(component.name) {
            everything(world).with_named(component.name).for_each(&mut mark);
        }
    }
    let mut compared = BTreeMap::new();
    for (entity, name) in world.read::<(Entity, &TypeName)>().include_disabled() {
        if *compared.entry(name).or_insert_with(|| holds_needle(name.as_str())) {
            mark(entity);
        }
    }
    named
}

fn text_filter(ui: &mut Ui, title: &str, hint: &str, text: &mut String) {
    let label = ui.label(title);
    ui.add(TextEdit::singleline(text).hint_text(hint)).labelled_by(label.id);
    ui.end_row();
}

/// A menu whose options are gathered only while it is open.
fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    title: &str,
    chosen: &mut Option<T>,
    options: impl FnOnce() -> Vec<T>,
    name: fn(T) -> &'static str,
) {
    let label = ui.label(title);
    let menu = ComboBox::from_id_salt(title)
        .selected_text(chosen.map_or("any", name))
        .show_ui(ui, |ui| {
            ui.selectable_value(chosen, None, "any");
            for option in options() {
                ui.selectable_value(chosen, Some(option), name(option));
            }
        });
    menu.response.labelled_by(label.id);
    ui.end_row();
}

/// A row that selects `entity` on a click.
pub fn row(ui: &mut Ui, title: String, entity: Entity, selected: Option<Entity>, requests: &mut Requests) {
    let row = Button::selectable(selected == Some(entity), title).truncate();
    if ui.add(row).clicked() {
        requests.select = Some(entity);
    }
}

/// The handle, any name as a child, then the type name or else the descriptors.
pub fn title(world: &World, entity: Entity) -> String {
    let kind = match world.get::<TypeName>(entity) {
        Some(name) => name.as_str().escape_debug().to_string(),
        None => ancestry(world, entity),
    };
    let mut title = entity.to_string();
    if let Some(name) = world.child_name(entity) {
        let colon = if kind.is_empty() { "" } else { ":" };
        title += &format!(" {}{colon}", name.escape_debug());
    }
    if !kind.is_empty() {
        title += &format!(" {kind}");
    }
    if !world.is_enabled(entity) {
        title.push_str(" (disabled)");
    }
    title
}

/// The names of the descriptors that the entity was built from.
pub fn ancestry(world: &World, entity: Entity) -> String {
    let names: Vec<_> = world.ancestry(entity).into_iter().map(DescriptorId::name).collect();
    names.join(", ")
}
