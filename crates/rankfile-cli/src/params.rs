//! Parameters on the command line.

use std::collections::BTreeMap;
use std::str::FromStr;

use rankfile::text::printable;
use rankfile::{Content, Value, World};
use serde_json::Value as Json;

use crate::failure::Failure;
use crate::json;

/// `NAME=VALUE`, not yet checked against a project.
#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub text: String,
}

impl FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, text) = text
            .split_once('=')
            .ok_or("write a name, `=` and a value, like spread=0.2")?;
        Ok(Self {
            name: name.trim().into(),
            text: text.into(),
        })
    }
}

impl Assignment {
    /// A mistake in this argument of `option`.
    pub fn refuse(&self, option: &str, cause: impl std::fmt::Display) -> Failure {
        Failure::Message(printable(format_args!("{option} {}={}: {cause}", self.name, self.text)))
    }
}

/// The values of `--set`.
pub fn parse(content: &Content, assignments: &[Assignment]) -> Result<BTreeMap<String, Value>, Failure> {
    let mut values = BTreeMap::new();
    for assignment in assignments {
        let value = content.parse_param(&assignment.name, &assignment.text);
        let value = value.map_err(|error| assignment.refuse("--set", error))?;
        if values.insert(assignment.name.clone(), value).is_some() {
            return Err(assignment.refuse("--set", "that parameter is set twice, so remove one"));
        }
    }
    Ok(values)
}

/// Every parameter's present value.
pub fn present(world: &World) -> BTreeMap<String, Json> {
    let params = world.content().map_or(&[][..], Content::params);
    let values = params.iter().filter_map(|param| {
        let value = world.param(param.name).ok()?;
        Some((param.name.into(), json::of(value)))
    });
    values.collect()
}
