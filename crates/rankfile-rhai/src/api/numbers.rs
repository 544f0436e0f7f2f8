//! Maths and random numbers, with the same bits on every platform.

use std::f64::consts::{E, PI};
use std::ops::{Range, RangeInclusive};

use rankfile::{Rng, math};
use rhai::{Array, Dynamic, Module};

use super::refusal;
use crate::{Fallible, call};

/// An integer or a float.
#[inline]
pub(super) fn number(value: &Dynamic) -> Option<f64> {
    value.as_float().or_else(|_| value.as_int().map(|it| it as f64)).ok()
}

pub(super) fn draw<T>(draw: impl FnOnce(&mut Rng) -> T) -> Fallible<T> {
    call::with(|cx, _| cx.world.resource_mut::<Rng>().map(draw).map_err(refusal))
}

fn draw_between(low: i64, high: Option<i64>) -> Fallible<i64> {
    let high = high
        .filter(|&high| low <= high)
        .ok_or("cannot draw from an empty range")?;
    draw(|rng| match high.abs_diff(low).checked_add(1) {
        Some(count) => low.wrapping_add_unsigned(rng.below(count)),
        None => rng.next_u64().cast_signed(),
    })
}

fn to_int(x: f64) -> Fallible<i64> {
    let fits = (i64::MIN as f64..-(i64::MIN as f64)).contains(&x);
    if fits {
        Ok(x as i64)
    } else {
        Err(refusal(format_args!("{x:?} does not fit an integer")))
    }
}

fn clamp<T: PartialOrd>(x: T, low: T, high: T) -> Fallible<T> {
    if low > high {
        Err("the low end of `clamp` is above its high end".into())
    } else if x < low {
        Ok(low)
    } else if x > high {
        Ok(high)
    } else {
        Ok(x)
    }
}

pub(super) fn register(module: &mut Module) {
    let unary: [(&str, fn(f64) -> f64); 21] = [
        ("sin", math::sin),
        ("cos", math::cos),
        ("tan", math::tan),
        ("asin", math::asin),
        ("acos", math::acos),
        ("atan", math::atan),
        ("sinh", math::sinh),
        ("cosh", math::cosh),
        ("tanh", math::tanh),
        ("exp", math::exp),
        ("ln", math::ln),
        ("log2", math::log2),
        ("log10", math::log10),
        ("cbrt", math::cbrt),
        ("sqrt", f64::sqrt),
        ("floor", f64::floor),
        ("ceil", f64::ceil),
        ("round", f64::round),
        ("to_radians", |degrees| degrees * (PI / 180.0)),
        ("to_degrees", |radians| radians * (180.0 / PI)),
        ("to_float", |x| x),
    ];
    for (name, function) in unary {
        functions! { module:
            name => move |x: f64| function(x);
            name => move |x: i64| function(x as f64);
        }
    }
    let binary: [(&str, fn(f64, f64) -> f64); 3] = [("pow", math::pow), ("atan2", math::atan2), ("hypot", math::hypot)];
    for (name, function) in binary {
        functions! { module:
            name => move |x: f64, y: f64| function(x, y);
            name => move |x: f64, y: i64| function(x, y as f64);
            name => move |x: i64, y: f64| function(x as f64, y);
            name => move |x: i64, y: i64| function(x as f64, y as f64);
        }
    }
    functions! { module:
        "PI" => || PI;
        "E" => || E;
        "to_int" => to_int;
        "to_int" => |n: i64| n;
        "is_nan" => f64::is_nan;
        "is_finite" => f64::is_finite;
        "clamp" => clamp::<i64>;
        "clamp" => clamp::<f64>;
        "clamp" => |x: f64, low: i64, high: i64| clamp(x, low as f64, high as f64);
        "parse_int" => |text: &str| text.trim().parse::<i64>().map_err(refusal);
        "parse_float" => |text: &str| text.trim().parse::<f64>().map_err(refusal);

        "random" => || draw(Rng::next_f64);
        "random" => |low: f64, high: f64| draw(|rng| low + (high - low) * rng.next_f64());
        "random" => |range: Range<i64>| draw_between(range.start, range.end.checked_sub(1));
        "random" => |range: RangeInclusive<i64>| draw_between(*range.start(), Some(*range.end()));
        "chance" => |probability: f64| draw(|rng| rng.chance(probability));
        "pick" => |items: &mut Array| draw(|rng| rng.pick(items).cloned().unwrap_or_default());
    }
}
