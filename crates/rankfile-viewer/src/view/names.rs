//! What a view can name: kinds of entities, their fields, and parameters. Each name is checked when it is read.

use std::fmt;

use rankfile::text::suggestion;
use rankfile::{DeclaredField, DescriptorId, Entity, Value, World};

use super::table::text;

/// A handle to ask with, where only a name is in question.
pub fn any_entity() -> Entity {
    Entity::from_bits(1).expect("the first generation of the first slot is a handle")
}

/// Entities that have a component, or are built from a descriptor.
pub enum Kind {
    Component(String),
    Descriptor(DescriptorId),
}

impl Kind {
    pub fn named(name: &str, world: &World) -> Result<Self, String> {
        if world.has_named(any_entity(), name).is_ok() {
            return Ok(Self::Component(name.into()));
        }
        // Unlike a look-up by name, the list has abstract descriptors too.
        let descriptors = world.descriptors();
        if let Some(&descriptor) = descriptors.iter().find(|descriptor| descriptor.name() == name) {
            return Ok(Self::Descriptor(descriptor));
        }
        let components = world.component_stats().into_iter().map(|stats| stats.name);
        let known = components.chain(descriptors.iter().map(|descriptor| descriptor.name()));
        Err(format!(
            "no component or descriptor is called `{name}`{}",
            suggestion(name, known)
        ))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Component(name) => name,
            Self::Descriptor(descriptor) => descriptor.name(),
        }
    }

    pub fn includes(&self, world: &World, entity: Entity) -> bool {
        match self {
            Self::Component(name) => world.has_named(entity, name).unwrap_or(false),
            Self::Descriptor(descriptor) => world.is_built_from(entity, *descriptor),
        }
    }
}

/// `Component`, or `Component.field`.
#[derive(Clone)]
pub struct Field {
    component: String,
    path: String,
}

impl Field {
    pub fn whole(component: &str) -> Self {
        Self {
            component: component.into(),
            path: String::new(),
        }
    }

    pub fn read(value: &Value, world: &World) -> Result<Self, String> {
        let text = text(value)?;
        let (component, path) = text.split_once('.').unwrap_or((text, ""));
        world
            .has_named(any_entity(), component)
            .map_err(|error| error.to_string())?;
        Ok(Self {
            component: component.into(),
            path: path.into(),
        })
    }

    /// What the files declare of it, if anything.
    pub fn declared(&self, world: &World) -> Option<DeclaredField> {
        let mut declarations = world.content()?.declarations();
        let component = declarations.find(|found| found.section == "component" && found.name == self.component)?;
        let is_only = self.path.is_empty() && component.fields.len() == 1;
        component
            .fields
            .into_iter()
            .find(|field| is_only || field.name == self.path)
    }

    /// An entity's value, as `convert` takes it, or nothing if the entity lacks the component.
    /// A component of one field stands for that field.
    pub fn of<T>(
        &self,
        world: &World,
        entity: Entity,
        expected: &str,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, String> {
        if !world.has_named(entity, &self.component).unwrap_or(false) {
            return Ok(None);
        }
        let value = world
            .field(entity, &self.component, &self.path)
            .map_err(|error| error.to_string())?;
        let only_field = value.as_map().filter(|fields| fields.len() == 1);
        match convert(&value).or_else(|| convert(only_field?.values().next()?)) {
            Some(converted) => Ok(Some(converted)),
            None => Err(format!("`{self}` of {entity} is {value}, not {expected}")),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.path.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.component, self.path)
    }
}

/// A number, or the name of a parameter that gives it.
pub enum Amount {
    Number(f64),
    Parameter(String),
}

impl Amount {
    pub fn read(value: &Value, world: &World) -> Result<Self, String> {
        let amount = match (value.as_str(), number(value)) {
            (Some(name), _) => Self::Parameter(name.into()),
            (_, Some(number)) if number.is_finite() => Self::Number(number),
            _ => return Err(format!("expected a number or a parameter's name, found {value}")),
        };
        amount.now(world)?;
        Ok(amount)
    }

    pub fn now(&self, world: &World) -> Result<f64, String> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Parameter(name) => {
                let value = world.param(name).map_err(|error| error.to_string())?;
                number(value).ok_or_else(|| format!("the parameter `{name}` is {value}, not a number"))
            }
        }
    }
}

pub fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(int) => Some(int as f64),
        Value::Float(float) => Some(float),
        _ => None,
    }
}
