//! A widget for each parameter: a slider if it has both bounds.

use eframe::egui::emath::Numeric;
use eframe::egui::{ComboBox, DragValue, Response, Slider, SliderClamping, TextEdit, Ui};
use rankfile::{DeclaredField, Error, Value, World};

use crate::view::number;

/// Returns whether a parameter has changed.
pub fn show(ui: &mut Ui, world: &mut World) -> Result<bool, Error> {
    let Some(content) = world.content().cloned() else {
        return Ok(false);
    };
    let mut edits = Vec::new();
    for param in content.params() {
        let before = world.param(param.name)?;
        let label = ui.label(param.name);
        let mut value = before.clone();
        widget(ui, param, &mut value).labelled_by(label.id);
        // As text, a NaN equals itself.
        if value.to_string() != before.to_string() {
            edits.push((param.name, value));
        }
    }
    let changed = !edits.is_empty();
    for (name, value) in edits {
        let value = match value {
            Value::String(text) => content.parse_param(name, &text)?,
            value => value,
        };
        world.set_param(name, value)?;
    }
    Ok(changed)
}

fn widget(ui: &mut Ui, param: &DeclaredField, value: &mut Value) -> Response {
    match value {
        Value::Bool(flag) => ui.checkbox(flag, ""),
        Value::Int(int) => number_widget(ui, param, int),
        Value::Float(float) => number_widget(ui, param, float),
        Value::String(chosen) if !param.values.is_empty() => {
            let choices = ComboBox::from_id_salt(param.name).selected_text(&*chosen);
            let shown = choices.show_ui(ui, |ui| {
                for &choice in &param.values {
                    ui.selectable_value(chosen, choice.into(), choice);
                }
            });
            shown.response
        }
        _ => text_widget(ui, param, value),
    }
}

fn number_widget<N: Numeric>(ui: &mut Ui, param: &DeclaredField, value: &mut N) -> Response {
    let [min, max] = [&param.min, &param.max].map(|bound| bound.as_ref().and_then(number).map(N::from_f64));
    if let (Some(min), Some(max)) = (min, max) {
        let is_wide = min.to_f64() > 0.0 && max.to_f64() >= 1000.0 * min.to_f64();
        // To clamp always would also round a value that nobody has touched.
        let slider = Slider::new(value, min..=max).clamping(SliderClamping::Edits);
        return ui.add(slider.logarithmic(is_wide).update_while_editing(false));
    }
    let least_step = if N::INTEGRAL { 0.1 } else { 0.001 };
    let speed = number(&param.default).map_or(0.0, |default| default.abs() / 200.0);
    let field = DragValue::new(value)
        .range(min.unwrap_or(N::MIN)..=max.unwrap_or(N::MAX))
        .clamp_existing_to_range(false)
        .speed(speed.max(least_step));
    ui.add(field.update_while_editing(false))
}

/// Text as `--set` takes it, which applies when the field is left.
fn text_widget(ui: &mut Ui, param: &DeclaredField, value: &mut Value) -> Response {
    let id = ui.scope_id().with(param.name);
    let present = match value {
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    };
    let mut text = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(present);
    let response = ui.add(TextEdit::singleline(&mut text));
    if response.lost_focus() {
        *value = Value::String(text);
    } else if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
    }
    response
}
