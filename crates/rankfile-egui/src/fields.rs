//! An editor for a [`Value`]. Looking at a value never changes it, and long ones open in parts.

use std::fmt::Display;
use std::str::FromStr;

use egui::{CollapsingHeader, DragValue, Key, Label, Response, TextEdit, Ui};
use rankfile::Value;

use crate::edit::{Mode, Requests};

/// The most rows that one heading opens.
const ROWS_PER_HEADING: usize = 32;
/// A drag goes through an `f64`, which would round integers beyond this.
const DRAG_LIMIT: u64 = 1 << f64::MANTISSA_DIGITS;
/// A list or a map with at most this many items starts open.
const FEW_ITEMS: usize = 4;
const LABEL_WIDTH: f32 = 84.0;

pub struct Fields<'a> {
    pub mode: Mode,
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

    /// Shows the items from index `first` on. Too many are split among headings, and those again if need be.
    fn rows(&mut self, ui: &mut Ui, values: &mut [&mut Value], first: usize, name: &dyn Fn(usize) -> String) -> bool {
        let mut changed = false;
        if values.len() <= ROWS_PER_HEADING {
            for (index, value) in (first..).zip(values) {
                let name = name(index);
                changed |= ui.push_id(&name, |ui| self.row(ui, &name, value)).inner;
            }
            return changed;
        }
        let part_len = ROWS_PER_HEADING.pow((values.len() - 1).ilog(ROWS_PER_HEADING));
        for (first, part) in (first..).step_by(part_len).zip(values.chunks_mut(part_len)) {
            let heading = format!("{} to {}", name(first), name(first + part.len() - 1));
            let shown = CollapsingHeader::new(heading)
                .id_salt(first)
                .show(ui, |ui| self.rows(ui, part, first, name));
            changed |= shown.body_returned == Some(true);
        }
        changed
    }

    fn row(&mut self, ui: &mut Ui, name: &str, value: &mut Value) -> bool {
        let len = match value {
            Value::List(items) => items.len(),
            Value::Map(entries) => entries.len(),
            _ => return ui.horizontal(|ui| self.single_value(ui, name, value)).inner,
        };
        let heading = CollapsingHeader::new(format!("{name} ({len})"))
            .id_salt(name)
            .default_open(len <= FEW_ITEMS);
        heading.show(ui, |ui| self.show(ui, value)).body_returned == Some(true)
    }

    fn single_value(&mut self, ui: &mut Ui, name: &str, value: &mut Value) -> bool {
        let label = ui.add(Label::new(name).truncate());
        ui.add_space((LABEL_WIDTH - label.rect.width()).max(0.0));
        let mut changed = false;
        if self.mode == Mode::Edit {
            let before = value.clone();
            let editor = self.editor(ui, value).labelled_by(label.id);
            changed = editor.changed() && *value != before;
        } else {
            read_only(ui, value);
        }
        if let Some(entity) = value.as_entity()
            && ui.small_button("Go to").clicked()
        {
            self.requests.select = Some(entity);
        }
        changed
    }

    fn editor(&mut self, ui: &mut Ui, value: &mut Value) -> Response {
        match value {
            Value::Bool(flag) => ui.checkbox(flag, ()),
            Value::Int(n) if n.unsigned_abs() < DRAG_LIMIT => {
                ui.add(DragValue::new(n).speed(0.2).update_while_editing(false))
            }
            Value::Int(n) => self.text_box(ui, n),
            Value::Float(x) if x.is_finite() => drag_float(ui, x),
            Value::Float(x) => self.text_box(ui, x),
            Value::String(text) => self.text_box(ui, text),
            Value::Entity(entity) => self.text_box(ui, entity),
            _ => read_only(ui, value),
        }
    }

    /// The text is a draft until the user leaves the box, since a half-typed name or handle is no valid value.
    fn text_box<T: Display + FromStr<Err: Display>>(&mut self, ui: &mut Ui, value: &mut T) -> Response {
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
                Err(cause) => self.requests.parse_error = Some(format!("cannot use {text:?} here: {cause}")),
            }
        }
        response
    }
}

fn drag_float(ui: &mut Ui, number: &mut f64) -> Response {
    // Leaving the box parses its text, which must give back the very number that was shown.
    let shown = *number;
    let parse = move |text: &str| {
        if text == float_text(shown) {
            Some(shown)
        } else {
            text.trim().parse().ok()
        }
    };
    let drag = DragValue::new(number)
        .speed((shown.abs() * 0.005).max(0.01))
        .update_while_editing(false);
    ui.add(drag.custom_formatter(|x, _| float_text(x)).custom_parser(parse))
}

fn read_only(ui: &mut Ui, value: &Value) -> Response {
    let text = if let Value::Float(x) = value {
        float_text(*x)
    } else {
        value.to_string()
    };
    ui.add(Label::new(egui::RichText::new(text).monospace()).truncate())
}

/// Prints an `f32` as one. It arrives as an `f64`, in which 0.1 would show as 0.10000000149011612.
fn float_text(x: f64) -> String {
    if f64::from(x as f32) == x {
        format!("{:?}", x as f32)
    } else {
        format!("{x:?}")
    }
}
