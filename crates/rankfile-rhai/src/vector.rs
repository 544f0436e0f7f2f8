//! A vector of two or three floats, as scripts hold it.

use std::fmt;

use rankfile::Value;

/// The names of the coordinates.
pub(crate) const AXES: [&str; 3] = ["x", "y", "z"];

/// The last coordinate of one with two dimensions is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vector {
    point: [f64; 3],
    dimensions: usize,
}

impl Vector {
    /// The first two or three coordinates of a point.
    pub fn new([x, y, z]: [f64; 3], dimensions: usize) -> Self {
        let point = [x, y, if dimensions == 3 { z } else { 0.0 }];
        Self { point, dimensions }
    }

    /// `None` unless there are two or three coordinates, and none is `None`.
    pub fn from_coordinates(coordinates: impl ExactSizeIterator<Item = Option<f64>>) -> Option<Self> {
        let dimensions = Some(coordinates.len()).filter(|length| (2..=3).contains(length))?;
        let mut point = [0.0; 3];
        for (place, coordinate) in point.iter_mut().zip(coordinates) {
            *place = coordinate?;
        }
        Some(Self { point, dimensions })
    }

    /// From a list of two or three numbers, or a map of just `x`, `y` and perhaps `z`.
    pub fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::List(items) => Self::from_coordinates(items.iter().map(Value::as_float)),
            Value::Map(fields) => {
                let axes = AXES.get(..fields.len())?.iter();
                Self::from_coordinates(axes.map(|&axis| fields.get(axis)?.as_float()))
            }
            _ => None,
        }
    }

    pub fn to_value(self) -> Value {
        Value::List(self.coordinates().iter().map(|&it| Value::Float(it)).collect())
    }

    pub fn point(self) -> [f64; 3] {
        self.point
    }

    pub fn coordinates(&self) -> &[f64] {
        &self.point[..self.dimensions]
    }

    pub fn coordinates_mut(&mut self) -> &mut [f64] {
        &mut self.point[..self.dimensions]
    }

    pub fn map(self, function: impl FnMut(f64) -> f64) -> Self {
        Self::new(self.point.map(function), self.dimensions)
    }

    /// Combines two vectors coordinate by coordinate.
    pub fn zip(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Result<Self, &'static str> {
        if self.dimensions != other.dimensions {
            return Err("a `vec2` and a `vec3` do not go together: make both the same kind");
        }
        let point = std::array::from_fn(|axis| function(self.point[axis], other.point[axis]));
        Ok(Self::new(point, self.dimensions))
    }

    pub fn length(self) -> f64 {
        let [x, y, z] = self.point;
        (x * x + y * y + z * z).sqrt()
    }
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self.coordinates() {
            [x, y, z] => write!(f, "vec3({x:?}, {y:?}, {z:?})"),
            _ => write!(f, "vec2({:?}, {:?})", self.point[0], self.point[1]),
        }
    }
}
