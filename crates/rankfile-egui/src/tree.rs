//! The entities as a tree, with children under their parents.
//!
//! No list of rows is built. They are counted a block at a time, and walked only as far as the last one in view.

use std::collections::{BTreeMap, BTreeSet};

use egui::accesskit::Role;
use egui::collapsing_header::paint_default_icon;
use egui::{ScrollArea, Sense, Ui, WidgetInfo, vec2};
use rankfile::{Entity, Parent, Query, Without, World};

use crate::edit::Requests;
use crate::list;

/// Deeper rows show their depth as a number, so that they stay within a side panel.
const MAX_INDENTS: usize = 8;

#[derive(Debug, Default)]
pub struct Tree {
    unfolded: BTreeSet<Entity>,
}

struct Row {
    entity: Entity,
    depth: usize,
}

impl Tree {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        area: ScrollArea,
        world: &World,
        selected: Option<Entity>,
        requests: &mut Requests,
    ) {
        self.unfolded.retain(|&entity| world.contains(entity));
        area.show_rows(
            ui,
            ui.spacing().interact_size.y,
            self.count_rows(world),
            |ui, in_view| {
                let rows: Vec<_> = self.rows(world).skip(in_view.start).take(in_view.len()).collect();
                for Row { entity, depth } in rows {
                    ui.horizontal(|ui| {
                        ui.add_space(depth.min(MAX_INDENTS) as f32 * ui.spacing().icon_width);
                        self.arrow(ui, world, entity);
                        if depth > MAX_INDENTS {
                            ui.weak(format!("depth {depth}"));
                        }
                        list::row(ui, list::title(world, entity), entity, selected, requests);
                    });
                }
            },
        );
    }

    /// The roots, and the children of each unfolded entity that is not itself folded away.
    fn count_rows(&self, world: &World) -> usize {
        let mut by_parent: BTreeMap<Option<Entity>, Vec<Entity>> = BTreeMap::new();
        for &entity in &self.unfolded {
            let parent = world.get::<Parent>(entity).map(|parent| parent.0);
            by_parent.entry(parent).or_default().push(entity);
        }
        let mut count = roots(world).count();
        let mut pending = by_parent.remove(&None).unwrap_or_default();
        while let Some(entity) = pending.pop() {
            count += children(world, entity).count();
            pending.extend(by_parent.remove(&Some(entity)).unwrap_or_default());
        }
        count
    }

    /// The rows from the top, depth first.
    fn rows(&self, world: &World) -> impl Iterator<Item = Row> {
        let mut roots = roots(world).into_iter();
        let mut path = Vec::new();
        std::iter::from_fn(move || {
            let entity = loop {
                let Some(siblings) = path.last_mut() else {
                    break roots.next()?;
                };
                if let Some(sibling) = Iterator::next(siblings) {
                    break sibling;
                }
                path.pop();
            };
            let depth = path.len();
            if self.unfolded.contains(&entity) {
                path.push(children(world, entity).into_iter());
            }
            Some(Row { entity, depth })
        })
    }

    /// The arrow that folds and unfolds an entity, or a gap as wide if it has no children.
    fn arrow(&mut self, ui: &mut Ui, world: &World, entity: Entity) {
        let (_, place) = ui.allocate_space(vec2(ui.spacing().icon_width, ui.spacing().icon_width));
        if children(world, entity).is_empty() {
            return;
        }
        let arrow = ui.interact(place, ui.scope_id().with(entity), Sense::click());
        if arrow.clicked() {
            if !self.unfolded.remove(&entity) {
                self.unfolded.insert(entity);
            }
            ui.ctx().request_repaint();
        }
        let is_unfolded = self.unfolded.contains(&entity);
        let verb = if is_unfolded { "Fold" } else { "Unfold" };
        arrow
            .widget_info(|| WidgetInfo::labeled(Role::DisclosureTriangle, ui.is_enabled(), format!("{verb} {entity}")));
        paint_default_icon(ui, f32::from(is_unfolded), &arrow);
    }
}

fn roots(world: &World) -> Query<'_, Entity, ((), Without<Parent>)> {
    list::everything(world).without::<Parent>()
}

fn children(world: &World, parent: Entity) -> Query<'_, Entity> {
    world.children(parent).include_disabled()
}
