//! Capturing state: snapshots, checksums, saves and dumps. Each is a loop over the world's [`StatePart`]s, and names
//! none of them. The parts that hold the store are in `parts/`; features bring their own.
#![forbid(unsafe_code)]

mod checksum;
mod diff;
mod dump;
pub(crate) mod format;
mod fragment;
mod load;
mod migrate;
mod part;
pub(crate) mod parts;
mod save;
mod snapshot;
mod versions;

pub use checksum::Checksum;
pub(crate) use checksum::{Summary, checksum};
pub use dump::Dump;
pub use fragment::Fragment;
pub(crate) use fragment::{Arrival, FragmentPart, FragmentParts, clone_entities, extract, instantiate};
pub(crate) use load::{Loading, decode_save, unknown_name, unusable_name};
pub(crate) use migrate::MigratedName;
pub use migrate::{Kind, Migrations};
pub(crate) use part::{Parts, StatePart, install};
pub use save::Save;
pub(crate) use save::{Place, Section, Sections, Written, unsavable};
pub use snapshot::Snapshot;
pub(crate) use versions::PluginMigrations;
use versions::{StepsDue, save_plugin_counts};
