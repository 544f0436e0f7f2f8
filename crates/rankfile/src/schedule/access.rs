//! What a system reaches, and whether two systems could tell which of them ran first.
#![forbid(unsafe_code)]

use std::any::TypeId;

use crate::base::name::bare_name;
use crate::query::{self, Access, Borrow, Mode, Subject};
use crate::storage::ResourceId;
use crate::{Error, Filter, Query, View};

/// The data behind one parameter.
pub(super) enum Reach {
    Query {
        fetch: TypeId,
        access: Access,
    },
    /// A resource, a memory or an event log, with its name for messages.
    Resource {
        resource: ResourceId,
        mode: Mode,
        name: String,
    },
    /// Everything, for reading.
    World,
    /// The handles that the next spawns will get.
    Handles,
}

impl Reach {
    /// The name of some data that is written.
    fn written(&self) -> Option<String> {
        match self {
            Self::Query { access, .. } => access
                .borrows
                .iter()
                .find(|borrow| borrow.mode == Mode::Write)
                .map(|borrow| (borrow.subject.name)()),
            Self::Resource {
                mode: Mode::Write,
                name,
                ..
            } => Some(name.clone()),
            Self::Handles => Some("new entities".into()),
            _ => None,
        }
    }

    /// The name of some data that one of the two writes and the other reaches.
    fn conflict(&self, other: &Self) -> Option<String> {
        match (self, other) {
            (Self::World, _) => other.written(),
            (_, Self::World) => self.written(),
            (Self::Handles, Self::Handles) => self.written(),
            (Self::Query { access: ours, .. }, Self::Query { access: theirs, .. }) => {
                ours.conflict(theirs).map(|subject| (subject.name)())
            }
            (Self::Resource { resource: ours, .. }, Self::Resource { resource: theirs, .. }) if ours == theirs => {
                self.written().or(other.written())
            }
            _ => None,
        }
    }
}

pub(super) struct ParamAccess {
    pub reach: Reach,
    /// The parameter's type, for messages.
    param: String,
}

/// All that one system reaches, in the order of its parameters. No two of them conflict.
#[derive(Default)]
pub(crate) struct SystemAccess {
    params: Vec<ParamAccess>,
}

impl SystemAccess {
    pub fn add_query<V: View, F: Filter>(&mut self) -> Result<(), Error> {
        self.add_query_as::<V, F, Query<'_, V, F>>()
    }

    /// Adds the query that a parameter of type `P` stands for.
    pub fn add_query_as<V: View, F: Filter, P>(&mut self) -> Result<(), Error> {
        query::check::<V::Fetch, V>()?;
        let (fetch, access) = (
            TypeId::of::<(V::Fetch, F::Fetch)>(),
            Access::of::<(V::Fetch, F::Fetch)>(),
        );
        self.add(Reach::Query { fetch, access }, bare_name::<P>())
    }

    /// Adds the resource, memory or event log that a parameter of type `P` reaches.
    pub fn add_resource<P>(&mut self, resource: ResourceId, mode: Mode, name: String) -> Result<(), Error> {
        self.add(Reach::Resource { resource, mode, name }, bare_name::<P>())
    }

    pub fn add_world(&mut self) -> Result<(), Error> {
        self.add(Reach::World, "&World".into())
    }

    pub fn add_handles(&mut self) -> Result<(), Error> {
        self.add(Reach::Handles, "Spawner".into())
    }

    pub fn reserves_handles(&self) -> bool {
        self.params.iter().any(|param| matches!(param.reach, Reach::Handles))
    }

    fn add(&mut self, reach: Reach, param: String) -> Result<(), Error> {
        for earlier in &self.params {
            if let Some(data) = earlier.reach.conflict(&reach) {
                return Err(Error::Conflict {
                    data,
                    first: earlier.param.clone(),
                    second: param,
                });
            }
        }
        self.params.push(ParamAccess { reach, param });
        Ok(())
    }

    pub(super) fn params(&self) -> &[ParamAccess] {
        &self.params
    }

    fn queries(&self) -> impl Iterator<Item = &Access> {
        self.params.iter().filter_map(|param| match &param.reach {
            Reach::Query { access, .. } => Some(access),
            _ => None,
        })
    }

    /// A component that this writes and that `reader` filters by `Changed`. Unseen changes are emptied whole, so even
    /// a write to an entity that the reader's filters exclude counts.
    pub fn feeds(&self, reader: &Self) -> Option<String> {
        let is_written = |changed: &&Subject| {
            let mut borrows = self.queries().flat_map(|access| &access.borrows);
            borrows.any(|Borrow { subject, mode }| subject.id == changed.id && *mode == Mode::Write)
        };
        reader
            .queries()
            .flat_map(|access| &access.changed)
            .find(is_written)
            .map(|changed| (changed.name)())
    }

    /// The name of some data that keeps the two from being used at once.
    pub fn conflict(&self, other: &Self) -> Option<String> {
        self.params.iter().find_map(|ours| {
            other
                .params
                .iter()
                .find_map(|theirs| ours.reach.conflict(&theirs.reach))
        })
    }
}
