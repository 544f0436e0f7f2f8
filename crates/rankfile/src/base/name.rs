//! Stable names. Equal text is one `Name` in a process, and has one id in every process.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError, RwLock};
use std::{cmp, fmt};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The most bytes in the name of a type, descriptor, system or script.
pub(crate) const MAX_NAME: usize = 1024;

/// Interned text, kept for the life of the process so that handles can be `Copy`.
#[derive(Clone, Copy)]
pub struct Name(&'static Interned);

struct Interned {
    hash: u64,
    text: &'static str,
}

impl Name {
    pub fn new(text: &str) -> Self {
        static NAMES: Mutex<BTreeMap<&str, Name>> = Mutex::new(BTreeMap::new());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        names.get(text).copied().unwrap_or_else(|| {
            let text: &'static str = Box::leak(Box::from(text));
            let name = Self(Box::leak(Box::new(Interned {
                hash: Self::id_of(text),
                text,
            })));
            names.insert(text, name);
            name
        })
    }

    /// The name of `T`, asked for once per process. Disjoint queries rely on it never changing.
    pub fn of<T: 'static>(text: impl FnOnce() -> String) -> Self {
        static TYPES: RwLock<BTreeMap<TypeId, Name>> = RwLock::new(BTreeMap::new());
        let known = TYPES
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&TypeId::of::<T>())
            .copied();
        known.unwrap_or_else(|| {
            let name = Self::new(&text());
            let mut types = TYPES.write().unwrap_or_else(PoisonError::into_inner);
            *types.entry(TypeId::of::<T>()).or_insert(name)
        })
    }

    pub fn id_of(text: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(text.as_bytes())
    }

    #[inline(always)]
    pub fn id(self) -> u64 {
        self.0.hash
    }

    #[inline(always)]
    pub fn as_str(self) -> &'static str {
        self.0.text
    }
}

impl PartialEq for Name {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl std::hash::Hash for Name {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.id());
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
    }
}

/// A type's name with every module path removed, so that moving a type does not rename it.
/// Lifetimes go too: only some compilers print them.
pub(crate) fn bare_name<T: ?Sized>() -> String {
    let mut bare = String::new();
    for part in std::any::type_name::<T>().split("::") {
        let path = bare
            .trim_end_matches(|c: char| c.is_alphanumeric() || "_{}".contains(c))
            .len();
        bare.truncate(path);
        bare.push_str(part);
    }
    bare.replace("'_, ", "").replace("<'_>", "")
}

/// `name`, followed by the arguments of the generic type `T`.
pub fn generic_name<T>(name: &str) -> String {
    let bare = bare_name::<T>();
    format!("{name}{}", bare.find('<').map_or("", |start| &bare[start..]))
}
