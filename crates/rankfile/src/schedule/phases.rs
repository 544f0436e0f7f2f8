//! Phases: named stretches of a schedule's stages. A new one never changes the order of the others.
#![forbid(unsafe_code)]

use std::ops::Range;

use crate::Error;
use crate::base::name::Name;
use crate::error::checked_name;
use crate::text::nearest;

/// A phase's name and place, for [`Schedule::add_phase`](crate::Schedule::add_phase). A `&str` is one with no place.
///
/// ```
/// # use rankfile::{Phase, prelude::*};
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// schedule.add_phase("move")?.add_phase("score")?;
/// schedule.add_phase(Phase::new("collide").after("move").before("score"))?;
/// schedule.add_in(&mut world, "collide", || {})?;
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Phase {
    name: String,
    after: Vec<String>,
    before: Vec<String>,
}

impl Phase {
    /// The name of the phase that every schedule starts with, and that [`Schedule::add`](crate::Schedule::add) adds to.
    pub const MAIN: &'static str = "main";

    /// A phase that runs after all that have been declared so far, unless it is given a place.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            after: Vec::new(),
            before: Vec::new(),
        }
    }

    /// Places it right after another, behind any that were placed there earlier.
    pub fn after(mut self, other: &str) -> Self {
        self.after.push(other.into());
        self
    }

    /// Places it before another: right before it, unless it also has an [`after`](Self::after).
    pub fn before(mut self, other: &str) -> Self {
        self.before.push(other.into());
        self
    }
}

impl From<&str> for Phase {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

/// What a phase is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    Named(Name),
    /// The systems that run when the mode of this name is left.
    Exit(Name),
    /// The change of that mode, and the systems that run when it is entered.
    Enter(Name),
}

struct Declared {
    label: Label,
    /// The phase that it was placed next to.
    anchor: Option<Label>,
    stage_count: usize,
}

/// In the order in which they run, which is that of their stages. Those of modes come first.
pub(super) struct Phases(Vec<Declared>);

impl Phases {
    pub fn new() -> Self {
        let mut phases = Self(Vec::new());
        phases.insert(0, Label::Named(Name::new(Phase::MAIN)), None);
        phases
    }

    fn insert(&mut self, index: usize, label: Label, anchor: Option<Label>) {
        let stage_count = 0;
        self.0.insert(
            index,
            Declared {
                label,
                anchor,
                stage_count,
            },
        );
    }

    pub fn position(&self, label: Label) -> Option<usize> {
        self.0.iter().position(|phase| phase.label == label)
    }

    /// Each name with its position.
    fn named(&self) -> impl Iterator<Item = (usize, &'static str)> {
        self.0
            .iter()
            .enumerate()
            .filter_map(|(index, phase)| match phase.label {
                Label::Named(name) => Some((index, name.as_str())),
                _ => None,
            })
    }

    /// The position and name of a phase that `wanted_by` names.
    pub fn find(&self, name: &str, wanted_by: impl FnOnce() -> String) -> Result<(usize, &'static str), Error> {
        let found = self.named().find(|&(_, known)| known == name);
        found.ok_or_else(|| Error::UnknownPhase {
            phase: name.into(),
            wanted_by: wanted_by(),
            nearest: nearest(name, self.named().map(|(_, known)| known)).map(String::from),
        })
    }

    pub fn main(&self) -> usize {
        self.find(Phase::MAIN, String::new).expect("no phase is removed").0
    }

    /// Adds a phase. If it is there already, only checks its place.
    pub fn declare(&mut self, phase: &Phase) -> Result<(), Error> {
        let name = checked_name(&phase.name)?;
        let cycle = |first, second| Error::PhaseCycle {
            phase: name.as_str(),
            first,
            second,
        };
        if phase.after.contains(&phase.name) || phase.before.contains(&phase.name) {
            return Err(cycle(name.as_str(), name.as_str()));
        }
        let find_all = |others: &[String]| -> Result<Vec<_>, Error> {
            let find = |other: &String| self.find(other, || format!("the phase `{name}`"));
            others.iter().map(find).collect()
        };
        let after = find_all(&phase.after)?.into_iter().max();
        let before = find_all(&phase.before)?.into_iter().min();
        let known = self.position(Label::Named(name)).map(|index| (index, name.as_str()));
        let demanded: Vec<_> = [after, known, before].into_iter().flatten().collect();
        if let Some(pair) = demanded.windows(2).find(|pair| pair[0].0 >= pair[1].0) {
            return Err(cycle(pair[0].1, pair[1].1));
        }
        if known.is_none() {
            let latest = before.map_or(self.0.len(), |(index, _)| index);
            let index = after.map_or(latest, |(index, _)| self.end_of_followers(index).min(latest));
            let anchor = after.or(before).map(|(index, _)| self.0[index].label);
            self.insert(index, Label::Named(name), anchor);
        }
        Ok(())
    }

    /// The position past a phase and all that were placed after it, or next to one of those.
    fn end_of_followers(&self, index: usize) -> usize {
        let anchor_of = |&other: &usize| self.position(self.0[other].anchor?);
        let follows = |&other: &usize| std::iter::successors(Some(other), anchor_of).any(|anchor| anchor == index);
        (index..self.0.len()).rfind(follows).unwrap_or(index) + 1
    }

    /// Adds the two phases of a mode, after those of other modes. Returns the position of the second.
    pub fn declare_mode(&mut self, mode: Name) -> usize {
        let index = self.0.len() - self.named().count();
        self.insert(index, Label::Exit(mode), None);
        self.insert(index + 1, Label::Enter(mode), None);
        index + 1
    }

    pub fn first_mode(&self) -> Option<&'static str> {
        match self.0[0].label {
            Label::Exit(mode) => Some(mode.as_str()),
            _ => None,
        }
    }

    pub fn labels(&self) -> impl ExactSizeIterator<Item = Label> {
        self.0.iter().map(|phase| phase.label)
    }

    /// Which of the schedule's stages a phase has.
    pub fn stages(&self, phase: usize) -> Range<usize> {
        let start = self.0[..phase].iter().map(|earlier| earlier.stage_count).sum();
        start..start + self.0[phase].stage_count
    }

    /// Gives a phase one more stage, and returns where that goes among the schedule's.
    pub fn add_stage(&mut self, phase: usize) -> usize {
        self.0[phase].stage_count += 1;
        self.stages(phase).end - 1
    }
}
