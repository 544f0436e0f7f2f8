//! The score, and the report made from it.

use std::{cmp::Ordering, fmt};

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::combat::{Fell, Hit};
use crate::handhelds::Handheld;
use crate::units::Side;

/// Totals for each side.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Score {
    blows: [u64; 2],
    fallen: [u64; 2],
}

pub fn keep_score(hits: EventReader<Hit>, deaths: EventReader<Fell>, mut score: ResMut<Score>) {
    for hit in hits {
        score.blows[hit.by as usize] += 1;
    }
    for death in deaths {
        score.fallen[death.side as usize] += 1;
    }
}

/// How one army has fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Report {
    /// Its units on the field.
    pub standing: usize,
    /// The units that it has lost.
    pub fallen: u64,
    /// The blows that it has struck.
    pub blows: u64,
}

/// How the battle stands. The army that has lost fewer units is ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The red army.
    pub red: Report,
    /// The blue army.
    pub blue: Report,
    /// The shields and potions that both carry.
    pub handhelds: usize,
}

impl Outcome {
    /// Reads the outcome so far.
    ///
    /// # Errors
    /// If the world holds no battle.
    pub fn of(world: &World) -> Result<Self, Error> {
        let score = world.resource::<Score>()?;
        let [red, blue] = Side::BOTH.map(|side| Report {
            standing: world.read::<Entity>().in_group(side.group()).count(),
            fallen: score.fallen[side as usize],
            blows: score.blows[side as usize],
        });
        Ok(Self {
            red,
            blue,
            handhelds: world.read::<IsA<Handheld>>().count(),
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, report) in [("red: ", self.red), ("blue:", self.blue)] {
            let Report {
                standing,
                fallen,
                blows,
            } = report;
            writeln!(f, "{name} {standing} standing, {fallen} fallen, {blows} blows struck")?;
        }
        writeln!(f, "handhelds: {}", self.handhelds)?;
        f.write_str(match self.red.fallen.cmp(&self.blue.fallen) {
            Ordering::Less => "outcome: red wins",
            Ordering::Equal => "outcome: a draw",
            Ordering::Greater => "outcome: blue wins",
        })
    }
}
