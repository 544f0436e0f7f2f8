//! Script types by name: those that a world has met, the script files of its content, and the program's list.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{AnyScript, Attached, Script};
use crate::base::bits::{IdMap, type_key};
use crate::base::name::Name;
use crate::error::checked_name;
use crate::registry::listed::only;
use crate::storage::decode_filling;
use crate::value::Decoder;
use crate::{Entity, Error, ValueError};

/// Makes a script for an entity.
pub(crate) type Factory = Arc<dyn Fn(Entity) -> Attached + Send + Sync>;

pub(super) type Decode = fn(&mut Decoder<'_>) -> Result<Box<dyn AnyScript>, ValueError>;

fn decode<S: Script>(decoder: &mut Decoder<'_>) -> Result<Box<dyn AnyScript>, ValueError> {
    Ok(Box::new(decode_filling::<S>(decoder, None)?))
}

/// A script type that a world has met.
struct KnownType {
    id: TypeId,
    rust_name: &'static str,
    name: Name,
    decode: Decode,
    factory: Option<Factory>,
}

#[derive(Default)]
pub(crate) struct ScriptTypes {
    by_name: BTreeMap<&'static str, KnownType>,
    by_type: IdMap<Name>,
    files: BTreeMap<&'static str, Factory>,
}

impl ScriptTypes {
    /// The stable name of a type, which is registered if it is new.
    #[inline]
    pub fn kind_of<S: Script>(&mut self) -> Result<Name, Error> {
        match self.by_type.get(type_key::<S>()) {
            Some(name) => Ok(name),
            None => self.add::<S>(),
        }
    }

    #[cold]
    fn add<S: Script>(&mut self) -> Result<Name, Error> {
        let name = checked_name(&S::name())?;
        let new = KnownType {
            id: TypeId::of::<S>(),
            rust_name: type_name::<S>(),
            name,
            decode: decode::<S>,
            factory: None,
        };
        let known = self.by_name.entry(name.as_str()).or_insert(new);
        if known.id != TypeId::of::<S>() {
            return Err(Error::NameClash {
                name: name.as_str(),
                first: known.rust_name,
                second: type_name::<S>(),
            });
        }
        self.by_type.insert(type_key::<S>(), name);
        Ok(name)
    }

    pub fn register<S: Script>(&mut self, create: impl Fn(Entity) -> S + Send + Sync + 'static) -> Result<(), Error> {
        let kind = self.kind_of::<S>()?;
        let known = self
            .by_name
            .get_mut(kind.as_str())
            .expect("the type was just registered");
        known.factory = Some(Arc::new(move |entity| Attached {
            kind,
            script: Box::new(create(entity)),
        }));
        Ok(())
    }

    /// Replaces the scripts that files define.
    pub fn set_files(&mut self, files: BTreeMap<&'static str, Factory>) {
        self.files = files;
    }

    /// The names of the Rust scripts that can be attached by name.
    pub fn registered(&self) -> impl Iterator<Item = &'static str> {
        self.by_name
            .iter()
            .filter(|(_, known)| known.factory.is_some())
            .map(|(&name, _)| name)
    }

    pub fn is_registered(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|known| known.factory.is_some())
    }

    /// The creation function for a name: a registered type's, or a script file's.
    pub fn factory(&self, name: &str) -> Result<&Factory, Error> {
        let registered = self.by_name.get(name).and_then(|known| known.factory.as_ref());
        let found = registered.or_else(|| self.files.get(name));
        found.ok_or_else(|| Error::unknown("script", name, self.registered().chain(self.files.keys().copied())))
    }

    /// The name and the decoder of a type that the world has met.
    pub(super) fn decoder(&self, name: &str) -> Option<(Name, Decode)> {
        self.by_name.get(name).map(|known| (known.name, known.decode))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.by_name.keys().copied()
    }
}

/// A type that derives `ListedScript`. Only a load looks these up, after the world's own.
#[allow(missing_debug_implementations, reason = "only derived code names it")]
pub struct ListedType {
    /// A script's name comes from its trait, so it is not a constant.
    name: fn() -> String,
    rust_name: fn() -> &'static str,
    pub(super) register: fn(&mut ScriptTypes) -> Result<Name, Error>,
    pub(super) decode: Decode,
}

inventory::collect!(ListedType);

/// The entry of a script in the program's list.
pub const fn script<S: Script>() -> ListedType {
    ListedType {
        name: S::name,
        rust_name: type_name::<S>,
        register: ScriptTypes::kind_of::<S>,
        decode: decode::<S>,
    }
}

pub(super) fn listed(name: &str) -> Result<Option<&'static ListedType>, Error> {
    let namesakes = inventory::iter::<ListedType>
        .into_iter()
        .filter(|listed| (listed.name)() == name);
    only("script", name, namesakes, |listed| (listed.rust_name)())
}
