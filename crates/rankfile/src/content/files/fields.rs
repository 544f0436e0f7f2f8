//! Reading the fields of a component, a resource or an event, and the parameters, which are written much alike.

use super::report::{Place, Quoted};
use super::syntax::{KeyValue, Reader};
use crate::Value;
use crate::derived::links::OnDead;
use crate::registry::field::is_at_most;
use crate::registry::{Constraints, Field, FieldType};
use crate::value::MAX_NAME_LEN;

/// The choices of one enum. A write compares with each.
const MAX_VALUES: usize = 1000;

const KEYS: [&str; 7] = ["type", "default", "link", "of", "values", "min", "max"];

/// What a field's table says. Each part is absent if it is a mistake.
#[derive(Default)]
struct Written {
    kind: Option<FieldType>,
    default: Option<(Value, Place)>,
    link: Option<(OnDead, Place)>,
    of: Option<(FieldType, Place)>,
    values: Option<(Vec<&'static str>, Place)>,
    min: Option<(Value, Place)>,
    max: Option<(Value, Place)>,
}

pub fn fields(reader: &mut Reader<'_, '_>, table: &KeyValue<'_>) -> Vec<Field> {
    let (mut fields, mut link) = (Vec::new(), None);
    for entry in reader.table(table.item, table.key) {
        let Some(field) = field(reader, &entry) else { continue };
        if field.link.is_some()
            && let Some(other) = link.replace(field.name)
        {
            let advice = "a component has one link, so give each a component of its own";
            let name = field.name;
            reader.report.add(
                entry.place,
                format_args!("`{other}` and `{name}` are both links: {advice}"),
            );
        }
        fields.push(field);
    }
    fields
}

fn field(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) -> Option<Field> {
    if entry.key.contains('.') || entry.key.len() > MAX_NAME_LEN {
        let rule = format_args!("a field's name has no dot and at most {MAX_NAME_LEN} bytes");
        reader.report.add(
            entry.place,
            format_args!("{} is not a valid name: {rule}", Quoted(entry.key)),
        );
        return None;
    }
    let name = reader.report.name(entry.place, entry.key)?.as_str();
    if !entry.item.get_ref().is_table() {
        let written = Written {
            kind: field_type(reader, entry),
            ..Written::default()
        };
        return Some(written.into_field(reader, name, entry.place));
    }
    let parts = reader.table(entry.item, name);
    if parts.iter().all(|part| KEYS[1..].contains(&part.key)) {
        let example = if parts.iter().any(|part| part.key == "link") {
            "`{ type = \"entity\", link = \"remove\" }`"
        } else {
            "`{ type = \"int\", default = 1 }`"
        };
        reader.report.add(
            entry.place,
            format_args!("field `{name}` needs a type, as in {example}"),
        );
    }
    Some(Written::read(reader, &parts).into_field(reader, name, entry.place))
}

/// An entry of `[params]`: a default alone, or a field's table in which the type may be left out.
pub fn param(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) -> Option<Field> {
    let is_word = entry
        .key
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_word || !entry.key.starts_with(|first: char| first.is_ascii_alphabetic()) || entry.key.len() > MAX_NAME_LEN {
        let rule =
            format_args!("a parameter's name is a letter, then letters, digits and `_`, up to {MAX_NAME_LEN} in all");
        reader.report.add(
            entry.place,
            format_args!("{} is not a valid name: {rule}", Quoted(entry.key)),
        );
        return None;
    }
    let name = reader.report.name(entry.place, entry.key)?.as_str();
    let mut written = Written::default();
    if entry.item.get_ref().is_table() {
        let parts = reader.table(entry.item, name);
        if parts
            .iter()
            .all(|part| part.key != "default" && KEYS.contains(&part.key))
        {
            let example = "`{ default = 0.5, min = 0, max = 1 }`";
            let message = format_args!("parameter `{name}` needs a default, as in {example}");
            reader.report.add(entry.place, message);
        }
        written = Written::read(reader, &parts);
    } else {
        written.default = located_value(reader, entry);
    }
    if written.link.is_some() || [written.kind, written.of.map(|(of, _)| of)].contains(&Some(FieldType::Entity)) {
        let message = "a parameter is set before there are entities, so it cannot hold one: use a `[resource]`";
        reader.report.add(entry.place, message);
        return None;
    }
    written.kind = written.kind.or_else(|| written.type_of_default());
    Some(written.into_field(reader, name, entry.place))
}

impl Written {
    fn read(reader: &mut Reader<'_, '_>, parts: &[KeyValue<'_>]) -> Self {
        let mut written = Self::default();
        for part in parts {
            match part.key {
                "type" => written.kind = field_type(reader, part),
                "default" => written.default = located_value(reader, part),
                "link" => written.link = policy(reader, part).map(|policy| (policy, part.place)),
                "of" => written.of = field_type(reader, part).map(|of| (of, part.place)),
                "values" => written.values = choices(reader, part).map(|values| (values, part.place)),
                "min" => written.min = located_value(reader, part),
                "max" => written.max = located_value(reader, part),
                _ => reader.unknown_key(part, &KEYS),
            }
        }
        written
    }

    fn type_of_default(&self) -> Option<FieldType> {
        let has_float_bound = [&self.min, &self.max]
            .into_iter()
            .any(|bound| matches!(bound, Some((Value::Float(_), _))));
        Some(match self.default.as_ref()?.0 {
            Value::Bool(_) => FieldType::Bool,
            Value::Int(_) if !has_float_bound => FieldType::Int,
            Value::Int(_) | Value::Float(_) => FieldType::Float,
            Value::String(_) if self.values.is_some() => FieldType::Enum,
            Value::String(_) => FieldType::String,
            Value::List(_) => FieldType::List,
            _ => FieldType::Map,
        })
    }

    /// If the type is wrong, the field gets the type `any`, so that its uses are not reported as well.
    fn into_field(self, reader: &mut Reader<'_, '_>, name: &'static str, place: Place) -> Field {
        if let Some((_, place)) = self.link
            && let Some(kind) = self.kind.filter(|&kind| kind != FieldType::Entity)
        {
            let kind = kind.name();
            reader.report.add(
                place,
                format_args!("field `{name}` is a link, so its type is `entity`, not `{kind}`"),
            );
        }
        let checked = self.kind.map(|kind| Ok((kind, self.constraints(kind, place)?)));
        let (kind, constraints) = match checked {
            Some(Ok(checked)) => checked,
            Some(Err((place, reason))) => {
                reader.report.add(place, format_args!("`{name}`: {reason}"));
                (FieldType::Any, Constraints::default())
            }
            None => (FieldType::Any, Constraints::default()),
        };
        let mut field = Field::new(name, kind, constraints);
        field.link = self.link.map(|(policy, _)| policy);
        if let Some((value, place)) = self.default {
            match field.accept(value) {
                Ok(value) => field.default = value,
                Err(error) => reader.report.add(place, error),
            }
        }
        field
    }

    fn constraints(&self, kind: FieldType, place: Place) -> Result<Constraints, (Place, &'static str)> {
        let item = match self.of {
            Some((_, place)) if kind != FieldType::List => return Err((place, "`of` goes with the type `list`")),
            Some((FieldType::List | FieldType::Map | FieldType::Any, place)) => {
                return Err((
                    place,
                    "a list of lists, maps or anything is a plain `list`: leave out `of`",
                ));
            }
            Some((of, _)) => of,
            None => kind,
        };
        let values = match &self.values {
            Some((values, _)) if item == FieldType::Enum => values.clone(),
            Some((_, place)) => return Err((*place, "`values` goes with the type `enum`")),
            None if item == FieldType::Enum => {
                return Err((
                    place,
                    "an enum needs its choices, as in `values = [\"calm\", \"angry\"]`",
                ));
            }
            None => Vec::new(),
        };
        let bound = |written: &Option<(Value, Place)>| match written {
            None => Ok(None),
            Some((_, place)) if !item.is_number() && item.axes().is_none() => {
                Err((*place, "`min` and `max` go with numbers and vectors"))
            }
            Some((int @ Value::Int(_), _)) if item == FieldType::Int => Ok(Some(int.clone())),
            Some((_, place)) if item == FieldType::Int => Err((*place, "the bounds of an `int` are integers")),
            Some((value, place)) => match value.as_float() {
                Some(float) if !float.is_nan() => Ok(Some(Value::Float(float))),
                _ => Err((*place, "a bound is a number")),
            },
        };
        let (min, max) = (bound(&self.min)?, bound(&self.max)?);
        if min
            .as_ref()
            .zip(max.as_ref())
            .is_some_and(|(min, max)| !is_at_most(min, max))
        {
            return Err((place, "`min` is above `max`, so no value would fit"));
        }
        Ok(Constraints {
            of: self.of.map(|(of, _)| of),
            min,
            max,
            values,
            is_length: false,
        })
    }
}

fn located_value(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) -> Option<(Value, Place)> {
    Some((reader.value(entry.item, 1)?, reader.place(entry.item)))
}

fn choices(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) -> Option<Vec<&'static str>> {
    let written = reader.names(entry);
    if written.len() > MAX_VALUES {
        let message = format_args!("an enum has at most {MAX_VALUES} values: use a `string`");
        reader.report.add(entry.place, message);
        return None;
    }
    let names = written
        .iter()
        .filter_map(|value| reader.report.name(value.place, &value.name));
    Some(names.map(|name| name.as_str()).collect::<Vec<_>>()).filter(|values| !values.is_empty())
}

fn policy(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) -> Option<OnDead> {
    let expected = "a policy for a dead target, such as `\"remove\"`";
    let text = reader.expect(entry.item, entry.key, expected, entry.item.get_ref().as_str())?;
    let policy = OnDead::ALL.into_iter().find(|policy| policy.name() == text);
    if policy.is_none() {
        let names = OnDead::ALL.map(OnDead::name);
        let advice = format_args!("expected one of `{}`", names.join("`, `"));
        reader
            .report
            .unknown(reader.place(entry.item), "policy", text, names, advice);
    }
    policy
}

fn field_type(reader: &mut Reader<'_, '_>, entry: &KeyValue<'_>) -> Option<FieldType> {
    let text = reader.expect(
        entry.item,
        entry.key,
        "a type, such as `\"int\"`",
        entry.item.get_ref().as_str(),
    )?;
    let kind = FieldType::ALL.into_iter().find(|kind| kind.name() == text);
    if kind.is_none() {
        let names = FieldType::ALL.map(FieldType::name);
        let advice = format_args!("expected one of `{}`", names.join("`, `"));
        reader
            .report
            .unknown(reader.place(entry.item), "type", text, names, advice);
    }
    kind
}
