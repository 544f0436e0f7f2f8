//! A layer's `color`: one for all, or chosen by each entity's components or by a field.

use std::collections::BTreeMap;

use rankfile::{Entity, Value, World};
use vello_cpu::color::{AlphaColor, Srgb, parse_color};

use super::names::{Amount, Field, Kind, number};
use super::table::{Table, each, entries, one_of, pair, text};

pub type Color = AlphaColor<Srgb>;

pub struct Coloring {
    rule: Rule,
    /// For the entities to which the rule gives no colour. Without it they are not drawn.
    otherwise: Option<Color>,
}

enum Rule {
    None,
    ByKind(Vec<(Kind, Color)>),
    ByValue(Field, BTreeMap<String, Color>),
    Ramp(Field, [Amount; 2], Vec<Color>),
}

pub fn color(value: &Value) -> Result<Color, String> {
    let name = text(value)?;
    let parsed = parse_color(name).map(|color| color.to_alpha_color());
    parsed.map_err(|_| format!("`{name}` is not a colour: write one as in CSS, like \"tomato\" or \"#e4572e\""))
}

impl Coloring {
    pub fn plain(color: Color) -> Self {
        Self {
            rule: Rule::None,
            otherwise: Some(color),
        }
    }

    pub fn read(value: &Value, world: &World) -> Result<Self, String> {
        if value.as_map().is_none() {
            return color(value).map(Self::plain);
        }
        let table = Table::new(value, &["has", "field", "values", "range", "ramp", "else"])?;
        let field = || table.required("field", |value| Field::read(value, world));
        let rule = match ["has", "field", "values", "range", "ramp"].map(|key| table.has(key)) {
            [true, false, false, false, false] => Rule::ByKind(table.required("has", |value| by_kind(value, world))?),
            [false, _, true, false, false] => {
                let field = field()?;
                let colors = table.required("values", |value| by_value(value, &field, world))?;
                Rule::ByValue(field, colors)
            }
            [false, _, false, _, true] => Rule::Ramp(
                field()?,
                table.required("range", |value| pair(value, |bound| Amount::read(bound, world)))?,
                table.required("ramp", ramp)?,
            ),
            _ => return Err("give either `has`, or `field` and `values`, or `field`, `range` and `ramp`".into()),
        };
        let otherwise = table.optional("else", color)?;
        Ok(Self { rule, otherwise })
    }

    pub fn of(&self, world: &World, entity: Entity) -> Result<Option<Color>, String> {
        let chosen = match &self.rule {
            Rule::None => None,
            Rule::ByKind(colors) => {
                let found = colors.iter().find(|(kind, _)| kind.includes(world, entity));
                found.map(|&(_, color)| color)
            }
            Rule::ByValue(field, colors) => {
                let key = field.of(world, entity, "an int, a bool or text", as_key)?;
                key.and_then(|key| colors.get(&key).copied())
            }
            Rule::Ramp(field, [low, high], colors) => {
                let (low, high) = (low.now(world)?, high.now(world)?);
                let value = field.of(world, entity, "a number", number)?;
                let value = value.filter(|value| !value.is_nan());
                value.map(|value| along(colors, (value - low) / (high - low)))
            }
        };
        Ok(chosen.or(self.otherwise))
    }

    /// What the colours mean. `all` is what to call the layer's entities as a whole.
    pub fn legend(&self, all: &str) -> Vec<(String, Color)> {
        let (mut legend, rest): (Vec<_>, _) = match &self.rule {
            Rule::None | Rule::Ramp(..) => (Vec::new(), all),
            Rule::ByKind(colors) => {
                let named = colors.iter().map(|(kind, color)| (kind.name().into(), *color));
                (named.collect(), "others")
            }
            Rule::ByValue(field, colors) => {
                // A word speaks for itself, and a number or a bool does not.
                let label = |value: &String| match value.parse::<i64>().is_ok() || value.parse::<bool>().is_ok() {
                    true => format!("{field} = {value}"),
                    false => value.clone(),
                };
                (
                    colors.iter().map(|(value, color)| (label(value), *color)).collect(),
                    "others",
                )
            }
        };
        if let Some(color) = self.otherwise
            && !rest.is_empty()
        {
            legend.push((rest.into(), color));
        }
        legend
    }
}

fn by_name(value: &Value) -> Result<BTreeMap<String, Color>, String> {
    let colors = entries(value)?.iter();
    colors.map(|(name, value)| Ok((name.clone(), color(value)?))).collect()
}

/// Refuses a value that the field's declaration rules out.
fn by_value(value: &Value, field: &Field, world: &World) -> Result<BTreeMap<String, Color>, String> {
    let colors = by_name(value)?;
    if let Some(declared) = field.declared(world) {
        for key in colors.keys() {
            match declared.type_name {
                "enum" => one_of("value", key, &declared.values)?,
                "bool" => one_of("value", key, &["false", "true"])?,
                "int" if key.parse::<i64>().is_err() => return Err(format!("`{field}` is an int, and `{key}` is not")),
                _ => {}
            }
        }
    }
    Ok(colors)
}

fn by_kind(value: &Value, world: &World) -> Result<Vec<(Kind, Color)>, String> {
    let colors = by_name(value)?.into_iter();
    colors
        .map(|(name, color)| Ok((Kind::named(&name, world)?, color)))
        .collect()
}

fn ramp(value: &Value) -> Result<Vec<Color>, String> {
    let colors = each(value, color)?;
    if colors.len() < 2 {
        return Err("a ramp needs two colours or more".into());
    }
    Ok(colors)
}

fn as_key(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Int(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The colour at a fraction of a ramp. An empty range, whose fraction is NaN, gives the first.
fn along(colors: &[Color], fraction: f64) -> Color {
    let fraction = if fraction.is_nan() {
        0.0
    } else {
        fraction.clamp(0.0, 1.0)
    };
    let place = fraction * (colors.len() - 1) as f64;
    let index = (place as usize).min(colors.len() - 2);
    colors[index].lerp_rect(colors[index + 1], (place - index as f64) as f32)
}
