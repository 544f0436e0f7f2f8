//! What a row is. Its number of runs is fixed beforehand, so every library does the same work.

use crate::Flags;

/// A row whose jobs are built from a `W`.
pub struct Row<W> {
    pub spec: Spec,
    pub(crate) workload: fn(Plan) -> W,
}

// A derive would demand `W: Copy`.
impl<W> Copy for Row<W> {}

impl<W> Clone for Row<W> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The part of a row that does not depend on its workload.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    pub section: Section,
    pub(crate) default_target: Option<f64>,
    pub(crate) v3_target: Option<f64>,
    pub(crate) size: usize,
    pub(crate) samples: usize,
    pub(crate) batch: usize,
    pub(crate) ageing: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Storage,
    Systems,
    Trees,
    State,
    /// Bytes are counted; nothing is timed.
    Memory,
    /// Rows that only the growth measurement and the check use.
    Growth,
}

impl Section {
    pub fn title(self) -> &'static str {
        match self {
            Self::Storage => "Storage and queries",
            Self::Systems => "Scripts and systems",
            Self::Trees => "Links and trees",
            Self::State => "State",
            Self::Memory => "Memory",
            Self::Growth => "Growth",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Small and short: enough to compare values.
    Check,
    Full,
    Tenfold,
}

/// How large a row is and how often it runs.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The number of entities, scripts or systems. Times are divided by it.
    pub size: usize,
    /// Untimed runs before the first sample; at least one.
    pub(crate) ageing: usize,
    pub(crate) samples: usize,
    /// Untimed runs before each sample, which win the caches back from the other libraries.
    pub(crate) warm_up: usize,
    /// Runs in each sample.
    pub(crate) batch: usize,
}

impl Plan {
    /// How often each job runs in all.
    pub fn runs(&self) -> usize {
        self.ageing + self.samples * (self.warm_up + self.batch)
    }
}

impl Spec {
    /// The ratio to reach under these flags, where there is one.
    pub fn target(&self, flags: Flags) -> Option<f64> {
        match flags {
            Flags::Default => self.default_target,
            Flags::V3 => self.v3_target,
        }
    }

    pub fn plan(&self, scale: Scale) -> Plan {
        let Self {
            size,
            samples,
            batch,
            ageing,
            ..
        } = *self;
        // A row that is timed one run at a time is too large for the caches, or starts from a new world.
        let warm_up = usize::from(batch > 1);
        let full = Plan {
            size,
            ageing,
            samples,
            warm_up,
            batch,
        };
        match scale {
            Scale::Check => Plan {
                size: size.min(3_000),
                ageing: ageing.min(20),
                samples: 2,
                warm_up: 0,
                batch: 2,
            },
            Scale::Full => full,
            Scale::Tenfold => Plan {
                size: size * 10,
                ..full
            },
        }
    }

    pub fn unit(&self) -> &'static str {
        if self.section == Section::Memory { "bytes" } else { "ns" }
    }
}
