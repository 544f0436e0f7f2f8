//! One field of what a file declares, and the values that it takes.

use std::collections::BTreeMap;

use crate::derived::links::OnDead;
use crate::derived::space::torus::MAX_LENGTH;
use crate::text::suggestion;
use crate::value::MAX_DEPTH;
use crate::{Value, ValueError};

/// Half as deep as a save can nest, which leaves room for what wraps a field in a save.
pub(crate) const MAX_NESTING: usize = MAX_DEPTH / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "files"), allow(dead_code, reason = "only the loader declares fields"))]
pub(crate) enum FieldType {
    Bool,
    Int,
    Float,
    String,
    Entity,
    List,
    Map,
    Any,
    Enum,
    Vec2,
    Vec3,
}

impl FieldType {
    #[cfg(feature = "files")]
    pub const ALL: [Self; 11] = [
        Self::Bool,
        Self::Int,
        Self::Float,
        Self::String,
        Self::Entity,
        Self::List,
        Self::Map,
        Self::Any,
        Self::Enum,
        Self::Vec2,
        Self::Vec3,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::String => "string",
            Self::Entity => "entity",
            Self::List => "list",
            Self::Map => "map",
            Self::Any => "any",
            Self::Enum => "enum",
            Self::Vec2 => "vec2",
            Self::Vec3 => "vec3",
        }
    }

    /// How many coordinates it has, if it is a vector.
    pub fn axes(self) -> Option<usize> {
        match self {
            Self::Vec2 => Some(2),
            Self::Vec3 => Some(3),
            _ => None,
        }
    }

    #[cfg(feature = "files")]
    pub fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }
}

/// What a field asks of a value beyond its type. In a list, the bounds and the choices apply to each item.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Constraints {
    /// The type of a list's items.
    pub of: Option<FieldType>,
    /// Integers if the numbers are, and otherwise floats.
    pub min: Option<Value>,
    pub max: Option<Value>,
    /// An enum's choices.
    pub values: Vec<&'static str>,
    /// Whether it is a parameter that gives a length of the space.
    pub is_length: bool,
}

impl Constraints {
    /// The value as a place of this type stores it, or why it does not fit.
    #[inline]
    fn accept(&self, kind: FieldType, value: Value) -> Result<Value, String> {
        match (kind, value) {
            (FieldType::Float, Value::Int(int)) => self.bounded(Value::Float(int as f64)),
            (FieldType::Float, value @ Value::Float(_)) | (FieldType::Int, value @ Value::Int(_)) => {
                self.bounded(value)
            }
            (FieldType::Entity, Value::String(text)) => match crate::base::placeholder::for_text(&text) {
                Some(entity) => Ok(entity.into()),
                None => Err(mismatch(kind, &Value::String(text))),
            },
            (FieldType::Enum, Value::String(text)) => self.chosen(text),
            (FieldType::Vec2 | FieldType::Vec3, Value::List(items)) if kind.axes() == Some(items.len()) => {
                self.accept_items(FieldType::Float, items)
            }
            (FieldType::List, Value::List(items)) => match self.of {
                Some(of) => self.accept_items(of, items),
                None => Ok(Value::List(items)),
            },
            (FieldType::Any, value)
            | (FieldType::Bool, value @ Value::Bool(_))
            | (FieldType::String, value @ Value::String(_))
            | (FieldType::Map, value @ Value::Map(_))
            | (FieldType::Entity, value @ (Value::Entity(_) | Value::Null)) => Ok(value),
            (kind, value) => Err(mismatch(kind, &value)),
        }
    }

    fn accept_items(&self, kind: FieldType, mut items: Vec<Value>) -> Result<Value, String> {
        for (index, item) in items.iter_mut().enumerate() {
            let accepted = self.accept(kind, std::mem::take(item));
            *item = accepted.map_err(|reason| format!("item {index}: {reason}"))?;
        }
        Ok(Value::List(items))
    }

    #[inline]
    fn bounded(&self, number: Value) -> Result<Value, String> {
        if let Some(min) = self.min.as_ref().filter(|min| !is_at_most(min, &number)) {
            return Err(format!("{number} is out of bounds: the least is {min}"));
        }
        if let Some(max) = self.max.as_ref().filter(|max| !is_at_most(&number, max)) {
            return Err(format!("{number} is out of bounds: the most is {max}"));
        }
        if self.is_length && !number.as_float().is_some_and(is_length) {
            return Err(format!(
                "{number} cannot be a size of the space: give a finite number above 0"
            ));
        }
        Ok(number)
    }

    fn chosen(&self, text: String) -> Result<Value, String> {
        if self.values.contains(&&*text) {
            return Ok(Value::String(text));
        }
        let hint = suggestion(&text, self.values.iter().copied());
        let text = text.chars().take(100).collect::<String>();
        let choices = self.values.join("`, `");
        Err(format!("`{}` is not one of `{choices}`{hint}", text.escape_debug()))
    }
}

pub(crate) fn is_length(number: f64) -> bool {
    number > 0.0 && number <= MAX_LENGTH
}

/// Compares two numbers of one type. It is false if either is NaN.
pub(crate) fn is_at_most(low: &Value, high: &Value) -> bool {
    match (low, high) {
        (Value::Int(low), Value::Int(high)) => low <= high,
        _ => low.as_float() <= high.as_float(),
    }
}

#[cold]
fn mismatch(kind: FieldType, value: &Value) -> String {
    let found = match value {
        Value::List(items) if kind.axes().is_some() => format!("a list of {}", items.len()),
        other => other.kind().into(),
    };
    let advice = match kind {
        FieldType::Vec2 => ": write `[x, y]`",
        FieldType::Vec3 => ": write `[x, y, z]`",
        _ => "",
    };
    format!("it is declared as `{}`, but this is {found}{advice}", kind.name())
}

#[derive(Clone)]
pub(crate) struct Field {
    pub name: &'static str,
    pub kind: FieldType,
    pub constraints: Constraints,
    pub default: Value,
    /// The policy for a dead target, if the field is its component's link.
    pub link: Option<OnDead>,
}

pub(crate) fn nests_within(value: &Value, levels: usize) -> bool {
    match value {
        Value::List(items) => levels > 0 && items.iter().all(|item| nests_within(item, levels - 1)),
        Value::Map(entries) => levels > 0 && entries.values().all(|item| nests_within(item, levels - 1)),
        _ => true,
    }
}

impl Field {
    /// A field whose default is its type's zero, or the bound that is nearest to that.
    #[cfg_attr(not(feature = "files"), allow(dead_code, reason = "only the loader declares fields"))]
    pub fn new(name: &'static str, kind: FieldType, constraints: Constraints) -> Self {
        let clamped = |zero: Value| match (&constraints.min, &constraints.max) {
            (Some(min), _) if !is_at_most(min, &zero) => min.clone(),
            (_, Some(max)) if !is_at_most(&zero, max) => max.clone(),
            _ => zero,
        };
        let default = match kind {
            FieldType::Bool => Value::Bool(false),
            FieldType::Int => clamped(Value::Int(0)),
            FieldType::Float => clamped(Value::Float(0.0)),
            FieldType::Vec2 => Value::List(vec![clamped(Value::Float(0.0)); 2]),
            FieldType::Vec3 => Value::List(vec![clamped(Value::Float(0.0)); 3]),
            FieldType::String | FieldType::Enum => constraints.values.first().copied().unwrap_or_default().into(),
            FieldType::List => Value::List(Vec::new()),
            FieldType::Map => Value::Map(BTreeMap::new()),
            FieldType::Entity | FieldType::Any => Value::Null,
        };
        Self {
            name,
            kind,
            constraints,
            default,
            link: None,
        }
    }

    /// Its type in words, which tell all types apart.
    pub fn type_name(&self) -> String {
        match self.constraints.of {
            Some(of) => format!("list of {}", of.name()),
            None => self.kind.name().into(),
        }
    }

    /// The value as the field stores it, or why it does not fit.
    #[inline]
    pub fn fit(&self, value: Value) -> Result<Value, String> {
        if !nests_within(&value, MAX_NESTING) {
            return Err(format!("it nests more than {MAX_NESTING} deep"));
        }
        self.constraints.accept(self.kind, value)
    }

    /// As `fit`, with an error that names the field.
    pub fn accept(&self, value: Value) -> Result<Value, ValueError> {
        self.fit(value).map_err(|reason| self.refusal(&reason))
    }

    /// As `accept`, for the part of the field at a path that leads to one.
    pub fn accept_part(&self, path: &str, value: Value) -> Result<Value, ValueError> {
        let kind = match self.constraints.of {
            Some(of) if !path.contains('.') => of,
            Some(_) => FieldType::Float,
            None if self.kind.axes().is_some() => FieldType::Float,
            None => return Ok(value),
        };
        let accepted = self.constraints.accept(kind, value);
        accepted.map_err(|reason| self.refusal(&format!("item {path}: {reason}")))
    }

    fn refusal(&self, reason: &str) -> ValueError {
        ValueError::new(format_args!("field `{}`: {reason}", self.name))
    }
}
