//! An editor for a [`Value`]. Looking at a value never changes it, and long ones open in parts.

use std::fmt::Display;
use std::str::FromStr;

use egui::{CollapsingHeader, DragValue, Key, Label, Response, TextEdit, Ui};
use rankfile::Value;

use crate::edit::Requests;

/// The most rows that one heading opens.
const PAGE: usize = 32;
/// A drag goes through an `f64`, which would round integers beyond this.
const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

pub struct Fields<'a> {
    pub editable: bool,
    pub requests: &'a mut Requests,
}

impl Fields<'_> {
    /// Returns whether the user changed the value.
    pub fn show(&mut self, ui: &mut Ui, value: &mut Value) -> bool {
        match value {
            Value::Map(entries) => {
                let (keys, mut values): (Vec<_>, Vec<_>) = entries.iter_mut().unzip();
                self.rows(ui, &mut values, 0, &|index| keys[index].escape_debug().to_string())
            }
            Value::List(items) => self.rows(ui, &mut Vec::from_iter(items), 0, &|index| index.to_string()),
            Value::Null => false,
            _ => self.row(ui, "value", value),
        }
    }

    fn rows(&mut self, ui: &mut Ui, values: &mut [&mut Value], first: usize, name: &dyn Fn(usize) -> String) -> bool {
        let mut changed = false;
        if values.len() <= PAGE {
            for (index, value) in (first..).zip(values) {
                let name = name(index);
                changed |= ui.push_id(&name, |ui| self.row(ui, &name, value)).inner;
            }
            return changed;
        }
        let span = PAGE.pow((values.len() - 1).ilog(PAGE));
        for (first, part) in (first..).step_by(span).zip(values.chunks_mut(span)) {
            let heading = format!("{} to {}", name(first), name(first + part.len() - 1));
            let shown = CollapsingHeader::new(heading)
                .id_salt(first)
                .show(ui, |ui| self.rows(ui, part, first, name));
            changed |= shown.body_returned == Some(true);
        }
        changed
    }

    fn row(&mut self, ui: &mut Ui, name: &str, value: &mut Value) -> bool {
        let parts = value
            .as_list()
            .map(<[_]>::len)
            .or(value.as_map().map(|entries| entries.len()));
        if let Some(parts) = parts {
            let heading = CollapsingHeader::new(format!("{name} ({parts})"))
                .id_salt(name)
                .default_open(parts <= 4);
            return heading.show(ui, |ui| self.show(ui, value)).body_returned == Some(true);
        }
        let before = value.clone();
        let row = ui.horizontal(|ui| {
            let label = ui.add(Label::new(name).truncate());
            ui.add_space((84.0 - label.rect.width()).max(0.0));
            let widget = if self.editable {
                self.editor(ui, value)
            } else {
                plain(ui, value)
            };
            if let Some(entity) = value.as_entity()
                && ui.small_button("Go to").clicked()
            {
                self.requests.select = Some(entity);
            }
            if self.editable {
                widget.labelled_by(label.id).changed()
            } else {
                false
            }
        });
        row.inner && *value != before
    }

    fn editor(&mut self, ui: &mut Ui, value: &mut Value) -> Response {
        match value {
            Value::Bool(flag) => ui.checkbox(flag, ()),
            Value::Int(n) if n.unsigned_abs() < EXACT => {
                ui.add(DragValue::new(n).speed(0.2).update_while_editing(false))
            }
            Value::Int(n) => self.typed(ui, n),
            Value::Float(x) if x.is_finite() => {
                // Leaving the box parses its text, which must give back the very number that was shown.
                let old = *x;
                let parse = move |text: &str| {
                    if text == shortest(old) {
                        Some(old)
                    } else {
                        text.trim().parse().ok()
                    }
                };
                let drag = DragValue::new(x)
                    .speed((old.abs() * 0.005).max(0.01))
                    .update_while_editing(false);
                ui.add(drag.custom_formatter(|x, _| shortest(x)).custom_parser(parse))
            }
            Value::Float(x) => self.typed(ui, x),
            Value::String(text) => self.typed(ui, text),
            Value::Entity(entity) => self.typed(ui, entity),
            _ => plain(ui, value),
        }
    }

    /// A text box that commits when it is left, since half of a variant's name or a handle fits nothing.
    fn typed<T: Display + FromStr<Err: Display>>(&mut self, ui: &mut Ui, value: &mut T) -> Response {
        let id = ui.make_persistent_id("draft");
        let draft = ui.data_mut(|data| data.remove_temp::<String>(id));
        let mut text = draft.clone().unwrap_or_else(|| value.to_string());
        let mut response = ui.add(TextEdit::singleline(&mut text).id(id).desired_width(170.0));
        if draft.is_none() && !response.changed() {
            return response;
        }
        if response.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
        } else if response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape)) {
            match text.parse() {
                Ok(parsed) => {
                    *value = parsed;
                    response.mark_changed();
                }
                Err(cause) => self.requests.mistake = Some(format!("cannot use {text:?} here: {cause}")),
            }
        }
        response
    }
}

fn plain(ui: &mut Ui, value: &Value) -> Response {
    let text = if let Value::Float(x) = value {
        shortest(*x)
    } else {
        value.to_string()
    };
    ui.add(Label::new(egui::RichText::new(text).monospace()).truncate())
}

/// An `f32` arrives widened, and would show as 0.10000000149011612.
fn shortest(x: f64) -> String {
    if f64::from(x as f32) == x {
        format!("{:?}", x as f32)
    } else {
        format!("{x:?}")
    }
}
