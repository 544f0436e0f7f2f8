//! Sums, means and the like, of a field of many entities or of an array. Values are taken in order, and none is kept.

use rankfile::{Entity, FieldReader, Value};
use rhai::{Array, Dynamic, Module};

use super::conditions::reader;
use super::query::{entities, select};
use super::refusal;
use crate::vector::Vector;
use crate::{Fallible, call, meter};

/// What can be added up. A boolean counts as 0 or 1.
#[derive(Clone, Copy)]
enum Amount {
    Int(i64),
    Float(f64),
    Vector(Vector),
}

impl Amount {
    #[inline]
    fn of_value(value: &Value) -> Option<Self> {
        match *value {
            Value::Bool(flag) => Some(Self::Int(flag.into())),
            Value::Int(n) => Some(Self::Int(n)),
            Value::Float(x) => Some(Self::Float(x)),
            _ => Vector::from_value(value).map(Self::Vector),
        }
    }

    fn of_item(item: &Dynamic) -> Option<Self> {
        let int = item.as_int().or_else(|_| item.as_bool().map(i64::from));
        let number = int.map(Self::Int).or_else(|_| item.as_float().map(Self::Float));
        number.ok().or_else(|| item.read_lock().map(|it| Self::Vector(*it)))
    }

    #[inline]
    fn float(self) -> Fallible<f64> {
        match self {
            Self::Int(n) => Ok(n as f64),
            Self::Float(x) => Ok(x),
            Self::Vector(_) => Err("vectors have only a `sum` and a `mean`, and cannot be mixed with numbers".into()),
        }
    }

    fn zero(self) -> Self {
        match self {
            Self::Int(_) => Self::Int(0),
            Self::Float(_) => Self::Float(0.0),
            Self::Vector(vector) => Self::Vector(vector.map(|_| 0.0)),
        }
    }

    #[inline]
    fn plus(self, other: Self) -> Fallible<Self> {
        Ok(match (self, other) {
            (Self::Int(a), Self::Int(b)) => Self::Int(a.checked_add(b).ok_or("the sum does not fit an integer")?),
            (Self::Vector(a), Self::Vector(b)) => Self::Vector(a.zip(b, |a, b| a + b)?),
            (a, b) => Self::Float(a.float()? + b.float()?),
        })
    }

    /// NaN is beyond all others in both directions, so that it shows in a result.
    #[inline]
    fn extreme(self, other: Self, is_better: fn(std::cmp::Ordering) -> bool) -> Fallible<Self> {
        let order = match (other, self) {
            (Self::Int(other), Self::Int(own)) => Some(other.cmp(&own)),
            _ => other.float()?.partial_cmp(&self.float()?),
        };
        Ok(match order {
            Some(order) if is_better(order) => other,
            Some(_) => self,
            None => Self::Float(f64::NAN),
        })
    }

    fn into_dynamic(self) -> Dynamic {
        match self {
            Self::Int(n) => n.into(),
            Self::Float(x) => x.into(),
            Self::Vector(vector) => Dynamic::from(vector),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Statistic {
    Sum,
    Mean,
    Minimum,
    Maximum,
    Variance,
}

const STATISTICS: [(&str, Statistic); 5] = [
    ("sum", Statistic::Sum),
    ("mean", Statistic::Mean),
    ("minimum", Statistic::Minimum),
    ("maximum", Statistic::Maximum),
    ("variance", Statistic::Variance),
];

pub(crate) fn is_statistic(function: &str) -> bool {
    STATISTICS.iter().any(|&(name, _)| name == function)
}

/// A statistic of the amounts so far.
struct Tally {
    statistic: Statistic,
    count: u64,
    /// The sum or the extreme. For a variance it is the mean, by Welford's method.
    running: Option<Amount>,
    squared_deviations: f64,
}

impl Tally {
    fn new(statistic: Statistic) -> Self {
        Self {
            statistic,
            count: 0,
            running: None,
            squared_deviations: 0.0,
        }
    }

    #[inline]
    fn add(&mut self, amount: Amount) -> Fallible<()> {
        self.count += 1;
        self.running = Some(match (self.statistic, self.running) {
            (Statistic::Sum | Statistic::Mean, Some(sum)) => sum.plus(amount)?,
            (Statistic::Minimum, least) => least.unwrap_or(amount).extreme(amount, |it| it.is_lt())?,
            (Statistic::Maximum, most) => most.unwrap_or(amount).extreme(amount, |it| it.is_gt())?,
            (Statistic::Variance, mean) => {
                let (x, before) = (amount.float()?, mean.unwrap_or(amount).float()?);
                let after = before + (x - before) / self.count as f64;
                self.squared_deviations += (x - before) * (x - after);
                Amount::Float(after)
            }
            // A mean of integers must not overflow.
            (Statistic::Mean, None) if matches!(amount, Amount::Int(_)) => Amount::Float(amount.float()?),
            (_, None) => amount,
        });
        Ok(())
    }

    /// Adds the field of an entity, and returns whether it has the component.
    #[inline]
    fn add_field(&mut self, reader: &FieldReader<'_>, entity: Entity) -> Fallible<bool> {
        let Some(value) = reader.get(entity).map_err(refusal)? else {
            return Ok(false);
        };
        let amount = Amount::of_value(&value).ok_or_else(|| {
            refusal(format_args!(
                "`{reader}` of {entity} is of type {}: name a number, a boolean or a vector, like \"Health.current\"",
                value.kind()
            ))
        })?;
        self.add(amount).map(|()| true)
    }

    /// `example` tells which kind of zero an empty sum is.
    fn finish(self, example: Option<&Value>) -> Fallible<Dynamic> {
        let count = self.count as f64;
        Ok(match (self.statistic, self.running) {
            (Statistic::Sum, None) => {
                let zero = example.and_then(Amount::of_value).map(Amount::zero);
                zero.unwrap_or(Amount::Int(0)).into_dynamic()
            }
            (Statistic::Mean, Some(Amount::Vector(sum))) => Dynamic::from(sum.map(|it| it / count)),
            (Statistic::Mean, Some(sum)) => (sum.float()? / count).into(),
            (Statistic::Variance, Some(_)) => (self.squared_deviations / count).into(),
            (_, Some(amount)) => amount.into_dynamic(),
            (_, None) => Dynamic::UNIT,
        })
    }
}

fn of_items(statistic: Statistic, items: &Array) -> Fallible<Dynamic> {
    meter::spend(items.len() as u64 / 16);
    let mut tally = Tally::new(statistic);
    for item in items {
        let advice = "the array must hold numbers, booleans or vectors; for entities, name a field too";
        tally.add(Amount::of_item(item).ok_or(advice)?)?;
    }
    tally.finish(None)
}

fn of_listed(statistic: Statistic, listed: &Array, field: &str) -> Fallible<Dynamic> {
    // An array of names is a filter.
    if listed.first().is_some_and(Dynamic::is_string) {
        return of_matching(statistic, &Dynamic::from_array(listed.clone()), field);
    }
    call::with(|cx, _| {
        let reader = reader(&cx.world, field).map_err(refusal)?;
        let mut tally = Tally::new(statistic);
        for entity in entities(listed) {
            let entity = entity?;
            if !tally.add_field(&reader, entity)? {
                return Err(refusal(format_args!(
                    "{entity} is dead or has no `{field}`: narrow the array with `query`"
                )));
            }
        }
        tally.finish(reader.default_value())
    })
}

fn of_matching(statistic: Statistic, filter: &Dynamic, field: &str) -> Fallible<Dynamic> {
    select(filter, |world, selection| {
        let reader = reader(world, field).map_err(refusal)?;
        let mut tally = Tally::new(statistic);
        selection
            .with_component(reader.component())
            .visit(|entity| tally.add_field(&reader, entity).map(|_| true))?;
        meter::spend(tally.count / 64);
        tally.finish(reader.default_value())
    })
}

pub(super) fn register(module: &mut Module) {
    for (name, statistic) in STATISTICS {
        functions! { module:
            name => move |items: &mut Array| of_items(statistic, items);
            name => move |field: &str| of_matching(statistic, &Dynamic::from_map(Default::default()), field);
            name => move |listed: &mut Array, field: &str| of_listed(statistic, listed, field);
            name => move |filter: Dynamic, field: &str| of_matching(statistic, &filter, field);
        }
    }
}
