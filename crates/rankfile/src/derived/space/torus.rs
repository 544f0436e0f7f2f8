//! The size at which a component's space wraps round. It is state: a resource, which a plane lacks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::name::Name;
use crate::base::stored_name::StoredName;
use crate::storage::{ResourceInfo, Store};
use crate::{Error, ValueError};

/// Each axis's length, or `None` if it does not wrap.
type Lengths = [Option<f64>; 3];

/// Every length is above zero, and finite even when doubled.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Lengths", into = "Lengths")]
struct Torus(Lengths);

pub(crate) const MAX_LENGTH: f64 = 1e300;

impl TryFrom<Lengths> for Torus {
    type Error = String;

    fn try_from(lengths: Lengths) -> Result<Self, String> {
        match lengths.iter().flatten().find(|&&it| !(it > 0.0 && it <= MAX_LENGTH)) {
            None => Ok(Self(lengths)),
            Some(length) => Err(format!(
                "an axis cannot have the length {length:?}: give one above 0 and at most {MAX_LENGTH:e}, or infinity if it does not wrap"
            )),
        }
    }
}

impl From<Torus> for Lengths {
    fn from(torus: Torus) -> Self {
        torus.0
    }
}

pub(super) fn name(component: &str) -> Name {
    StoredName::Torus(component).intern()
}

pub(crate) fn info(component: &str) -> Arc<ResourceInfo> {
    Arc::new(ResourceInfo::state::<Torus>(name(component), None))
}

/// The size in the resource of this name.
#[inline]
pub(super) fn size(store: &Store, name: Name) -> [f64; 3] {
    let resources = store.resources();
    let torus = resources.named(name.as_str()).and_then(|it| resources[it].get());
    let lengths = torus.map_or([None; 3], |Torus(lengths)| *lengths);
    lengths.map(|length| length.unwrap_or(f64::INFINITY))
}

/// `size` has a length for each of the component's axes.
pub(crate) fn set(store: &mut Store, component: &str, size: &[f64]) -> Result<(), Error> {
    let lengths = std::array::from_fn(|axis| size.get(axis).copied().filter(|&it| it != f64::INFINITY));
    let torus = Torus::try_from(lengths).map_err(|reason| Error::Value {
        what: format!("the torus of `{component}`"),
        cause: ValueError::new(reason),
    })?;
    let resource = store.resources_mut().register(&info(component))?;
    let slot = &mut store.resources_mut()[resource];
    if lengths == [None; 3] {
        *slot.value_mut() = None;
    } else {
        slot.set(torus);
    }
    Ok(())
}
