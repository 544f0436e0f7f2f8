//! Lets several systems use one store at once. A claim has no conflict within itself, a team has
//! none between its claims, and a lease hands out each part of its claim once.

use std::any::TypeId;
use std::slice;

use crate::name::bare_name;
use crate::query::{self, Access, Subject};
use crate::storage::Store;
use crate::threads::Threads;
use crate::{Error, Filter, Query, View, World};

enum Part {
    Query { fetch: TypeId, access: Access },
    Single { id: usize, writes: bool },
    World,
}

/// All that one system reaches, in the order of its parameters.
#[derive(Default)]
pub(crate) struct Claim {
    /// Each with the name of its data, if it has one, and the type of its parameter.
    parts: Vec<(Part, String, String)>,
}

impl Claim {
    pub fn query<V: View, F: Filter>(&mut self) -> Result<(), Error> {
        query::check::<V::Fetch, V>()?;
        let (fetch, access) = (
            TypeId::of::<(V::Fetch, F::Fetch)>(),
            Access::of::<(V::Fetch, F::Fetch)>(),
        );
        self.add(
            Part::Query { fetch, access },
            String::new(),
            bare_name::<Query<'_, V, F>>(),
        )
    }

    /// Claims a resource, a memory or an event log by its id.
    pub fn single(&mut self, id: usize, writes: bool, data: String, param: String) -> Result<(), Error> {
        self.add(Part::Single { id, writes }, data, param)
    }

    /// Claims to read everything.
    pub fn world(&mut self) -> Result<(), Error> {
        self.add(Part::World, String::new(), "&World".into())
    }

    fn add(&mut self, part: Part, data: String, param: String) -> Result<(), Error> {
        let added = (part, data, param);
        for known in &self.parts {
            if let Some(data) = conflict(known, &added) {
                return Err(Error::Conflict {
                    data,
                    first: known.2.clone(),
                    second: added.2,
                });
            }
        }
        self.parts.push(added);
        Ok(())
    }

    fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.parts.iter().filter_map(|(part, ..)| match part {
            Part::Query { access, .. } => Some(access),
            _ => None,
        })
    }

    /// Each component whose values are reached, and whether they are written.
    pub fn borrows(&self) -> impl Iterator<Item = (Subject, bool)> {
        self.accesses().flat_map(|access| access.borrows.iter().copied())
    }

    /// Each component under a `Changed` filter.
    pub fn changed(&self) -> impl Iterator<Item = Subject> {
        self.accesses().flat_map(|access| access.changed.iter().copied())
    }

    /// The id of each claimed single value.
    pub fn singles(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().filter_map(|(part, ..)| match *part {
            Part::Single { id, .. } => Some(id),
            _ => None,
        })
    }

    /// The name of some data that keeps two claims from being used at once.
    pub fn conflict(&self, other: &Self) -> Option<String> {
        self.parts
            .iter()
            .find_map(|ours| other.parts.iter().find_map(|theirs| conflict(ours, theirs)))
    }
}

fn conflict(first: &(Part, String, String), second: &(Part, String, String)) -> Option<String> {
    let named = |subject: Subject| (subject.name)();
    let written = |(part, data, _): &(Part, String, String)| match part {
        Part::Query { access, .. } => access
            .borrows
            .iter()
            .find(|borrow| borrow.1)
            .map(|borrow| named(borrow.0)),
        Part::Single { writes: true, .. } => Some(data.clone()),
        _ => None,
    };
    match (&first.0, &second.0) {
        (Part::World, _) => written(second),
        (_, Part::World) => written(first),
        (Part::Query { access: ours, .. }, Part::Query { access: theirs, .. }) => ours.conflict(theirs).map(named),
        (Part::Single { id: ours, .. }, Part::Single { id: theirs, .. }) if ours == theirs => {
            written(first).or(written(second))
        }
        _ => None,
    }
}

/// Claims that can all be used at once.
#[derive(Default)]
pub(crate) struct Team(Vec<std::sync::Arc<Claim>>);

impl Team {
    /// Adds a claim, which must conflict with none in the team.
    pub fn join(&mut self, claim: std::sync::Arc<Claim>) {
        assert!(
            self.0.iter().all(|member| member.conflict(&claim).is_none()),
            "a team's claims conflict"
        );
        self.0.push(claim);
    }

    /// The world's threads, and one lease per claim, in the order in which they joined.
    #[inline]
    pub fn leases<'w>(
        &'w self,
        world: &'w mut World,
    ) -> (&'w Threads, impl ExactSizeIterator<Item = Lease<'w>> + Send) {
        world.store.trust_indexes();
        let world = &*world;
        (
            &world.store.threads,
            self.0.iter().map(move |claim| Lease {
                world,
                parts: claim.parts.iter(),
            }),
        )
    }
}

/// The right to use one claim. Its methods must be called in the order of the claim's parts.
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Lease<'w> {
    world: &'w World,
    parts: slice::Iter<'w, (Part, String, String)>,
}

const MISMATCH: &str = "a system asked for something that it did not claim";

impl<'w> Lease<'w> {
    fn store(&self) -> &'w Store {
        &self.world.store
    }

    #[inline]
    pub(crate) fn query<V: View, F: Filter>(&mut self, backlogs: &'w [(TypeId, usize)]) -> Query<'w, V, F> {
        let wanted = TypeId::of::<(V::Fetch, F::Fetch)>();
        assert!(
            matches!(self.parts.next(), Some((Part::Query { fetch, .. }, ..)) if *fetch == wanted),
            "{MISMATCH}"
        );
        // SAFETY: the part was checked when claimed and is now used up. It conflicts with no other
        // part in the team, which borrows the world exclusively and has rebuilt the indexes.
        unsafe { Query::leased(self.store(), backlogs) }
    }

    #[inline]
    pub(crate) fn single<T: 'static>(&mut self) -> Option<&'w T> {
        let Some(&(Part::Single { id, .. }, ..)) = self.parts.next() else {
            panic!("{MISMATCH}")
        };
        self.store().resources.all[id].get()
    }

    #[inline]
    pub(crate) fn single_mut<T: 'static>(&mut self) -> Option<&'w mut T> {
        let Some(&(Part::Single { id, writes: true }, ..)) = self.parts.next() else {
            panic!("{MISMATCH}")
        };
        // SAFETY: the part is now used up, and no other part in the team reaches this value.
        unsafe { self.store().resources.all[id].get_leased() }
    }

    #[inline]
    pub(crate) fn world(&mut self) -> &'w World {
        assert!(matches!(self.parts.next(), Some((Part::World, ..))), "{MISMATCH}");
        self.world
    }
}
