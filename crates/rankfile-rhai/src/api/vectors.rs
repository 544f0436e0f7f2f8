//! Arithmetic with vectors.

use rankfile::math;
use rhai::{Array, Dynamic, FuncRegistration, Module};

use super::numbers::number;
use super::refusal;
use crate::Fallible;
use crate::vector::{AXES, Vector};

fn vector(coordinates: &[Dynamic]) -> Fallible<Vector> {
    Ok(Vector::from_coordinates(coordinates.iter().map(number)).ok_or("a vector is made of two or three numbers")?)
}

fn scalar(value: &Dynamic) -> Fallible<f64> {
    Ok(number(value).ok_or("this takes a vector and a number")?)
}

fn coordinate(vector: &mut Vector, axis: usize) -> Fallible<&mut f64> {
    Ok(vector.coordinates_mut().get_mut(axis).ok_or("a `vec2` has no `z`")?)
}

fn flat(vector: Vector, function: &str) -> Fallible<[f64; 2]> {
    let flat = vector.coordinates().try_into();
    flat.map_err(|_| refusal(format_args!("`{function}` takes a `vec2`")))
}

/// The same direction with another length. A vector of length zero has no direction, and stays as it is.
fn with_length(vector: Vector, length: f64) -> Vector {
    let present = vector.length();
    if present == 0.0 {
        return vector;
    }
    vector.map(|it| it / present * length)
}

fn cross(a: Vector, b: Vector) -> Fallible<Vector> {
    let (&[ax, ay, az], &[bx, by, bz]) = (a.coordinates(), b.coordinates()) else {
        return Err("`cross` takes two of `vec3`".into());
    };
    Ok(Vector::new(
        [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx],
        3,
    ))
}

fn rotate(vector: Vector, angle: Dynamic) -> Fallible<Vector> {
    let ([x, y], angle) = (flat(vector, "rotate")?, scalar(&angle)?);
    let (sin, cos) = (math::sin(angle), math::cos(angle));
    Ok(Vector::new([x * cos - y * sin, x * sin + y * cos, 0.0], 2))
}

fn limit(vector: Vector, most: Dynamic) -> Fallible<Vector> {
    let most = number(&most).filter(|&it| it >= 0.0);
    let most = most.ok_or("`limit` takes a length of 0 or more")?;
    if vector.length() > most {
        return Ok(with_length(vector, most));
    }
    Ok(vector)
}

pub(super) fn register(module: &mut Module) {
    module.set_custom_type::<Vector>("vector");
    for (axis, name) in AXES.into_iter().enumerate() {
        FuncRegistration::new_getter(name)
            .set_into_module(module, move |vector: &mut Vector| coordinate(vector, axis).copied());
        FuncRegistration::new_setter(name).set_into_module(module, move |vector: &mut Vector, value: Dynamic| {
            *coordinate(vector, axis)? = scalar(&value)?;
            Fallible::Ok(())
        });
    }
    for name in ["to_string", "to_debug", "print", "debug"] {
        functions! { module: name => |vector: Vector| vector.to_string(); }
    }
    functions! { module:
        "vec2" => |x: Dynamic, y: Dynamic| vector(&[x, y]);
        "vec3" => |x: Dynamic, y: Dynamic, z: Dynamic| vector(&[x, y, z]);
        "to_vector" => |coordinates: Array| vector(&coordinates);
        "to_array" => |vector: Vector| vector.coordinates().iter().map(|&it| it.into()).collect::<Array>();

        "+" => |a: Vector, b: Vector| a.zip(b, |a, b| a + b).map_err(refusal);
        "-" => |a: Vector, b: Vector| a.zip(b, |a, b| a - b).map_err(refusal);
        "-" => |vector: Vector| vector.map(|it| -it);
        "*" => |vector: Vector, factor: f64| vector.map(|it| it * factor);
        "*" => |vector: Vector, factor: i64| vector.map(|it| it * factor as f64);
        "*" => |factor: f64, vector: Vector| vector.map(|it| it * factor);
        "*" => |factor: i64, vector: Vector| vector.map(|it| it * factor as f64);
        "/" => |vector: Vector, divisor: f64| vector.map(|it| it / divisor);
        "/" => |vector: Vector, divisor: i64| vector.map(|it| it / divisor as f64);
        "==" => |a: Vector, b: Vector| a == b;
        "!=" => |a: Vector, b: Vector| a != b;

        "length" => Vector::length;
        "unit" => |vector: Vector| with_length(vector, 1.0);
        "limit" => limit;
        "dot" => |a: Vector, b: Vector| a.zip(b, |a, b| a * b).map(|it| it.point().iter().sum::<f64>()).map_err(refusal);
        "cross" => cross;
        "angle" => |vector: Vector| flat(vector, "angle").map(|[x, y]| math::atan2(y, x));
        "rotate" => rotate;
        "floor" => |vector: Vector| vector.map(f64::floor);
    }
}
