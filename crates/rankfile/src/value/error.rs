//! Why a conversion failed, and in which field. The error is one pointer wide, so results stay in registers.

use std::fmt::{self, Display};

use serde::de::{Expected, Unexpected};

use super::display::Escaped;
use super::{MAX_DEPTH, MAX_NAME_LEN};
use crate::LoadFailure;
use crate::text::nearest;

/// A value that does not fit a type, or that cannot be written or read.
///
/// ```
/// use rankfile::Value;
///
/// let error = Value::from("far").to::<f32>().unwrap_err();
/// assert_eq!(error.to_string(), "expected a float, found a string");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct ValueError(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    message: String,
    path: Vec<String>,
    missing_field: bool,
    failure: LoadFailure,
}

impl ValueError {
    /// The field names and list indexes that lead to where the error arose, outermost first.
    ///
    /// For a missing or an unknown field, the path ends at the struct.
    ///
    /// ```
    /// use rankfile::Value;
    ///
    /// let list = Value::List(vec![1.into(), "two".into()]);
    /// assert_eq!(list.to::<Vec<u8>>().unwrap_err().path(), ["1"]);
    /// ```
    pub fn path(&self) -> &[String] {
        &self.0.path
    }

    #[cold]
    pub(crate) fn new(message: impl Display) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            path: Vec::new(),
            missing_field: false,
            failure: LoadFailure::ChangedType,
        }))
    }

    /// What it means if this error ends a load.
    pub(crate) fn failure(&self) -> LoadFailure {
        self.0.failure
    }

    pub(crate) fn because(mut self, failure: LoadFailure) -> Self {
        self.0.failure = failure;
        self
    }

    /// Whether a struct lacked a field, which defaults might supply.
    pub(crate) fn is_missing_field(&self) -> bool {
        self.0.missing_field
    }

    /// Records that the error arose inside `step`.
    #[cold]
    pub(super) fn within(mut self, step: impl Display) -> Self {
        self.0.path.insert(0, step.to_string());
        self
    }

    #[cold]
    pub(super) fn damaged(what: &str) -> Self {
        Self::new(format_args!("damaged data: {what}")).because(LoadFailure::Damaged)
    }

    #[cold]
    pub(super) fn too_deep() -> Self {
        Self::new(format_args!("the value is nested more than {MAX_DEPTH} levels deep"))
    }

    #[cold]
    pub(super) fn name_too_long(name: &str) -> Self {
        let start: String = name.chars().take(32).collect();
        Self::new(format_args!(
            "the name `{}...` is longer than {MAX_NAME_LEN} bytes",
            Escaped(&start)
        ))
    }

    #[cold]
    fn unknown(what: &str, name: &str, known: &[&str]) -> Self {
        let hint = match nearest(name, known.iter().copied()) {
            Some(near) => format!("; did you mean `{near}`?"),
            None if known.is_empty() => String::new(),
            None => format!("; expected one of `{}`", known.join("`, `")),
        };
        Self::new(format_args!("unknown {what} `{}`{hint}", Escaped(name)))
    }
}

impl Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path().is_empty() {
            write!(f, "field `{}`: ", Escaped(&self.path().join(".")))?;
        }
        f.write_str(&self.0.message)
    }
}

/// The message, since this is what `unwrap` and a `main` that returns the error print.
impl fmt::Debug for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ValueError {}

impl serde::ser::Error for ValueError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::de::Error for ValueError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Unit => "null",
            Unexpected::Bool(_) => "a bool",
            Unexpected::Unsigned(_) | Unexpected::Signed(_) => "an integer",
            Unexpected::Float(_) => "a float",
            Unexpected::Char(_) | Unexpected::Str(_) => "a string",
            Unexpected::NewtypeStruct => "an entity",
            Unexpected::Seq => "a list",
            Unexpected::Map => "a map",
            other => return Self::invalid_value(other, expected),
        };
        Self::new(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::new(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_length(len: usize, expected: &dyn Expected) -> Self {
        Self::new(format_args!("expected {expected}, found a length of {len}"))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("variant", name, known)
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("field", name, known)
    }

    fn missing_field(name: &'static str) -> Self {
        let mut error = Self::new(format_args!("missing field `{name}`"));
        error.0.missing_field = true;
        error
    }
}
