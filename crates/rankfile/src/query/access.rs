//! What a query touches and which entities it matches, as data. Two accesses that do not conflict
//! can never reach one value if either writes it.
#![forbid(unsafe_code)]

use std::any::TypeId;

use super::Fetch;
use crate::Error;
use crate::storage::{ColumnId, Store};

/// A component, or the descriptor of an `IsA`.
#[derive(Clone, Copy)]
pub struct Subject {
    pub(crate) id: TypeId,
    pub(crate) name: fn() -> String,
    pub(crate) register: fn(&mut Store) -> Result<ColumnId, Error>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
}

/// A component whose values are reached.
#[derive(Clone, Copy)]
pub struct Borrow {
    pub(crate) subject: Subject,
    pub(crate) mode: Mode,
}

impl Borrow {
    /// Whether the two are of one component, and one of them writes.
    #[inline(always)]
    fn clashes_with(&self, other: &Self) -> bool {
        self.subject.id == other.subject.id && (self.mode == Mode::Write || other.mode == Mode::Write)
    }
}

/// Something that is certain of every entity that matches.
#[derive(PartialEq)]
struct Fact {
    subject: TypeId,
    is_held: bool,
}

/// Which entities match.
pub enum Term<S = Subject> {
    Has(S),
    /// Matches all, but reads the value where there is one.
    Maybe(Box<Self>),
    Changed(S),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<S> Term<S> {
    pub(crate) fn try_map<R, E>(&self, map: &mut impl FnMut(&S) -> Result<R, E>) -> Result<Term<R>, E> {
        Ok(match self {
            Self::Has(subject) => Term::Has(map(subject)?),
            Self::Changed(subject) => Term::Changed(map(subject)?),
            Self::Maybe(inner) => Term::Maybe(Box::new(inner.try_map(map)?)),
            Self::Not(inner) => Term::Not(Box::new(inner.try_map(map)?)),
            Self::All(terms) => Term::All(terms.iter().map(|term| term.try_map(map)).collect::<Result<_, _>>()?),
            Self::Any(terms) => Term::Any(terms.iter().map(|term| term.try_map(map)).collect::<Result<_, _>>()?),
        })
    }

    /// Whether an entity matches, given which subjects it has.
    pub(crate) fn matches(&self, has: &impl Fn(&S) -> bool) -> bool {
        match self {
            Self::Has(subject) | Self::Changed(subject) => has(subject),
            Self::Maybe(_) => true,
            Self::Not(inner) => !inner.matches(has),
            Self::All(terms) => terms.iter().all(|term| term.matches(has)),
            Self::Any(terms) => terms.iter().any(|term| term.matches(has)),
        }
    }

    pub(crate) fn subjects(&self) -> Vec<S>
    where
        S: Copy,
    {
        match self {
            Self::Has(subject) | Self::Changed(subject) => vec![*subject],
            Self::Maybe(inner) | Self::Not(inner) => inner.subjects(),
            Self::All(terms) | Self::Any(terms) => terms.iter().flat_map(Self::subjects).collect(),
        }
    }

    fn changed<'a>(&'a self, out: &mut Vec<&'a S>) {
        match self {
            Self::Has(_) => {}
            Self::Changed(subject) => out.push(subject),
            Self::Maybe(inner) | Self::Not(inner) => inner.changed(out),
            Self::All(terms) | Self::Any(terms) => terms.iter().for_each(|term| term.changed(out)),
        }
    }
}

impl Term {
    /// Collects what is certain of every entity for which this term is `holds`.
    fn facts(&self, holds: bool, out: &mut Vec<Fact>) {
        match (self, holds) {
            // `Changed` proves nothing: unseen changes can hold an entity that has lost the component.
            (Self::Has(subject), _) => out.push(Fact {
                subject: subject.id,
                is_held: holds,
            }),
            (Self::Not(inner), _) => inner.facts(!holds, out),
            (Self::All(terms), true) | (Self::Any(terms), false) => {
                terms.iter().for_each(|term| term.facts(holds, out))
            }
            _ => {}
        }
    }
}

pub(crate) struct Access {
    pub borrows: Vec<Borrow>,
    /// The components under a `Changed` filter.
    pub changed: Vec<Subject>,
    /// All that is mentioned, filters included.
    pub subjects: Vec<Subject>,
    facts: Vec<Fact>,
}

impl Access {
    pub fn of<F: Fetch>() -> Self {
        let (term, mut borrows, mut changed, mut facts) = (F::term(), Vec::new(), Vec::new(), Vec::new());
        F::borrows(&mut |borrow| borrows.push(borrow));
        term.changed(&mut changed);
        term.facts(true, &mut facts);
        Self {
            borrows,
            changed: changed.into_iter().copied().collect(),
            subjects: term.subjects(),
            facts,
        }
    }

    /// A component that one of the two writes and the other could reach in the same entity.
    pub fn conflict(&self, other: &Self) -> Option<Subject> {
        let is_contradicted = |fact: &Fact| {
            other.facts.contains(&Fact {
                is_held: !fact.is_held,
                ..*fact
            })
        };
        if self.facts.iter().any(is_contradicted) {
            return None;
        }
        let clashing = self
            .borrows
            .iter()
            .find(|ours| other.borrows.iter().any(|theirs| ours.clashes_with(theirs)));
        clashing.map(|borrow| borrow.subject)
    }
}

/// A component that `A` and `B` both reach and one of them writes, if that happens more than
/// `allowed` times for one borrow of `A`. It folds to a constant.
#[inline(always)]
pub(super) fn overlap<A: Fetch, B: Fetch>(allowed: usize) -> Option<fn() -> String> {
    let mut found = None;
    A::borrows(&mut |ours| {
        let mut count = 0;
        B::borrows(&mut |theirs| count += usize::from(ours.clashes_with(&theirs)));
        if count > allowed {
            found = Some(ours.subject.name);
        }
    });
    found
}

/// Refuses a view that could hand out two references to one value.
#[inline(always)]
pub(crate) fn check<F: Fetch, V>() -> Result<(), Error> {
    match overlap::<F, F>(1) {
        None => Ok(()),
        Some(component) => Err(Error::Aliased {
            component: component(),
            view: crate::base::name::bare_name::<V>(),
        }),
    }
}
