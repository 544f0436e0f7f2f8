//! What the selected entity points at, and what points at it. A click selects the other end.

use std::ops::Range;

use egui::{CollapsingHeader, ScrollArea, Ui};
use rankfile::{Entity, World};

use crate::edit::Requests;
use crate::list;

pub fn targets(ui: &mut Ui, world: &World, holder: Entity, requests: &mut Requests) {
    let links = world.links_of(holder);
    section(ui, "Links", links.len(), |ui, in_view| {
        for &(link, target) in &links[in_view] {
            let title = format!("{link}: {}", list::title(world, target));
            list::row(ui, title, target, None, requests);
        }
    });
}

/// A section for each link by which something points at `target`.
pub fn holders(ui: &mut Ui, world: &World, target: Entity, requests: &mut Requests) {
    for link in world.link_names() {
        let holders = world.linked_named(link, target).expect("the world lists it as a link");
        let holders = holders.include_disabled();
        let heading = match link {
            "Parent" => "Children".to_owned(),
            _ => format!("Holders of {link}"),
        };
        section(ui, &heading, holders.count(), |ui, in_view| {
            for holder in holders.into_iter().skip(in_view.start).take(in_view.len()) {
                list::row(ui, list::title(world, holder), holder, None, requests);
            }
        });
    }
}

/// `count` rows under a heading, of which `draw` is given those in view. With no rows there is no heading.
fn section(ui: &mut Ui, heading: &str, count: usize, draw: impl FnOnce(&mut Ui, Range<usize>)) {
    if count == 0 {
        return;
    }
    let header = CollapsingHeader::new(format!("{heading} ({count})")).id_salt(("links", heading));
    header.default_open(true).show(ui, |ui| {
        let area = ScrollArea::vertical().max_height(160.0).auto_shrink([false, true]);
        area.show_rows(ui, ui.spacing().interact_size.y, count, draw);
    });
}
