//! How the escort has done so far.

use std::fmt;

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

/// The score, which all players share.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    /// Passengers who arrived by truck.
    pub driven: u32,
    /// Passengers who arrived on foot.
    pub walked: u32,
    /// Raiders, bunkers and tents destroyed.
    pub kills: u32,
    /// Tanks, trucks and passengers lost.
    pub losses: u32,
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "passengers: {} arrived by truck, {} on foot",
            self.driven, self.walked
        )?;
        write!(f, "escort: {} kills, {} losses", self.kills, self.losses)
    }
}
